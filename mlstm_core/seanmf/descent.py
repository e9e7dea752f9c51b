"""Block coordinate descent.

The documents A and the contexts S share their word factor W, so the model is one factorisation,
[A; √α S] ≈ [H; √α Wc] Wᵀ, and a block of either's rows takes the same step.
"""

from dataclasses import dataclass

import numpy as np

from mlstm_core.arrays import Floats
from mlstm_core.kernels.compile import kernel
from mlstm_core.kernels.lanes import WIDTH, load, multiply_add, spread, store
from mlstm_core.kernels.words import Rows, padded
from mlstm_core.parallel import serial_blas

ZERO = np.float32(0)


@dataclass(frozen=True)
class Words:
    factor: Floats
    """(V, K) W, padded."""
    gram: Floats
    """(K, K) WᵀW."""

    @classmethod
    def of(cls, factor: Floats) -> "Words":
        return cls(padded(factor), factor.T @ factor)

    def explained(self, cross: Floats, gram: Floats) -> float:
        """‖X‖² - ‖X - F Wᵀ‖², from XᵀF and FᵀF."""
        matched = (cross * self.factor[:, : len(gram)]).sum(dtype=np.float64)
        return float(2 * matched - (gram * self.gram).sum(dtype=np.float64))


def descend(factor: Floats, cross: Floats, gram: Floats) -> Floats:
    """One sweep towards the F ≥ 0 that minimises ‖X - F Gᵀ‖², given X G and GᵀG.

    Each entry in turn takes its best value. The rows of F do not depend on one another.
    """
    factor = np.array(factor, np.float32, order="C")
    _sweep(factor, padded(cross - factor @ gram), padded(gram))
    return factor


@kernel
def _sweep(factor: Floats, slope: Floats, gram: Floats) -> None:
    """Most entries are zero and stay so, and cost one comparison."""
    for row in range(factor.shape[0]):
        for k in range(factor.shape[1]):
            if (factor[row, k] > ZERO or slope[row, k] > ZERO) and gram[k, k] > ZERO:
                fall = min(factor[row, k], -slope[row, k] / gram[k, k])
                factor[row, k] -= fall
                for lane in range(k // WIDTH, slope.shape[1] // WIDTH):
                    at = lane * WIDTH
                    moved = multiply_add(spread(fall), load(gram, k, at), load(slope, row, at))
                    store(slope, row, at, moved)


def refined(rows: Rows, words: Words, factor: Floats | None, sweeps: int) -> Floats:
    """The rows' own factor after some sweeps, from zeros if there is none yet."""
    n_topics = len(words.gram)
    cross = rows.times(words.factor)[:, :n_topics]
    factor = np.zeros_like(cross) if factor is None else factor
    for _ in range(sweeps):
        factor = descend(factor, cross, words.gram)
    return factor


@serial_blas()
def learn(rows: Rows, words: Words, factor: Floats | None) -> tuple[Floats, tuple[Floats, Floats]]:
    """Step the block's factor F, and give XᵀF and FᵀF for the step of W."""
    factor = refined(rows, words, factor, 1)
    return factor, (rows.transposed_times(factor), factor.T @ factor)
