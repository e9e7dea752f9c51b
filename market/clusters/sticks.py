"""Truncated stick-breaking weights: v_k ~ Beta(1, α), and weight k is v_k times what is left."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from market.arrays import Floats

CONCENTRATIONS = np.geomspace(0.01, 10, 31)
"""The grid for α, whose prior is Gamma(1, 1)."""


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
        evidences = [
            (special.betaln(1 + counts, alpha + later) + np.log(alpha)).sum()
            + np.log(alpha)
            - alpha
            for alpha in CONCENTRATIONS
        ]
        best = np.argmax(evidences)
        return cls(1 + counts, CONCENTRATIONS[best] + later, evidences[best])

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
