"""Errors that allow for serial correlation, and intervals that allow for few events.

Days are summed over stocks first, so for a panel these are Driscoll and Kraay's errors.
"""

import numpy as np

from market.arrays import Floats, Integers
from market.projections.regression import Slopes
from market.significance import Estimates

MIN_STRETCHES = 3.0
"""With fewer independent stretches of days than this there is no interval."""
MIN_EVENTS = 10
"""Nor is there with fewer events: a topic that never leads an article has small shares on many."""


def std_error(slopes: Slopes, lags: int) -> Floats:
    """Newey and West's, with Bartlett weights and no small-sample correction."""
    return np.sqrt(_bartlett_sum(slopes.influence, lags))


def calibrate(slopes: Slopes, error: Floats, lags: int, n_events: Integers) -> Estimates:
    """Widen `error` for how few stretches of days carry the shock, as Bell and McCaffrey do.

    If the weight lies in G equal stretches of `lags` days, fitting the slope takes 1/G out of the
    variance estimate, which then has about G − 1 degrees of freedom. For those the Bartlett
    weights enter squared, and add up to a window two thirds as long.
    """
    stretches = 1 / _bartlett_sum(slopes.weight, lags)
    stretches[(stretches < MIN_STRETCHES) | (n_events < MIN_EVENTS)] = np.nan
    freedom = (1 - 1 / stretches) / _bartlett_sum(slopes.weight, round(2 * lags / 3))
    return Estimates(slopes.estimate, error / np.sqrt(1 - 1 / stretches), freedom)


def _bartlett_sum(series: Floats, lags: int) -> Floats:
    """Σ (1 − |t − s| / (lags + 1))⁺ u_t u_s for each column, as a sum of squared moving sums."""
    width = lags + 1
    moving = np.zeros((len(series) + lags, series.shape[1]))
    np.cumsum(series, axis=0, out=moving[: len(series)])
    moving[len(series) :] = moving[len(series) - 1]
    moving[width:] = moving[width:] - moving[:-width]
    return np.asarray(np.einsum("tk,tk->k", moving, moving) / width)
