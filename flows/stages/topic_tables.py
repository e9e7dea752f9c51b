"""A model's topics as the tables that people read."""

import numpy as np
import pandas as pd
from scipy import sparse

from flows.config.model import ModelSettings
from flows.graph.model import (
    ARTICLE_TOPICS,
    MODEL_COEFFICIENTS,
    TOPIC_CORRELATIONS,
    TOPIC_WORDS,
    TOPICS,
    TYPICAL_ARTICLES,
)
from flows.stages.interface import BLOCK_ROWS, Outputs
from flows.stages.model_inputs import Axes
from mlstm_core import MLSTMFit, diagnostics
from mlstm_core.arrays import Floats


def all_tables(
    fit: MLSTMFit,
    axes: Axes,
    articles: pd.DataFrame,
    counts: sparse.csr_array,
    shares: Floats,
    change: Floats,
    model: ModelSettings,
) -> Outputs:
    """`articles`, `counts` and the text-only `shares` go row for row."""
    topics = {
        "topic": np.arange(shares.shape[1]),
        "label": diagnostics.topic_labels(fit.topic_word, axes.word),
        "share": shares.mean(axis=0),
        "residual_variance": np.diag(fit.prior.covariance),
        "coherence": diagnostics.coherence(fit.topic_word, counts),
        "exclusivity": diagnostics.exclusivity(fit.topic_word),
        "change": change,
    }
    yield TOPICS, pd.DataFrame(topics)
    yield TOPIC_WORDS, topic_words(fit.topic_word, axes.word, model.top_words)
    yield TYPICAL_ARTICLES, typical_articles(articles, shares, model.typical_articles)
    yield TOPIC_CORRELATIONS, correlations(fit)
    yield MODEL_COEFFICIENTS, coefficients(fit, axes.stock)
    for first in range(0, len(shares), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        yield ARTICLE_TOPICS, article_topics(articles["article_id"].iloc[rows], shares[rows])


def topic_words(topic_word: Floats, vocabulary: pd.Index, n: int) -> pd.DataFrame:
    """Each topic's `n` most probable words and its `n` highest in FREX, with both ranks."""
    frex = diagnostics.frex(topic_word)
    rank, frex_rank = (
        np.argsort(np.argsort(-scores, kind="stable")) + 1 for scores in (topic_word, frex)
    )
    listed = np.nonzero(np.minimum(rank, frex_rank) <= n)
    columns = {"rank": rank, "probability": topic_word, "frex_rank": frex_rank, "frex": frex}
    table = pd.DataFrame({name: values[listed] for name, values in columns.items()})
    return table.assign(topic=listed[0], word=vocabulary[listed[1]]).sort_values(["topic", "rank"])


def article_topics(article_ids: pd.Series, shares: Floats) -> pd.DataFrame:
    table = pd.DataFrame(shares).add_prefix("topic_")
    table.insert(0, "article_id", article_ids.to_numpy())
    return table


def typical_articles(articles: pd.DataFrame, shares: Floats, n: int) -> pd.DataFrame:
    """For each topic the `n` articles with most of it, no headline twice."""
    headline, _ = pd.factorize(articles["headline"])
    tables = []
    for topic, share in enumerate(shares.T):
        rows = np.argsort(-share, kind="stable")
        rows = rows[~pd.Index(headline[rows]).duplicated()][:n]
        chosen = articles.iloc[rows][["article_id", "date", "headline"]]
        tables.append(chosen.assign(topic=topic, rank=np.arange(len(rows)) + 1, share=share[rows]))
    return pd.concat(tables)


def correlations(fit: MLSTMFit) -> pd.DataFrame:
    """Every ordered pair of topics, each with itself included."""
    matrix = fit.topic_correlation
    a, b = np.indices(matrix.shape).reshape(2, -1)
    return pd.DataFrame({"topic_a": a, "topic_b": b, "correlation": matrix.ravel()})


def coefficients(fit: MLSTMFit, stocks: pd.Index) -> pd.DataFrame:
    """η for each stock, then μ under a null ticker."""
    n_topics = fit.coef.shape[1]
    return pd.DataFrame(
        {
            "ticker": np.repeat(np.array([*stocks, None], object), n_topics),
            "topic": np.tile(np.arange(n_topics), len(stocks) + 1),
            "estimate": np.append(fit.coef, fit.regression.pooled_coef),
            "std_error": np.append(fit.coef_sd, fit.regression.pooled_coef_sd),
        }
    )
