"""The data behind one set of curves, for all stocks or for one, and the kinds of projection."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from market.arrays import Flags, Floats, Integers
from market.errors import MarketDataError
from market.news_days import NewsDays
from market.projections.regression import Equation
from market.projections.scores import return_panels
from market.projections.sums import Shocks, Sums, Variables

KINDS = {
    "total": Equation(outcome=(1, 1, 0), controls=slice(0)),
    "drift": Equation(outcome=(1, 0, 0), controls=slice(0)),
    "excess": Equation(outcome=(1, 0, 0), controls=slice(1, 3)),
}
"""In terms of `Study.variables`."""
HORIZON = 20
DAYS_PER_LAG = 20
"""Errors use as many lags as the horizon, if there are this many covered days for each.

More would leave too few stretches of days to estimate from. Little is lost, since the score's sign
is hard to predict and so leaves overlapping windows almost uncorrelated.
"""
BLOCK_NEWS_A_DAY = 16
"""Each block fills arrays for every day, so it should bring this many stocks' news to a day."""
BLOCK_CELLS = 250_000
"""Where news is sparse, the most stock-days in a block."""
BATCH_ELEMENTS = 250_000
"""A small study takes as many horizons at once as fill arrays of this size."""


@dataclass(frozen=True)
class Study:
    """Returns of J stocks on T days, and news on E of those cells, in order of stock."""

    topics: Integers
    returns: Floats
    """(J, T), NaN where unusable or not covered."""
    path: Floats
    """(J, T + horizon) P, which is NaN after the stock's last price."""
    covered: Flags
    """(T,) the days whose news is known."""
    dates: pd.DatetimeIndex
    stock: Integers
    day: Integers
    shares: Floats
    leads: Flags

    @classmethod
    def of(cls, news: NewsDays, returns: pd.DataFrame, horizon: int) -> Self:
        """All stocks, from the first covered day to the last."""
        if horizon < 1:
            raise MarketDataError(f"The horizon must be at least 1 trading day; got {horizon}.")
        daily, moves = return_panels(returns, news.tickers)
        covered = daily.index.isin(news.covered)
        news = news.select(news.has_value(daily[covered]))
        if not len(news.stock):
            raise MarketDataError(
                "No article falls on a day with a usable return for its stock. "
                "Give prices for the stocks and the period of the news."
            )
        first, last = np.flatnonzero(covered)[[0, -1]]
        span = slice(first, last + 1)
        path = moves.fillna(0.0).cumsum().where(moves.bfill().notna())
        path = np.pad(path.to_numpy().T, ((0, 0), (0, horizon)), constant_values=np.nan)
        return cls(
            topics=np.arange(news.n_topics),
            returns=np.ascontiguousarray(np.where(covered, daily.to_numpy().T, np.nan)[:, span]),
            path=np.ascontiguousarray(path[:, first : last + 1 + horizon]),
            covered=covered[span],
            dates=daily.index[span],
            stock=news.stock,
            day=daily.index[span].get_indexer(news.date),
            shares=news.shares,
            leads=news.leads,
        )

    def variables(self, horizons: Integers) -> Variables:
        """P(t+h) − P(t), day t's return, and its sign."""
        n_stocks, n_days = self.returns.shape
        values = np.empty((len(horizons), 3, n_stocks, n_days))
        values[:, 0] = [self.path[:, h : h + n_days] - self.path[:, :n_days] for h in horizons]
        values[:, 1:] = self.returns, np.sign(self.returns)
        return Variables.of(values)

    def shocks(self) -> Shocks:
        """The scores. An event is a day on which the topic leads an article."""
        sign = np.sign(self.returns[self.stock, self.day])
        return Shocks(self.stock, self.day, sign, self.shares, self.leads)

    def sums(self, horizons: Integers) -> Sums:
        return Sums.total(
            Sums.of(block.variables(horizons), block.shocks()) for block in self.blocks()
        )

    def gram(self, rows: Flags | bool = True) -> Floats:
        """(K, K) Σ ξξᵀ over the news days, or some of them."""
        shares: Floats = self.shares[rows & (self.returns[self.stock, self.day] != 0)]
        return shares.T @ shares

    def lags(self, horizons: Integers) -> Integers:
        return np.minimum(horizons, np.count_nonzero(self.covered) // DAYS_PER_LAG)

    def blocks(self) -> Iterator[Self]:
        """Runs of stocks. They depend on the data alone, so sums round alike on any machine."""
        n_stocks, n_days = self.returns.shape
        by_news = len(self.day) // (BLOCK_NEWS_A_DAY * n_days)
        n_blocks = max(by_news, self.returns.size // BLOCK_CELLS) + 1
        size = -(-n_stocks // n_blocks)
        return (self._stocks(first, first + size) for first in range(0, n_stocks, size))

    def batches(self, horizon: int) -> list[Integers]:
        """The horizons from 0, in groups that are worked out together."""
        elements = (len(self.day) + len(self.covered)) * len(self.topics) + self.returns.size
        n_batches = min((horizon + 1) * elements // BATCH_ELEMENTS, horizon) + 1
        return np.array_split(np.arange(horizon + 1), n_batches)

    def singles(self, min_events: int) -> dict[int, Self]:
        """Each stock alone, with the topics that lead on at least `min_events` of its days."""
        singles = {}
        for stock in range(len(self.returns)):
            own = self._stocks(stock, stock + 1)
            topics = np.flatnonzero(own.leads.sum(axis=0) >= min_events)
            if topics.size:
                shares, leads = own.shares.take(topics, axis=1), own.leads.take(topics, axis=1)
                singles[stock] = replace(own, topics=topics, shares=shares, leads=leads)
        return singles

    def _stocks(self, first: int, end: int) -> Self:
        rows = slice(*np.searchsorted(self.stock, [first, end]))
        return replace(
            self,
            returns=self.returns[first:end],
            path=self.path[first:end],
            stock=self.stock[rows] - first,
            day=self.day[rows],
            shares=self.shares[rows],
            leads=self.leads[rows],
        )
