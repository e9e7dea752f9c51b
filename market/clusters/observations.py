"""N series over T times, with gaps, and the sums over them that the updates need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from market.arrays import Floats, Integers, divide
from market.clusters.curves import Curve, Moments

POWER_STEPS = 8


@dataclass(frozen=True)
class Observations:
    powers: Floats
    """(N, 3, T): 1, y and y², and zeros in a gap."""
    worth: Floats
    """(N,) what one point of a series counts for: 1 if its noise is white, less if it persists."""

    @classmethod
    def of(cls, values: Floats) -> "Observations":
        filled = np.nan_to_num(values)
        return cls(np.stack([~np.isnan(values), filled, filled**2], axis=1), np.ones(len(values)))

    def __len__(self) -> int:
        return len(self.powers)

    @property
    def seen(self) -> Floats:
        return self.powers[:, 0]

    def take(self, rows: Integers) -> "Observations":
        return Observations(self.powers[rows], self.worth[rows])

    def moments(self, membership: Floats) -> list[Moments]:
        """For each column of the (N, K) `membership`."""
        sums = (membership.T * self.worth) @ self.powers.reshape(len(self), -1)
        return [Moments(*group.reshape(3, -1)) for group in sums]

    def log_likelihood(self, curves: Sequence[Curve]) -> Floats:
        """(N, K), in expectation."""
        coefficients = np.stack([curve.log_density().ravel() for curve in curves])
        return self.worth[:, None] * (self.powers.reshape(len(self), -1) @ coefficients.T)

    def residuals(self) -> Floats:
        """(N, T) against the mean of these series, and zero in a gap."""
        count, total = self.powers[:, :2].sum(axis=0)
        return np.asarray(self.powers[:, 1] - self.seen * np.nan_to_num(divide(total, count)))

    def sides(self, rng: np.random.Generator) -> Integers:
        """0 or 1 for each series: its side along the direction in which they differ most."""
        residuals = self.residuals()
        scores = rng.normal(size=len(self))
        for _ in range(POWER_STEPS):
            scores = residuals @ (scores @ residuals)
            scores /= np.abs(scores).max() or 1
        return (scores > 0).astype(np.intp)

    def discounted(self, group: Integers) -> "Observations":
        """Set each series' worth from how long departures from a group's mean persist.

        A price that is above its group today was above it yesterday, so the two days are not two
        pieces of evidence. Counted as such, they would earn every series a group of its own.
        The worth is 1 over the design effect, 1 + 2 Σ ρ(lag) × pairs(lag) / points.
        """
        residuals = np.zeros_like(self.seen)
        for each in np.unique(group):
            rows = np.flatnonzero(group == each)
            own = self.take(rows).residuals()
            residuals[rows] = own / (np.sqrt((own**2).sum() / self.seen[rows].sum()) or 1)
        pairs = _lagged_products(self.seen).round()
        covariance = divide(_lagged_products(residuals).sum(axis=0), pairs.sum(axis=0))
        correlation = divide(covariance, covariance[0])
        # Beyond its first fall to zero, an estimated autocorrelation is noise.
        correlation = np.nan_to_num(correlation) * ~np.logical_or.accumulate(correlation <= 0)
        effect = 1 + 2 * (pairs[:, 1:] @ correlation[1:].clip(max=1)) / pairs[:, 0]
        return replace(self, worth=1 / effect)


def _lagged_products(rows: Floats) -> Floats:
    """Σ_t x(t) x(t + lag), for each row and each lag from 0."""
    length = rows.shape[1]
    size = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(rows, size)
    return np.asarray(fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[:, :length])
