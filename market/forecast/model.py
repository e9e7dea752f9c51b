"""The forecasting regression, which every method of the walk-forward test shares.

1. A ridge regression on topics and words, beside the controls, gives the news a score.
2. The score is scaled by the stock's state and the day's, such as how lively it has been.
3. Each stock gets slopes of its own on the score and the topics, where the data ask for them.

Each step, and the intervals, learn from the held-out results of an earlier one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from market.arrays import Floats
from market.errors import MarketDataError
from market.forecast.features import Encoder, Evidence, Features
from market.forecast.intervals import Intervals
from market.forecast.ridge import Ridge, split_days
from market.forecast.stock_slopes import StockSlopes

MIN_ROWS = 50
MIN_DAYS = 10
MAX_ROWS = 100_000
"""Only the latest stock-days are learned from, which bounds time and memory."""


@dataclass(frozen=True)
class Regression:
    encoder: Encoder
    scorer: Ridge
    mean_score: float
    scaler: Ridge
    stock_slopes: StockSlopes
    intervals: Intervals

    @classmethod
    def fit(cls, evidence: Evidence, actual: Floats) -> "Regression":
        encoder, split = Encoder.fit(evidence), split_days(evidence.rows.date)
        features = encoder.encode(evidence)
        scorer = Ridge.fit(features.controls, features.text, actual, split)
        mean_score = float(scorer.held_out_score.mean())
        score = scorer.held_out_score - mean_score
        scaler = Ridge.fit(features.controls, _scaled(features, score), actual, split)
        residual = actual - scaler.held_out
        slopes = StockSlopes.fit(evidence.rows.ticker, _by_stock(features, score), residual)
        expected = scaler.held_out + slopes.held_out
        intervals = Intervals.fit(_error_sizes(features, expected), actual - expected, split)
        return cls(encoder, scorer, mean_score, scaler, slopes, intervals)

    def predict(self, evidence: Evidence) -> Floats:
        """(N, 3) the forecast, and the ends of its 95% interval."""
        features = self.encoder.encode(evidence)
        score = features.text @ self.scorer.coef - self.mean_score
        expected = self.scaler.predict(features.controls, _scaled(features, score))
        expected += self.stock_slopes.predict(evidence.rows.ticker, _by_stock(features, score))
        ends = expected[:, None] + self.intervals.errors(_error_sizes(features, expected))
        return np.column_stack([expected, ends])


@dataclass(frozen=True)
class ForecastModel:
    """A regression for stocks whose last day is known, and another for those whose is not."""

    evidence: Evidence
    actual: Floats
    usual: Regression

    @classmethod
    def fit(cls, evidence: Evidence, actual: Floats) -> "ForecastModel":
        """Learn from the rows where `actual` and the day before are known."""
        usable = np.flatnonzero(~np.isnan(actual + evidence.history[:, 0]))[-MAX_ROWS:]
        evidence, actual = evidence.select(usable), actual[usable]
        n_days = evidence.rows.date.nunique()
        if len(usable) < MIN_ROWS or n_days < MIN_DAYS:
            raise MarketDataError(
                f"A forecast needs at least {MIN_ROWS} past stock-days with news and prices, on "
                f"{MIN_DAYS} different days; there are {len(usable)} on {n_days}. "
                "Give more history, or start on a later date."
            )
        return cls(evidence, actual, Regression.fit(evidence, actual))

    @cached_property
    def behind(self) -> Regression:
        """Fitted when first needed: in trading hours, or after a hole in the prices."""
        return Regression.fit(self.evidence.without_last_day(), self.actual)

    def predict(self, evidence: Evidence) -> pd.DataFrame:
        """`predicted`, `lower` and `upper` for each row."""
        return _predict(self, evidence)


@dataclass(frozen=True)
class FinishedModel:
    """A `ForecastModel` with both regressions fitted, which can do without its training rows."""

    usual: Regression
    behind: Regression

    def predict(self, evidence: Evidence) -> pd.DataFrame:
        return _predict(self, evidence)


def _predict(model: ForecastModel | FinishedModel, evidence: Evidence) -> pd.DataFrame:
    forecast = model.usual.predict(evidence)
    late = np.isnan(evidence.history[:, 0])
    if late.any():
        forecast[late] = model.behind.predict(evidence.select(late).without_last_day())
    return pd.DataFrame(forecast, columns=["predicted", "lower", "upper"])


def _scaled(features: Features, score: Floats) -> Floats:
    """Fresh news is scaled apart from its text, so that a method without text gains too."""
    return np.hstack([news[:, None] * features.modifiers for news in (score, features.has_fresh)])


def _by_stock(features: Features, score: Floats) -> Floats:
    return np.column_stack([score, features.topics])


def _error_sizes(features: Features, expected: Floats) -> Floats:
    return np.column_stack([features.spreads, expected])
