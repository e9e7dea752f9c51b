"""The data behind one set of curves, for all stocks or for one, and the kinds of projection."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from market.arrays import Flags, Floats, Integers
from market.errors import MarketDataError
from market.news_days import NewsDays
from market.projections.newey_west import Point
from market.projections.regression import Regression, Shocks
from market.projections.scores import return_panel

Kind = Literal["total", "drift", "excess"]
KINDS: tuple[Kind, ...] = ("total", "drift", "excess")
HORIZON = 20
DAYS_PER_LAG = 20
"""Errors use as many lags as the horizon, if there are this many covered days for each.

More would leave too few stretches of days to estimate from. Little is lost, since the score's sign
is hard to predict and so leaves overlapping windows almost uncorrelated.
"""


@dataclass(frozen=True)
class Study:
    """Returns on T days for J stocks, and news on E of those cells."""

    ticker: str | None
    """None for the pool."""
    topics: Integers
    returns: Floats
    """(T, J), NaN where unusable."""
    covered: Flags
    """(T,) the days whose news is known."""
    day: Integers
    stock: Integers
    shares: Floats
    leads: Flags

    def shocks(self) -> Shocks:
        """The scores. A day without a return has none, and is left out of every regression."""
        sign = np.sign(np.nan_to_num(self.returns[self.day, self.stock]))
        return Shocks.at(self.day, self.stock, sign[:, None] * self.shares, self.returns.shape)

    def regressions(self, kind: Kind, horizon: int) -> Iterator[tuple[int, Regression]]:
        """The regression of each horizon.

        A window adds up the usable returns in it, and ends by the stock's last one.
        """
        usable = ~np.isnan(self.returns)
        today = np.where(self.covered[:, None], self.returns, np.nan)
        controls = np.stack([today, np.sign(today)])[: 2 if kind == "excess" else 0]
        still_listed = np.logical_or.accumulate(usable[::-1])[::-1]
        later = np.where(still_listed, np.nan_to_num(self.returns), np.nan)
        later = np.pad(later, ((0, horizon), (0, 0)), constant_values=np.nan)
        outcome = today if kind == "total" else today * 0
        if kind == "total":
            yield 0, Regression.of(outcome, controls)
        for h in range(1, horizon + 1):
            outcome = outcome + later[h : h + len(today)]
            yield h, Regression.of(outcome, controls)

    def point(self, regression: Regression, shocks: Shocks, horizon: int) -> Point:
        """The estimates of one horizon. An event is a day on which the topic leads an article."""
        n_events = self.leads[regression.used[self.day, self.stock]].sum(axis=0)
        lags = min(horizon, int(self.covered.sum()) // DAYS_PER_LAG)
        return Point.of(regression.fit(shocks), lags, n_events)


def pooled_study(news: NewsDays, returns: pd.DataFrame, horizon: int) -> Study:
    """All stocks, from the first covered day to `horizon` days past the last."""
    panel = return_panel(returns, news.tickers)
    covered = panel.index.isin(news.covered)
    news = news.on(panel[covered])
    if not len(news.stock):
        raise MarketDataError(
            "No article falls on a day with a usable return for its stock. "
            "Give prices for the stocks and the period of the news."
        )
    first, last = np.flatnonzero(covered)[[0, -1]]
    span = slice(first, last + horizon + 1)
    return Study(
        ticker=None,
        topics=np.arange(news.n_topics),
        returns=np.ascontiguousarray(panel.to_numpy()[span]),
        covered=covered[span],
        day=panel.index[span].get_indexer(news.date),
        stock=news.stock,
        shares=news.shares,
        leads=news.leads,
    )


def single_studies(pool: Study, tickers: pd.Index, min_events: int) -> Iterator[Study]:
    """Each stock alone, with the topics that lead on at least `min_events` of its days."""
    edges = np.searchsorted(pool.stock, np.arange(len(tickers) + 1))
    for stock, ticker in enumerate(tickers):
        rows = slice(edges[stock], edges[stock + 1])
        topics = np.flatnonzero(pool.leads[rows].sum(axis=0) >= min_events)
        if topics.size:
            yield Study(
                ticker=ticker,
                topics=topics,
                returns=pool.returns[:, [stock]],
                covered=pool.covered,
                day=pool.day[rows],
                stock=np.zeros_like(pool.day[rows]),
                shares=pool.shares[rows, topics],
                leads=pool.leads[rows, topics],
            )
