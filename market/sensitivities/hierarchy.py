"""What this package needs of a hierarchical regression, such as `mlstm_core.hierarchy`'s."""

from collections.abc import Callable
from typing import Protocol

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
