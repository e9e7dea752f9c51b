"""The hierarchical regression that is handed in, such as `mlstm_core.hierarchy`, and its prior."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from market.arrays import Floats


class Variances(Protocol):
    @property
    def between(self) -> Floats:
        """(K, K) Λ, the covariance of the stocks' slopes."""

    @property
    def noise(self) -> Floats:
        """(J,) ν²."""


class HierarchyFit(Protocol):
    @property
    def mean(self) -> Floats:
        """(J, K) each stock's slopes."""

    @property
    def pooled_mean(self) -> Floats:
        """(K,) μ."""

    @property
    def pooled_covariance(self) -> Floats: ...

    @property
    def variances(self) -> Variances: ...


Hierarchy = Callable[[Floats, Floats, Floats, Floats], HierarchyFit]
"""Fits the hierarchical regression from each stock's Σxxᵀ, Σxy, Σy² and degrees of freedom."""


@dataclass(frozen=True)
class Sums:
    """What a `Hierarchy` is called with."""

    gram: Floats
    cross: Floats
    square: Floats
    freedom: Floats

    def times(self, credit: Floats) -> "Sums":
        """With each stock's days counting for `credit` days each."""
        return Sums(
            self.gram * credit[:, None, None],
            self.cross * credit[:, None],
            self.square * credit,
            self.freedom * credit,
        )


@dataclass(frozen=True)
class SlopeFit:
    """A hierarchy's fit, in the terms of `HierarchyFit` and `Variances`."""

    mean: Floats
    pooled_mean: Floats
    pooled_covariance: Floats
    between: Floats
    noise: Floats


def fit_slopes(hierarchy: Hierarchy, sums: Sums, shared: float) -> SlopeFit:
    """Fit under a prior in which some stocks respond more to news of every kind.

    The hierarchy pulls Λ towards τ²I, which would put that difference down to the commonest topic
    and bias its contrast. In a basis stretched along (1, …, 1) it pulls towards τ²(I + shared 11ᵀ).
    """
    n_topics = sums.cross.shape[1]
    basis = np.eye(n_topics) + (np.sqrt(1 + n_topics * shared) - 1) / n_topics
    fit = hierarchy(basis @ sums.gram @ basis, sums.cross @ basis, sums.square, sums.freedom)
    return SlopeFit(
        mean=fit.mean @ basis,
        pooled_mean=fit.pooled_mean @ basis,
        pooled_covariance=basis @ fit.pooled_covariance @ basis,
        between=basis @ fit.variances.between @ basis,
        noise=fit.variances.noise,
    )


def shared_variance_ratio(fit: SlopeFit, sums: Sums) -> float:
    """ω² / τ² in Λ = τ²I + ω²11ᵀ, by one step of Fisher scoring from `fit`.

    τ² is taken one standard error high, since too large a ratio makes intervals too narrow.
    """
    identity = np.eye(len(fit.between))
    information = sums.gram / fit.noise[:, None, None]
    weight = np.linalg.solve(identity + information @ fit.between, information)
    score = np.linalg.solve(fit.between, (fit.mean - fit.pooled_mean).T)
    # In expectation this is the sum of WΛW over stocks, at the true Λ.
    scatter = score @ score.T + (weight @ fit.between @ weight - weight).sum(axis=0)
    along_ones = weight.sum(axis=2)
    mixed = np.sum(along_ones**2)
    fisher = [[np.sum(weight**2), mixed], [mixed, np.sum(along_ones.sum(axis=1) ** 2)]]
    inverse = np.linalg.pinv(np.array(fisher))
    own, shared = np.maximum(inverse @ [np.trace(scatter), scatter.sum()], 0)
    return float(shared / (own + np.sqrt(2 * inverse[0, 0]))) if shared else 0.0
