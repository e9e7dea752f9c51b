"""One fold of the walk-forward test: refit on the past, and forecast with every method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from flows.config.model import ModelSettings
from flows.forecasting.archive import FoldCorpus, Sample
from flows.stages.model_inputs import Axes, estimator
from market.calendar import TradingCalendar
from market.forecast.features import Evidence
from market.forecast.folds import Fold
from market.forecast.model import ForecastModel
from market.forecast.targets import RESPONSE, TARGETS, Target, covered_days
from mlstm_core.arrays import Floats

CONTENDER, BASELINE = "mlstm", "no_text"


@dataclass(frozen=True)
class Shares:
    """Text-only topic shares of a fold's past and later articles."""

    past: Floats
    later: Floats


@dataclass(frozen=True)
class Method:
    """Methods differ in nothing but what they are shown of the text."""

    name: str
    shares: Shares
    n_words: int

    def narrow(self, evidence: Evidence, shares: Floats) -> Evidence:
        return replace(evidence, counts=evidence.counts[:, : self.n_words], shares=shares)


@dataclass(frozen=True)
class FoldTest:
    fold: Fold
    corpus: FoldCorpus
    responses: pd.DataFrame
    companies: pd.DataFrame
    calendar: TradingCalendar

    def methods(self, model: ModelSettings) -> list[Method]:
        supervised = self.topics(model)
        unsupervised = self.topics(model.model_copy(update={"response_weight": 0.0}))
        no_topics = Shares(supervised.past[:, :0], supervised.later[:, :0])
        n_words = len(self.corpus.vocabulary)
        return [
            Method(CONTENDER, supervised, n_words),
            Method("unsupervised", unsupervised, n_words),
            Method("topics_only", supervised, 0),
            Method("tfidf_ridge", no_topics, n_words),
            Method(BASELINE, no_topics, 0),
        ]

    def topics(self, model: ModelSettings) -> Shares:
        past, later = self.corpus.past, self.corpus.later
        tickers = past.articles["tickers"].explode().astype("str").drop_duplicates().sort_values()
        stocks = tickers.to_frame("ticker").merge(self.companies, how="left")
        axes = Axes.of(self.corpus.vocabulary, stocks)
        fit = estimator(model).fit(
            past.counts,
            axes.covariates(past.articles, stocks),
            axes.responses(past.articles, self.known(RESPONSE), RESPONSE.column),
            n_groups=len(stocks),
        )
        return Shares(fit.transform(past.counts), fit.transform(later.counts))

    def predictions(self, methods: list[Method]) -> Iterator[pd.DataFrame]:
        """A block for each target and method."""
        covered = covered_days(self.corpus.coverage)
        tested = self.calendar.sessions(self.fold.start, self.fold.end)
        for target in TARGETS:
            past, outcome = self._examples(target, self.corpus.past, self.known(target), covered)
            later, actual = self._examples(target, self.corpus.later, self.responses, tested)
            for method in methods:
                model = ForecastModel.fit(method.narrow(past, method.shares.past), outcome)
                yield model.predict(method.narrow(later, method.shares.later)).assign(
                    target=target.name,
                    method=method.name,
                    fold=self.fold.number,
                    ticker=later.rows.ticker,
                    date=later.rows.date,
                    actual=actual,
                )

    def known(self, target: Target) -> pd.DataFrame:
        """The responses whose value of `target` existed at the cut-off."""
        days = self.calendar.sessions(self.responses["date"].min(), self.fold.cut_off)
        return self.responses[self.responses["date"] <= days[-1 - target.delay]]

    def _examples(
        self, target: Target, sample: Sample, responses: pd.DataFrame, days: pd.DatetimeIndex
    ) -> tuple[Evidence, Floats]:
        no_topics = sample.counts[:, :0].toarray()
        return target.examples(
            sample.articles, sample.counts, no_topics, responses, days, self.calendar
        )
