"""One day's abnormal trading, from the news before its open and recent volume."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from market.arrays import Floats, to_panels
from market.calendar import TradingCalendar
from market.errors import MarketDataError
from market.forecast.rows import Rows

MIN_ROWS = 50
LAGS = 5
PENALTY = 10.0
TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Forecaster:
    calendar: TradingCalendar
    coef: Floats
    tails: Floats

    def predict(
        self,
        articles: pd.DataFrame,
        counts: sparse.csr_array,
        shares: Floats,
        responses: pd.DataFrame,
        day: pd.Timestamp,
    ) -> pd.DataFrame:
        """A row for each stock that `articles` name."""
        rows = Rows.of(articles, pd.Series(day, index=articles.index, dtype="datetime64[us]"))
        days = self.calendar.sessions(day - pd.Timedelta(days=30), day)
        recent = _window(rows, responses[responses["date"] >= days[0]], days)[:, 1:]
        design = _design(rows, shares, recent)
        expected = design @ self.coef
        by_topic = (design * self.coef)[:, 1 + LAGS :].reshape(len(rows), 2, shares.shape[1])
        by_topic = by_topic.sum(axis=1)
        lower, upper = expected + np.outer(self.tails, _spread(expected))
        return pd.DataFrame(
            {
                "ticker": rows.ticker,
                "expected_response": expected,
                "lower": lower,
                "upper": upper,
                "news_effect": by_topic.sum(axis=1),
                "top_topic": np.abs(by_topic).argmax(axis=1),
            }
        )


def train(
    articles: pd.DataFrame,
    counts: sparse.csr_array,
    shares: Floats,
    responses: pd.DataFrame,
    coverage: pd.DataFrame,
    calendar: TradingCalendar,
) -> Forecaster:
    """Learn from every covered stock-day that had news before its open and has closed."""
    rows = Rows.of(articles, calendar.next_open_day(articles["known_at"]))
    days = calendar.sessions(responses["date"].min(), responses["date"].max())
    rows = rows.select(rows.date.isin(coverage.loc[coverage["covered"], "date"]))
    rows = rows.select(rows.date.isin(days))
    window = _window(rows, responses, days)
    known = ~np.isnan(window[:, 0])
    if known.sum() < MIN_ROWS:
        raise MarketDataError(
            f"A forecast needs {MIN_ROWS} past stock-days with news and prices, and there are "
            f"{known.sum()}. Give more history, or start on a later date."
        )
    design, actual = _design(rows.select(known), shares, window[known, 1:]), window[known, 0]
    coef = np.linalg.solve(design.T @ design + PENALTY * np.eye(design.shape[1]), actual @ design)
    fitted = design @ coef
    return Forecaster(calendar, coef, np.quantile((actual - fitted) / _spread(fitted), TAILS))


def _window(rows: Rows, responses: pd.DataFrame, days: pd.DatetimeIndex) -> Floats:
    tickers = rows.ticker.unique()
    (panel,) = to_panels(responses, ["abnormal_as_of"], days, tickers)
    padded = np.vstack([np.full((LAGS, len(tickers)), np.nan), panel.to_numpy()])
    day = days.get_indexer(rows.date)[:, None] + LAGS - np.arange(LAGS + 1)
    return padded[day, tickers.get_indexer(rows.ticker)[:, None]]


def _design(rows: Rows, shares: Floats, recent: Floats) -> Floats:
    topics = rows.fresh @ shares, rows.traded @ shares
    return np.column_stack([np.ones(len(rows)), np.nan_to_num(recent), *topics])


def _spread(expected: Floats) -> Floats:
    return 1 + np.maximum(expected, 0)
