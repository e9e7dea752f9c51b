"""Errors that allow for serial correlation, and intervals that allow for few events.

Days are summed over stocks first, so for a panel these are Driscoll and Kraay's errors.
"""

from dataclasses import dataclass

import numpy as np

from market.arrays import Floats, Integers
from market.projections.regression import Slopes
from market.significance import Estimates

MIN_STRETCHES = 3.0
"""With fewer independent stretches of days than this there is no interval."""
MIN_EVENTS = 10
"""Nor is there with fewer events: a topic that never leads an article has small shares on many."""


@dataclass(frozen=True)
class Point:
    """One horizon of K curves."""

    estimates: Estimates
    std_error: Floats
    """Newey and West's, with Bartlett weights and no small-sample correction."""
    lags: int
    n_events: Integers

    @classmethod
    def of(cls, slopes: Slopes, lags: int, n_events: Integers) -> "Point":
        """Intervals widen when few stretches of days carry the shock.

        If its weight lies in G equal stretches of `lags` days, fitting the slope takes 1/G out of
        the variance estimate, which then has about G − 1 degrees of freedom. For those the
        Bartlett weights enter squared, and add up to a window two thirds as long.
        """
        error = np.sqrt(_bartlett_sum(slopes.influence, lags))
        stretches = 1 / _bartlett_sum(slopes.weight, lags)
        stretches[(stretches < MIN_STRETCHES) | (n_events < MIN_EVENTS)] = np.nan
        kept = 1 - 1 / stretches
        freedom = kept / _bartlett_sum(slopes.weight, round(2 * lags / 3))
        return cls(
            Estimates(slopes.estimate, error / np.sqrt(kept), freedom), error, lags, n_events
        )

    def columns(self) -> dict[str, Floats | Integers]:
        lower, upper = self.estimates.bounds
        return {
            "estimate": self.estimates.value,
            "std_error": self.std_error,
            "lower": lower,
            "upper": upper,
            "p_value": self.estimates.p_value,
            "n_events": self.n_events,
            "lags": np.full(len(self.n_events), self.lags),
        }


def _bartlett_sum(series: Floats, lags: int) -> Floats:
    """Σ (1 − |t − s| / (lags + 1))⁺ u_t u_s for each column, as a sum of squared moving sums."""
    width = lags + 1
    moving = np.zeros((len(series) + lags, series.shape[1]))
    np.cumsum(series, axis=0, out=moving[: len(series)])
    moving[len(series) :] = moving[len(series) - 1]
    moving[width:] = moving[width:] - moving[:-width]
    return np.asarray(np.einsum("tk,tk->k", moving, moving) / width)
