"""What the effects and projections stages both start from."""

import numpy as np
import pandas as pd

from flows.graph.model import ARTICLE_TOPICS
from flows.graph.text import ARTICLES, COVERAGE
from flows.stages.interface import Inputs
from market.arrays import Floats
from market.news_days import NewsDays


def read_news_days(inputs: Inputs) -> NewsDays:
    """The topic shares of each stock and day. Article topics are row for row with articles."""
    coverage = inputs.read(COVERAGE)
    return NewsDays.of(
        inputs.read(ARTICLES, ["date", "tickers"]),
        _read_shares(inputs),
        pd.DatetimeIndex(coverage.loc[coverage["covered"], "date"]),
    )


def _read_shares(inputs: Inputs) -> Floats:
    """Block by block into one array, so that the shares are never held twice."""
    shares, first = np.empty((0, 0)), 0
    for block in inputs.blocks(ARTICLE_TOPICS):
        rows = block.drop(columns="article_id").to_numpy()
        if not first:
            shares = np.empty((inputs.rows(ARTICLE_TOPICS), rows.shape[1]))
        shares[first : first + len(rows)] = rows
        first += len(rows)
    return shares
