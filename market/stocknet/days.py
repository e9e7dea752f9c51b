"""Each stock and trading day: what was known before the day began, and how the price then moved."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from market.arrays import Flags, Floats, Integers
from market.calendar import Day, TradingCalendar
from market.stocknet.messages import MAX_MESSAGES, MAX_WORDS, Messages
from market.stocknet.prices import price_features
from market.trading.checks import check_prices

# The paper's thresholds, which balance its classes. A move between them is neither.
FALL, RISE = -0.005, 0.0055


@dataclass(frozen=True)
class StockDays:
    """Arrays have a row for each cell, `stock * len(days) + day`. A stock's first cell is blank."""

    days: pd.DatetimeIndex
    """The trading days of the prices, and the next one."""
    tickers: pd.Index
    features: Floats
    """(cells, F) the prices of the day before; NaN where unknown."""
    messages: Messages
    movement: Floats
    """The day's simple return, close to close; NaN where unknown."""

    @classmethod
    def of(
        cls,
        prices: pd.DataFrame,
        messages: pd.DataFrame,
        calendar: TradingCalendar,
        *,
        max_words: int = MAX_WORDS,
        max_messages: int = MAX_MESSAGES,
    ) -> "StockDays":
        """`prices` is as for `check_prices`. `messages` has `known_at`, `tickers` and `words`."""
        log_return = check_prices(prices, None, calendar).log_return
        day_end = pd.Series([log_return.index[-1] + pd.Timedelta(hours=23, minutes=59)])
        days = calendar.sessions(log_return.index[0], calendar.next_open_day(day_end).item())
        tickers = log_return.columns
        features = price_features(prices, log_return)
        lagged = np.concatenate([np.full_like(features[:1], np.nan), features])
        return cls(
            days=days,
            tickers=tickers,
            features=lagged.swapaxes(0, 1).reshape(-1, features.shape[-1]),
            messages=Messages.of(
                messages,
                days,
                tickers,
                calendar.timezone,
                max_words=max_words,
                max_messages=max_messages,
            ),
            movement=np.expm1(log_return.reindex(days).to_numpy().T.ravel()),
        )

    def between(self, first: Day, last: Day) -> Integers:
        """The cells from `first` to `last`, both included, whose day before has a return."""
        inside = (self.days >= pd.Timestamp(first)) & (self.days <= pd.Timestamp(last))
        return np.flatnonzero(np.tile(inside, len(self.tickers)) & ~np.isnan(self.features[:, 0]))

    def with_messages(self, window: int) -> Integers:
        """The cells with a message in their window, and a return on the day before."""
        near = np.zeros((len(self.tickers), len(self.days)), bool)
        stock, day = np.divmod(self.messages.cell, len(self.days))
        for later in range(window):
            near[stock, np.minimum(day + later, len(self.days) - 1)] = True
        cells = self.between(self.days[0], self.days[-1])
        return cells[near.ravel()[cells]]

    def targets(self, cells: Integers) -> Integers:
        """Those of `cells` that clearly rose or fell."""
        movement = self.movement[cells]
        return cells[(movement <= FALL) | (movement > RISE)]

    def rose(self, cells: Integers) -> Flags:
        return self.movement[cells] > 0

    def windows(self, cells: Integers, length: int) -> Integers:
        """(len(cells), length): the cells that lead up to each, and itself last."""
        first = cells - cells % len(self.days)
        windows: Integers = np.maximum(cells[:, None] + np.arange(1 - length, 1), first[:, None])
        return windows

    def describe(self, cells: Integers) -> pd.DataFrame:
        """`ticker`, `date`, `movement`, and `rose`, which is null without a clear move."""
        stock, day = np.divmod(cells, len(self.days))
        return pd.DataFrame(
            {
                "ticker": self.tickers[stock],
                "date": self.days[day],
                "movement": self.movement[cells],
                "rose": pd.arrays.BooleanArray(
                    self.rose(cells), ~np.isin(cells, self.targets(cells))
                ),
            }
        )
