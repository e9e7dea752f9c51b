"""A night's rows for the record: a forecast for each stock whose articles have changed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from flows.graph.nightly import SIGNAL_TOPICS, SIGNALS
from flows.nightly.digests import digest
from flows.nightly.nights import Night
from flows.nightly.update.model import Update
from flows.progress import log
from flows.stages.watch_list import standing_signals
from market.forecast.watch import Forecaster

MAX_HEADLINES = 20
"""Stored for a stock and night. `article_ids` names every article."""
_IDENTITY = ["articles_hash", "n_topics"]


@dataclass(frozen=True)
class NewRows:
    signals: pd.DataFrame
    topics: pd.DataFrame


def new_signals(
    night: Night, update: Update, forecaster: Forecaster, recorded: pd.DataFrame
) -> NewRows:
    """`recorded` are the signals so far. No stock gets two rows at one cut-off."""
    awaiting = update.articles["forecast_day"] == night.day
    rows = np.flatnonzero(awaiting & update.is_kept)
    signals, topics = _forecast(
        update.articles.iloc[rows], update.counts[rows], update, forecaster, night
    )

    standing = standing_signals(recorded, night.day, night.as_of).set_index("ticker")
    # A stock whose articles were all withdrawn must leave the watch list.
    withdrawn = standing.index.difference(signals.index)
    signals = signals.reindex(signals.index.union(withdrawn)).fillna(
        {"n_articles": 0, "articles_hash": digest([])}
    )
    before = standing.reindex(signals.index)
    # Under another number of topics, the standing row's topic means nothing.
    signals["n_topics"] = len(update.fit.topic_word)
    changed = (signals[_IDENTITY] != before[_IDENTITY]).any(axis=1)
    taken = changed & (before["as_of"] == night.as_of)
    if taken.any():
        log.warning(
            "The articles of %s changed, but their signals at this cut-off are final. "
            "Run with a later one.",
            ", ".join(signals.index[taken]),
        )
    changed &= ~taken
    return NewRows(
        signals[changed].rename_axis("ticker").reset_index(),
        topics[topics["ticker"].isin(signals.index[changed])],
    )


def _forecast(
    articles: pd.DataFrame,
    counts: sparse.csr_array,
    update: Update,
    forecaster: Forecaster,
    night: Night,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By ticker: the forecast with its articles, and the articles' mean topic shares."""
    if articles.empty:
        nothing = pd.DataFrame(columns=list(SIGNALS.columns)).astype({"ticker": "str"})
        return nothing.set_index("ticker"), pd.DataFrame(columns=list(SIGNAL_TOPICS.columns))
    articles = articles.reset_index(drop=True)
    shares = update.fit.transform(counts)
    forecast = forecaster.predict(articles, counts, shares, update.responses, night.day)
    tagged = articles.explode("tickers").rename(columns={"tickers": "ticker"})
    forecast = forecast.set_index("ticker")
    on_topic = shares[tagged.index, forecast["top_topic"][tagged["ticker"]].to_numpy()]
    described = (
        tagged.iloc[np.argsort(-on_topic, kind="stable")]
        .groupby("ticker")
        .agg(
            n_articles=("article_id", "size"),
            article_ids=("article_id", list),
            headlines=("headline", lambda headlines: list(headlines)[:MAX_HEADLINES]),
            articles_hash=("digest", lambda digests: digest(sorted(digests))),
        )
    )
    mean_shares = pd.DataFrame(shares[tagged.index]).groupby(tagged["ticker"].to_numpy()).mean()
    topics = mean_shares.stack().rename_axis(["ticker", "topic"]).reset_index(name="share")
    priced_through = update.responses.groupby("ticker")["date"].max().rename("priced_through")
    return forecast.join(described).join(priced_through), topics
