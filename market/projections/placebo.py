"""What a curve looks like when the same news falls on other days.

The moved news takes the sign of its new day's return, so the placebo keeps the mechanical link
between a score and the return in it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from market.arrays import Additive, Floats, Integers, divide
from market.projections.regression import Regression
from market.projections.study import Study
from market.projections.sums import Variables
from market.significance import Estimates

PLACEBOS = 40
MIN_PLACEBOS = 5
QUARTER, QUARTER_MARGIN = 365.25 / 4, 7
"""In calendar days. A shift near whole quarters would put earnings back on earnings days."""
GATHERED_ELEMENTS, MIN_GATHERED_ROWS = 100_000, 64
"""How much of a panel is picked out for one matrix product."""


def choose_shifts(days: pd.DatetimeIndex, horizon: int, count: int) -> Integers:
    """Up to `count` evenly spread shifts of `days`, that keep the real news out of the window."""
    elapsed = (days - days[0]).days.to_numpy()
    shifts = np.arange(horizon + 1, len(days) - horizon)
    distance = np.array([np.median(elapsed[shift:] - elapsed[:-shift]) for shift in shifts])
    is_clear = (distance + QUARTER_MARGIN) % QUARTER > 2 * QUARTER_MARGIN
    # Days that wrap around the end move back, as far as the opposite shift moves forward.
    shifts = shifts[is_clear & is_clear[::-1]]
    chosen = np.linspace(0, len(shifts) - 1, min(count, len(shifts)), dtype=np.intp)
    return np.asarray(shifts[chosen])


@dataclass(frozen=True)
class PlaceboSums(Additive):
    """Sums over stocks and days, with the news moved by each of R shifts."""

    with_shock: Floats
    """(H, C, R, K) Σ ṽx."""
    squares: Floats
    """(H, R, K) Σ x². It leaves out the stock means of the scores, about one part in T."""

    @classmethod
    def of(cls, study: Study, variables: Variables, shifts: Integers) -> Self:
        days = np.flatnonzero(study.covered)
        moved = np.zeros((len(study.covered), len(shifts)), np.intp)
        moved[days] = days[(np.arange(len(days))[:, None] + shifts) % len(days)]
        cells = moved[study.day] + len(moved) * study.stock[:, None]
        sign = np.sign(np.nan_to_num(study.returns))
        return cls(
            with_shock=_products(variables.values * sign, cells, study.shares),
            squares=_products(np.where(variables.used, np.abs(sign), 0.0), cells, study.shares**2),
        )

    def slopes(self, regression: Regression) -> Floats:
        """(H, R, K)."""
        with_controls = self.with_shock[:, regression.controls]
        loading = np.einsum("hyz,hzrk->hyrk", regression.inverse, with_controls)
        explained = (loading * with_controls).sum(axis=1)
        return divide(regression.with_outcome(self.with_shock), self.squares - explained)


def placebo_band(slopes: Floats) -> Estimates:
    """From (H, R, K) slopes, their mean and the scatter within which one more would fall."""
    count = np.count_nonzero(~np.isnan(slopes), axis=1).astype(np.float64)
    count[count < MIN_PLACEBOS] = np.nan
    mean = np.nansum(slopes, axis=1) / count
    variance = np.nansum((slopes - mean[:, None]) ** 2, axis=1) / (count - 1)
    return Estimates(mean, np.sqrt(variance * (1 + 1 / count)), count - 1)


def _products(panels: Floats, cells: Integers, x: Floats) -> Floats:
    """(…, R, K): the (…, J, T) panels at the (E, R) flat `cells`, times the (E, K) `x`."""
    *leading, n_stocks, n_days = panels.shape
    by_cell = np.ascontiguousarray(panels.reshape(-1, n_stocks * n_days).T)
    total = np.zeros((cells.shape[1] * by_cell.shape[1], x.shape[1]))
    step = max(GATHERED_ELEMENTS // max(len(total), 1), MIN_GATHERED_ROWS)
    for first in range(0, len(x), step):
        own = x[first : first + step]
        gathered = by_cell.take(cells[first : first + step], axis=0)
        total += gathered.reshape(len(own), len(total)).T @ own
    return np.moveaxis(total.reshape(cells.shape[1], *leading, x.shape[1]), 0, -2)
