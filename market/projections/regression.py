"""An outcome regressed on each of K shocks in turn, with stock effects and shared controls.

By Frisch, Waugh and Lovell, each slope is Σxy / Σx², once x and y are cleared of the stock effects
and the controls. Arrays have a leading axis for the H samples of `sums`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from market.arrays import Floats, Integers, divide
from market.projections.sums import Sums

COLLINEAR = 1e-9
"""A shock has no slope if the controls leave less than this share of its sum of squares."""


@dataclass(frozen=True)
class Equation:
    """What is regressed on what, in terms of the C variables."""

    outcome: tuple[float, ...]
    """Each variable's weight in the outcome."""
    controls: slice


@dataclass(frozen=True)
class Slopes:
    """The slopes, and each day's part in them."""

    estimate: Floats
    """(H, K), NaN for a shock that does not vary."""
    influence: Floats
    """(H, K, T) each day's Σxε over the whole Σx²."""
    weight: Floats
    """(H, K, T) each day's share of Σx²."""
    n_events: Integers


@dataclass(frozen=True)
class Regression:
    sums: Sums
    controls: slice
    inverse: Floats
    """(H, Z, Z) of the controls' sums of products."""
    residual: Floats
    """(H, C) each variable's weight in what the controls leave of the outcome."""

    @classmethod
    def of(cls, sums: Sums, equation: Equation) -> Self:
        controls, among = equation.controls, sums.among.sum(axis=3)
        inverse = np.linalg.pinv(among[:, controls, controls], rtol=COLLINEAR, hermitian=True)
        residual = np.tile(np.array(equation.outcome, np.float64), (len(among), 1))
        residual[:, controls] -= np.matvec(inverse, np.matvec(among[:, controls], residual))
        return cls(sums, controls, inverse, residual)

    def slopes(self) -> Slopes:
        sums, controls = self.sums, self.controls
        with_controls = sums.with_shock[:, controls]
        loading = self.inverse @ with_controls.sum(axis=3)
        products, squares = self.with_outcome(sums.with_shock), sums.squares
        if loading.size:
            products -= loading.mT @ self.with_outcome(sums.among[:, :, controls])
            explained = loading.mT[:, None] @ sums.among[:, controls, controls]
            explained -= 2 * with_controls
            squares = squares + np.einsum("hzk,hzkt->hkt", loading, explained)

        variation = squares.sum(axis=2, keepdims=True)
        variation[variation <= COLLINEAR * sums.raw_squares[:, :, None]] = np.nan
        influence, weight = divide(products, variation), divide(squares, variation)
        estimate = influence.sum(axis=2)
        influence -= estimate[:, :, None] * weight
        return Slopes(estimate, influence, weight, sums.n_events)

    def with_outcome(self, with_variables: Floats) -> Floats:
        """From (H, C, …) products with each variable, those with the cleared outcome."""
        return np.asarray(np.einsum("hc,hc...->h...", self.residual, with_variables))

    def purging(self, gram: Floats) -> Floats:
        """(K, K) weights that take out of each shock what the others explain of it.

        The slope on a purged shock is that of the joint fit. `gram` is a single sample's Σ xxᵀ.
        """
        [with_controls], [inverse] = self.sums.with_shock[:, self.controls].sum(3), self.inverse
        gram = gram - self.sums.of_means[0] - with_controls.T @ inverse @ with_controls
        # The ridge sends shocks that copy one another to zero, where a pseudo-inverse would not.
        ridge = COLLINEAR * (np.trace(gram) / len(gram) or 1.0)
        precision = np.linalg.inv(gram + ridge * np.eye(len(gram)))
        return np.asarray(precision / np.diag(precision))
