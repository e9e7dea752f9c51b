"""What can be forecast, and which articles a forecast may use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from market.arrays import Floats
from market.calendar import TradingCalendar
from market.forecast.features import Evidence
from market.forecast.rows import Rows
from market.forecast.volume import ABNORMAL, observed, recent_trading


@dataclass(frozen=True)
class Target:
    name: str
    column: str
    """In the table of responses."""
    delay: int
    """Trading days after its own that must close before a value exists."""
    day: Callable[[pd.DataFrame, TradingCalendar], pd.Series]
    """The day that each article helps to forecast, or NaT."""

    def examples(
        self,
        articles: pd.DataFrame,
        counts: sparse.csr_array,
        shares: Floats,
        responses: pd.DataFrame,
        days: pd.DatetimeIndex,
        calendar: TradingCalendar,
    ) -> tuple[Evidence, Floats]:
        """The evidence and the outcome of each stock-day among `days` that has news and a value."""
        day = self.day(articles, calendar)
        rows = Rows.of(articles, day.where(day.isin(days)), calendar)
        actual = observed(rows.ticker, rows.date, responses, self.column)
        known = ~np.isnan(actual)
        rows = rows.select(known)
        history = recent_trading(rows.ticker, rows.date, responses, calendar)
        return Evidence(rows, history, counts, shares), actual[known]


def covered_days(coverage: pd.DataFrame) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(coverage.loc[coverage["covered"], "date"])


def _next_open(articles: pd.DataFrame, calendar: TradingCalendar) -> pd.Series:
    return calendar.next_open_day(articles["known_at"])


def _own_day(articles: pd.DataFrame, calendar: TradingCalendar) -> pd.Series:
    """A text that was first known on a later day may already tell how this one went."""
    untimed = pd.Series(False, index=articles.index)
    return articles["date"].where(calendar.align(articles["known_at"], untimed) <= articles["date"])


NEXT_DAY = Target("next_day", ABNORMAL, 0, _next_open)
"""One day's abnormal trading, from the articles known before its open."""
RESPONSE = Target("response", "response_as_of", 1, _own_day)
"""The paper's mean over three days, from the articles of the middle one."""
TARGETS = (NEXT_DAY, RESPONSE)
