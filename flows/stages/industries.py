"""Test which topics each industry has more of than the average industry."""

import numpy as np
import pandas as pd

from flows.graph.model import ARTICLE_TOPICS, INDUSTRY_EFFECTS, MODEL, MODEL_AXES
from flows.graph.text import ARTICLES, STOCKS
from flows.stages.interface import BLOCK_ROWS, Inputs, Outputs, Progress
from flows.stages.model_inputs import Axes
from mlstm_core import MLSTMFit
from mlstm_core.prevalence import StockShares, industry_effects


def run(inputs: Inputs, progress: Progress) -> Outputs:
    stocks = inputs.read(STOCKS)
    stocks = stocks[stocks["industry"].notna() & (stocks["n_articles"] > 0)]
    industry, names = pd.factorize(stocks["industry"], sort=True)
    if len(names) < 2:
        return
    articles = inputs.read(ARTICLES, ["tickers", "n_tokens"])
    axes = Axes.from_table(inputs.read(MODEL_AXES))
    tags = axes.tags(articles).T.tocsr()[axes.stock.get_indexer(stocks["ticker"])]
    shares = inputs.read(ARTICLE_TOPICS).drop(columns="article_id").to_numpy()
    fit, variance = MLSTMFit.load(inputs.path(MODEL)), np.empty_like(shares)
    for first in range(0, len(shares), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        variance[rows] = fit.share_variance(shares[rows], articles["n_tokens"].iloc[rows])
    effects = industry_effects(StockShares.of(shares, variance, tags), industry)

    row, topic = np.indices(effects.estimate.shape).reshape(2, -1)
    table = {
        "industry": names[row],
        "topic": topic,
        "estimate": effects.estimate.ravel(),
        "std_error": effects.std_error.ravel(),
        "t_value": (effects.estimate / effects.std_error).ravel(),
        "p_value": effects.p_value.ravel(),
        "q_value": effects.q_value.ravel(),
        "adjusted_r2": effects.adjusted_r2[topic],
        "n_stocks": np.bincount(industry)[row],
        "n_articles": np.bincount(industry, stocks["n_articles"]).astype(int)[row],
    }
    yield INDUSTRY_EFFECTS, pd.DataFrame(table)
