"""One outcome regressed on each of K shocks in turn, with stock effects and shared controls.

By Frisch, Waugh and Lovell, each slope is Σx̃ỹ / Σx̃², where ~ is what the stock effects and the
controls leave. A shock is zero on most days, so x̃ is never formed: the sums are expanded into a
part over the days with news and a part that is a matrix product.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from market.arrays import Flags, Floats, Integers, divide, summing

COLLINEAR = 1e-9
"""A shock has no slope if the controls leave less than this share of its sum of squares."""


@dataclass(frozen=True)
class Shocks:
    """K shocks on a panel of T days by J stocks, zero outside the E cells listed."""

    day: Integers
    stock: Integers
    values: Floats
    """(E, K)."""
    by_day: sparse.csr_array
    by_stock: sparse.csr_array

    @classmethod
    def at(cls, day: Integers, stock: Integers, values: Floats, shape: tuple[int, ...]) -> "Shocks":
        return cls(day, stock, values, summing(day, shape[0]), summing(stock, shape[1]))


@dataclass(frozen=True)
class Slopes:
    """K slopes, and each day's part in them."""

    estimate: Floats
    """(K,), NaN for a shock that does not vary."""
    influence: Floats
    """(T, K) each day's Σx̃ε over the whole Σx̃²."""
    weight: Floats
    """(T, K) each day's share of Σx̃²."""


@dataclass(frozen=True)
class Regression:
    """The side of the regression that all shocks share. Panels are zero where not `used`."""

    used: Flags
    """(T, J)."""
    outcome: Floats
    """(T, J) ỹ."""
    controls: Floats
    """(C, T, J), orthonormal and free of stock means."""

    @classmethod
    def of(cls, outcome: Floats, controls: Floats) -> "Regression":
        """From a (T, J) outcome and (C, T, J) controls. A cell with a NaN in any is left out."""
        panels = np.concatenate([outcome[None], controls])
        used = ~np.isnan(panels).any(axis=0)
        panels[:, ~used] = 0
        panels -= panels.sum(axis=1, keepdims=True) / np.maximum(used.sum(axis=0), 1)
        panels *= used
        columns = panels.reshape(len(panels), -1)
        basis = linalg.orth(columns[1:].T).T if len(controls) else columns[1:]
        residual = columns[0] - (basis @ columns[0]) @ basis
        return cls(used, residual.reshape(used.shape), basis.reshape(-1, *used.shape))

    def fit(self, shocks: Shocks) -> Slopes:
        x, y, z = shocks.values, self.outcome, self.controls
        cells = shocks.day, shocks.stock
        stock_mean, loading = self._explain(shocks)
        products = _weighted(shocks.by_day, y[cells]) @ x - y @ stock_mean

        # x(x − 2m) in place, since an (E, K) array is the largest thing in memory.
        on_news = (-2 * stock_mean)[shocks.stock]
        on_news += x
        on_news *= x
        squares = _weighted(shocks.by_day, self.used[cells]) @ on_news + self.used @ stock_mean**2
        floor = COLLINEAR * np.einsum("ek,ek->k", x, x)
        for control, own_loading in zip(z, loading, strict=True):
            with_shock = _weighted(shocks.by_day, control[cells]) @ x - control @ stock_mean
            with_controls = np.vecdot(z, control).T @ loading
            squares += (with_controls - 2 * with_shock) * own_loading
            products -= np.outer(np.vecdot(control, y), own_loading)

        variation = squares.sum(axis=0)
        variation[variation <= floor] = np.nan
        estimate = divide(products.sum(axis=0), variation)
        weight = divide(squares, variation)
        return Slopes(estimate, divide(products, variation) - estimate * weight, weight)

    def purge(self, shocks: Shocks) -> Shocks:
        """Each shock less what the others explain of it. Its slope is that of the joint fit."""
        stock_mean, loading = self._explain(shocks)
        x = shocks.values[self.used[shocks.day, shocks.stock]]
        gram = x.T @ x - (stock_mean.T * self.used.sum(axis=0)) @ stock_mean - loading.T @ loading
        # The ridge sends shocks that copy one another to zero, where a pseudo-inverse would not.
        ridge = COLLINEAR * (np.trace(gram) / len(gram) or 1.0)
        inverse = np.linalg.inv(gram + ridge * np.eye(len(gram)))
        return replace(shocks, values=shocks.values @ (inverse / np.diag(inverse)))

    def _explain(self, shocks: Shocks) -> tuple[Floats, Floats]:
        """The shocks' stock means (J, K), and their loadings on the controls (C, K)."""
        cells = shocks.day, shocks.stock
        totals = _weighted(shocks.by_stock, self.used[cells]) @ shocks.values
        stock_mean = totals / np.maximum(self.used.sum(axis=0), 1)[:, None]
        return stock_mean, self.controls[:, *cells] @ shocks.values


def _weighted(sums: sparse.csr_array, weights: Floats | Flags) -> sparse.csr_array:
    """A summing matrix that weights each row first."""
    entries = weights[sums.indices].astype(np.float64), sums.indices, sums.indptr
    return sparse.csr_array(entries, shape=sums.shape)
