"""Errors that allow for serial correlation, and intervals that allow for few events.

Days are summed over stocks first, so for a panel these are Driscoll and Kraay's errors.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from market.arrays import Floats, Integers
from market.projections.regression import Slopes
from market.significance import Estimates

MIN_STRETCHES = 3.0
"""With fewer independent stretches of days than this there is no interval."""
MIN_EVENTS = 10
"""Nor is there with fewer events: a topic that never leads an article has small shares on many."""

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Points:
    """(H, K): some horizons of K curves."""

    estimates: Estimates
    std_error: Floats
    """Newey and West's, with Bartlett weights and no small-sample correction."""
    lags: Integers
    """(H,)."""
    n_events: Integers

    @classmethod
    def of(cls, slopes: Slopes, lags: Integers) -> Self:
        """Intervals widen when few stretches of days carry the shock.

        If its weight lies in G equal stretches of `lags` days, fitting the slope takes 1/G out of
        the variance estimate, which then has about G − 1 degrees of freedom. For those the
        Bartlett weights enter squared, and add up to a window two thirds as long.
        """
        [variance] = _bartlett_sums(slopes.influence, lags)
        spent, overlap = _bartlett_sums(slopes.weight, lags, (2 * lags + 1) // 3)
        too_few = (spent > 1 / MIN_STRETCHES) | (slopes.n_events < MIN_EVENTS)
        kept = np.where(too_few, np.nan, 1 - spent)
        estimates = Estimates(slopes.estimate, np.sqrt(variance / kept), kept / overlap)
        return cls(estimates, np.sqrt(variance), lags, slopes.n_events)

    def columns(self) -> Columns:
        lower, upper = self.estimates.bounds
        return {
            "estimate": self.estimates.value,
            "std_error": self.std_error,
            "lower": lower,
            "upper": upper,
            "p_value": self.estimates.p_value,
            "n_events": self.n_events,
            "lags": np.broadcast_to(self.lags[:, None], self.n_events.shape),
        }


def _bartlett_sums(series: Floats, *choices: Integers) -> list[Floats]:
    """Σ (1 − |t − s| / (lags + 1))⁺ u_t u_s of (H, K, T) series, for each choice of (H,) lags.

    It is a sum of squared moving sums, each the difference of two running totals.
    """
    n_samples, n_series, n_days = series.shape
    margin = int(np.max(choices)) + 1
    running = np.zeros((n_samples, n_series, n_days + 2 * margin))
    np.cumsum(series, axis=2, out=running[:, :, margin:-margin])
    running[:, :, -margin:] = running[:, :, -margin - 1, None]
    delayed = sliding_window_view(running, n_days + margin, axis=2)
    sums = []
    for lags in choices:
        moving = delayed[np.arange(n_samples), :, lags + 1]
        moving -= delayed[:, :, 0]
        sums.append(np.vecdot(moving, moving) / (lags[:, None] + 1))
    return sums
