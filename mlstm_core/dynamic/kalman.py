"""The Kalman smoother for many Gaussian random walks at once. Tables are periods by walks.

It runs in information form, in which a period without data has precision 0 and a walk needs no
prior for its first value.
"""

from dataclasses import dataclass

import numpy as np

from mlstm_core.arrays import Floats
from mlstm_core.kernels.compile import kernel

ONE = np.float32(1)
DRIFT_LIMITS = (1e-6, 4.0)
"""On the variance of a step of average length. Past the upper one, periods share nothing."""


@dataclass(frozen=True)
class Smoother:
    """The part of the posterior that depends on the observations' precisions alone."""

    steps: Floats
    """(T - 1,) the variance of each step."""
    gains: Floats
    """(T - 1, N) how much of what is known of a period survives the step to the next."""
    variance: Floats
    """(T, N) posterior variances."""
    last_precision: Floats
    freedom: float
    """How many of all the walks' steps the data determine, and not the prior."""

    @classmethod
    def of(cls, precision: Floats, steps: Floats) -> "Smoother":
        """Each walk needs a positive precision in some period."""
        steps, filtered = steps.astype(np.float32), np.array(precision, np.float32, order="C")
        gains, variance = np.empty_like(filtered[1:]), np.empty_like(filtered)
        freedom = np.zeros_like(filtered[0])
        _variances(filtered, steps, gains, variance, freedom)
        return cls(steps, gains, variance, filtered[-1], float(freedom.sum()))

    def means(self, information: Floats) -> Floats:
        """(T, N) posterior means, given each observation times its precision."""
        means = np.array(information, np.float32, order="C")
        _means(means, self.steps, self.gains, self.last_precision)
        return means

    def drift(self, means: Floats, spacing: Floats) -> float:
        """The variance for each unit of `spacing` that the means suggest.

        This is MacKay's fixed point. It has EM's solution, which EM itself would take thousands of
        iterations to reach, since most walks have next to no data.
        """
        if self.freedom <= 0:
            return DRIFT_LIMITS[0]
        moves = np.diff(means, axis=0)
        squares = np.einsum("tn,tn->t", moves, moves) @ (1 / spacing)
        return float(np.clip(squares / self.freedom, *DRIFT_LIMITS))


@kernel
def _variances(
    precision: Floats, steps: Floats, gains: Floats, variance: Floats, freedom: Floats
) -> None:
    """Filter `precision` in place, then fill the other tables."""
    n_periods, n_walks = precision.shape
    for t in range(n_periods - 1):
        step, now, following, gain = steps[t], precision[t], precision[t + 1], gains[t]
        for n in range(n_walks):
            gain[n] = ONE / (ONE + step * now[n])
            following[n] += gain[n] * now[n]
    for n in range(n_walks):
        variance[-1, n] = ONE / precision[-1, n]
    for t in range(n_periods - 2, -1, -1):
        step, gain, known = steps[t], gains[t], precision[t]
        now, following = variance[t], variance[t + 1]
        for n in range(n_walks):
            now[n] = gain[n] * (step + gain[n] * following[n])
            carried = gain[n] * known[n]
            freedom[n] += step * carried * (ONE - carried * following[n])


@kernel
def _means(values: Floats, steps: Floats, gains: Floats, last_precision: Floats) -> None:
    """Turn information into filtered information, and that into smoothed means, in place."""
    n_periods, n_walks = values.shape
    for t in range(n_periods - 1):
        now, following, gain = values[t], values[t + 1], gains[t]
        for n in range(n_walks):
            following[n] += gain[n] * now[n]
    for n in range(n_walks):
        values[-1, n] /= last_precision[n]
    for t in range(n_periods - 2, -1, -1):
        step, now, following, gain = steps[t], values[t], values[t + 1], gains[t]
        for n in range(n_walks):
            now[n] = gain[n] * (step * now[n] + following[n])
