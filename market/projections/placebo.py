"""What a curve looks like when the same news falls on other days.

The moved news takes the sign of its new day's return, so the placebo keeps the mechanical link
between a score and the return in it.
"""

from dataclasses import dataclass

import numpy as np

from market.arrays import Floats, Integers, divide
from market.projections.regression import Regression
from market.projections.study import Study
from market.significance import Estimates

PLACEBOS = 40
MIN_PLACEBOS = 5
QUARTER, QUARTER_MARGIN = 63, 5
"""In trading days. A shift near whole quarters would put earnings back on earnings days."""


def choose_shifts(n_days: int, horizon: int, count: int) -> Integers:
    """Up to `count` evenly spread shifts that keep the real news out of a placebo's window."""
    shifts = np.arange(horizon + 1, n_days - horizon)
    for distance in (shifts, n_days - shifts):  # Shifted days wrap around the end.
        near_quarter = (distance + QUARTER_MARGIN) % QUARTER <= 2 * QUARTER_MARGIN
        shifts = np.where(near_quarter, 0, shifts)
    shifts = shifts[shifts > 0]
    chosen: Integers = np.linspace(0, len(shifts) - 1, min(count, len(shifts)), dtype=np.intp)
    return shifts[chosen]


@dataclass(frozen=True)
class Placebos:
    """A study's E news days under R shifts."""

    cells: Integers
    """(E, R) places in the flattened panel."""
    sign: Floats
    shares: Floats
    squared_shares: Floats

    @classmethod
    def of(cls, study: Study, shifts: Integers) -> "Placebos":
        days = np.flatnonzero(study.covered)
        moved = days[(np.searchsorted(days, study.day)[:, None] + shifts) % len(days)]
        cells = moved * study.returns.shape[1] + study.stock[:, None]
        sign = np.sign(np.nan_to_num(study.returns)).take(cells)
        return cls(cells, sign, study.shares, study.shares**2)

    def slopes(self, regression: Regression) -> Floats:
        """(R, K). Σx̃² leaves out the stock means of the scores, about one part in T."""

        def summed(panel: Floats) -> Floats:
            return (panel.take(self.cells) * self.sign).T @ self.shares

        squares = (regression.used.take(self.cells) * np.abs(self.sign)).T @ self.squared_shares
        explained = sum(summed(control) ** 2 for control in regression.controls)
        return divide(summed(regression.outcome), squares - explained)


def placebo_band(slopes: Floats) -> Estimates:
    """The placebos' mean, and the scatter within which one more of them would fall."""
    count = np.count_nonzero(~np.isnan(slopes), axis=0).astype(np.float64)
    count[count < MIN_PLACEBOS] = np.nan
    mean = np.nansum(slopes, axis=0) / count
    variance = np.nansum((slopes - mean) ** 2, axis=0) / (count - 1)
    return Estimates(mean, np.sqrt(variance * (1 + 1 / count)), count - 1)
