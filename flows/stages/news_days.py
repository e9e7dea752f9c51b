"""What the effects and projections stages both start from."""

import numpy as np
import pandas as pd

from flows.graph.model import ARTICLE_TOPICS
from flows.graph.text import ARTICLES, COVERAGE
from flows.stages.interface import Inputs
from market.news_days import NewsDays


def read_news_days(inputs: Inputs) -> NewsDays:
    """The topic shares of each stock and day. Article topics are row for row with articles."""
    shares = inputs.arrow(ARTICLE_TOPICS).drop_columns("article_id")
    coverage = inputs.read(COVERAGE)
    return NewsDays.of(
        inputs.read(ARTICLES, ["date", "tickers"]),
        np.column_stack(shares.columns),
        pd.DatetimeIndex(coverage.loc[coverage["covered"], "date"]),
    )
