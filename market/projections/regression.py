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
        x, stock_mean, loading = self._explain(shocks)
        cells = shocks.day, shocks.stock
        y, z = self.outcome, self.controls
        fitted = stock_mean[shocks.stock] + z[:, *cells].T @ loading

        products = shocks.by_day @ (x * y[cells][:, None]) - y @ stock_mean
        squares = shocks.by_day @ (x * (x - 2 * fitted)) + self.used @ stock_mean**2
        if len(z):
            by_day = z.transpose(1, 0, 2)
            products -= np.matvec(by_day, y) @ loading
            crossed = 2 * by_day @ stock_mean + (by_day @ by_day.mT) @ loading
            squares += np.einsum("tck,ck->tk", crossed, loading)

        variation = squares.sum(axis=0)
        variation[variation <= COLLINEAR * np.einsum("ek,ek->k", x, x)] = np.nan
        estimate = divide(products.sum(axis=0), variation)
        weight = divide(squares, variation)
        return Slopes(estimate, divide(products, variation) - estimate * weight, weight)

    def purge(self, shocks: Shocks) -> Shocks:
        """Each shock less what the others explain of it. Its slope is that of the joint fit."""
        x, stock_mean, loading = self._explain(shocks)
        gram = x.T @ x - (stock_mean.T * self.used.sum(axis=0)) @ stock_mean - loading.T @ loading
        # The ridge sends shocks that copy one another to zero, where a pseudo-inverse would not.
        ridge = COLLINEAR * (np.trace(gram) / len(gram) or 1.0)
        inverse = np.linalg.inv(gram + ridge * np.eye(len(gram)))
        return replace(shocks, values=x @ (inverse / np.diag(inverse)))

    def _explain(self, shocks: Shocks) -> tuple[Floats, Floats, Floats]:
        """The shocks' used values (E, K), stock means (J, K) and loadings on controls (C, K)."""
        x = shocks.values * self.used[shocks.day, shocks.stock][:, None]
        stock_mean = shocks.by_stock @ x / np.maximum(self.used.sum(axis=0), 1)[:, None]
        return x, stock_mean, self.controls[:, shocks.day, shocks.stock] @ x
