"""The refit's model, once it has taken in the articles up to a night."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd
from scipy import sparse

from flows.config.root import Config
from flows.graph.inputs import COMPANIES, PRICES
from flows.graph.model import MODEL, MODEL_AXES
from flows.graph.nightly import RECENT_NEWS
from flows.nightly.refit import Refit
from flows.nightly.update.counts import recent_counts
from flows.stages.corpus import NEWS_FACTS, date_articles, select_articles
from flows.stages.interface import Inputs
from flows.stages.model_inputs import Axes
from market.calendar import TradingCalendar
from mlstm_core import MLSTMFit
from preprocessing.corpus import drop_short


@dataclass(frozen=True)
class Update:
    articles: pd.DataFrame
    """The recent ones, dropped or not. `is_new` marks those that the refit has not seen."""
    counts: sparse.csr_array
    """Row for row with `articles`."""
    responses: pd.DataFrame
    fit: MLSTMFit
    axes: Axes

    @property
    def is_kept(self) -> pd.Series:
        """Which articles are in the corpus. The refit's verdict stands on those that it saw."""
        articles = self.articles
        return articles["reason"].isna() & (articles["is_new"] | articles["was_kept"])


class Updater:
    """Prepares the articles since a refit once, to update it at any moment that they span."""

    def __init__(self, refit: Refit, current: Inputs, config: Config) -> None:
        self._config = config
        self._calendar = TradingCalendar(config.exchange)
        self._fit = MLSTMFit.load(refit.inputs.path(MODEL))
        self._axes = Axes.from_table(refit.inputs.read(MODEL_AXES))
        self._companies = refit.inputs.read(COMPANIES)
        self._first_priced = (
            current.read(PRICES, ["ticker", "date"]).groupby("ticker")["date"].min()
        )

        news = current.read(RECENT_NEWS).sort_values(["known_at", "article_id"], ignore_index=True)
        news["is_new"] = ~news["was_seen"] | (news["known_at"] > refit.as_of)
        tokens, self._counts = recent_counts(news, refit, config)
        self._versions = date_articles(
            tokens.join(news[[*NEWS_FACTS, "is_new", "was_kept"]]), self._calendar, config.corpus
        ).assign(forecast_day=self._calendar.next_open_day(news["known_at"]))

    def at(self, as_of: datetime, responses: pd.DataFrame) -> Update:
        last_closed = self._calendar.last_closed(as_of)
        known = self._versions[self._versions["known_at"] <= as_of]
        articles = known.drop_duplicates("article_id", keep="last")
        articles = articles.sort_values(["published_at", "article_id"])
        counts = self._counts[articles.index.to_numpy()]
        axes = replace(self._axes, stock=self._stocks(articles, last_closed))
        articles = select_articles(
            articles.reset_index(drop=True), list(axes.stock), self._config.corpus
        )
        lengths = counts.sum(axis=1)[articles["reason"].isna().to_numpy()]
        articles = drop_short(articles, lengths, self._config.corpus.min_words)

        fit, rows = self._fit, np.flatnonzero(articles["is_new"] & articles["reason"].isna())
        if len(rows):
            new = articles.iloc[rows]
            fit = fit.update(
                counts[rows],
                axes.covariates(new, self._companies),
                axes.responses(new, responses, "response_as_of"),
                n_groups=len(axes.stock),
            )
        return Update(articles, counts, responses, fit, axes if len(rows) else self._axes)

    def _stocks(self, articles: pd.DataFrame, last_closed: pd.Timestamp) -> pd.Index:
        """The refit's stocks, then those that have come into the news, while there is room."""
        universe, known = self._config.universe, self._axes.stock
        new = articles[articles["is_new"] & articles["reason"].isna()]
        named = pd.Index(new["tickers"].explode().dropna().unique(), dtype="str")
        priced = self._first_priced.index[self._first_priced <= last_closed]
        entering = named[named.isin(priced) & ~named.isin(known)]
        if universe.tickers:
            entering = entering[entering.isin(universe.tickers)]
        return known.append(entering)[: universe.top]
