"""Truncated stick-breaking weights: v_k ~ Beta(1, α), and weight k is v_k times what is left."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from market.arrays import Floats

CONCENTRATIONS = (0.01, 50.0)
"""The range of α, whose prior is Gamma(1, 1)."""
LOG_TOLERANCE = 0.02


@dataclass(frozen=True)
class Sticks:
    """The posterior v_k ~ Beta(taken, left). The last axis runs over groups."""

    taken: Floats
    left: Floats
    evidence: float
    """The log probability of the assignments, and of log α."""

    @classmethod
    def given(cls, counts: Floats) -> "Sticks":
        """From each group's expected count, at the most probable α. Each row has its own stick."""
        later = np.flip(np.flip(counts, -1).cumsum(-1), -1) - counts

        def surprise(log_alpha: float) -> float:
            alpha = np.exp(log_alpha)
            breaks = special.betaln(1 + counts, alpha + later) + log_alpha
            return float(alpha - log_alpha - breaks.sum())

        best = optimize.minimize_scalar(
            surprise, bounds=np.log(CONCENTRATIONS), options={"xatol": LOG_TOLERANCE}
        )
        return cls(1 + counts, np.exp(best.x) + later, -best.fun)

    def log_weights(self) -> Floats:
        """The expectation of each weight's logarithm."""
        whole = special.digamma(self.taken + self.left)
        passed = special.digamma(self.left) - whole
        return np.asarray(special.digamma(self.taken) - whole + passed.cumsum(-1) - passed)

    def weights(self) -> Floats:
        """The expectation of each weight, as a share of those of the groups in use."""
        passed = self.left / (self.taken + self.left)
        weights = (1 - passed) * passed.cumprod(-1) / passed
        return np.asarray(weights / weights.sum(-1, keepdims=True))
