"""The sums of products from which many regressions follow, and which add up over stocks.

There are H samples, one for each horizon, each with C variables on J stocks and T days, and K
shocks that they share. A tilde marks a value less its stock's mean. A shock is zero on most days,
so x̃ is never formed: each sum is a part over the days with news, less a matrix product.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from market.arrays import Additive, Flags, Floats, Integers
from market.projections.kernel import add_by_day, add_by_stock


@dataclass(frozen=True)
class Variables:
    used: Flags
    """(H, J, T)."""
    values: Floats
    """(H, C, J, T) ṽ, and zero where not used."""

    @classmethod
    def of(cls, values: Floats) -> Self:
        """A cell with a NaN in any variable is left out of its sample."""
        used = ~np.isnan(values.sum(axis=1, keepdims=True))
        values = np.where(used, values, 0.0)
        values -= values.sum(axis=3, keepdims=True) / used.sum(axis=3, keepdims=True).clip(1)
        values *= used
        return cls(used[:, 0], values)


@dataclass(frozen=True)
class Shocks:
    """K shocks x, which are `sign` times `size` in the E cells listed and zero elsewhere."""

    stock: Integers
    day: Integers
    sign: Floats
    size: Floats
    """(E, K)."""
    events: Flags
    """(E, K) the cells that count towards a shock's number of events."""


@dataclass(frozen=True)
class Sums(Additive):
    """Sums over stocks, for each day or for all."""

    among: Floats
    """(H, C, C, T) Σ ṽṽᵀ."""
    with_shock: Floats
    """(H, C, K, T) Σ ṽx̃."""
    squares: Floats
    """(H, K, T) Σ x̃²."""
    of_means: Floats
    """(H, K, K) Σ xxᵀ less Σ x̃x̃ᵀ."""
    raw_squares: Floats
    """(H, K) Σ x²."""
    n_events: Integers
    """(H, K)."""

    @classmethod
    def of(cls, variables: Variables, shocks: Shocks) -> Self:
        stock, day, sign, size = shocks.stock, shocks.day, shocks.sign, shocks.size
        v = variables.values
        n_samples, n_variables, n_stocks, n_days = v.shape
        used = np.ascontiguousarray(variables.used[:, stock, day])
        by_stock = np.zeros((n_samples, 3, n_stocks, size.shape[1]))
        add_by_stock(used, stock, sign, size, shocks.events, by_stock)
        mean = by_stock[:, 0] / variables.used.sum(axis=2, keepdims=True).clip(1)
        by_day = np.zeros((n_samples, n_days, n_variables + 1, size.shape[1]))
        add_by_day(used, v, stock, day, sign, size, mean, by_day)

        # With m the stock's mean, x̃ is −m on every day, and x more on a day with news.
        on_news = np.moveaxis(by_day, 1, -1)
        with_shock = -mean.mT[:, None] @ v
        with_shock += on_news[:, :-1]
        squares = (mean**2).mT @ variables.used.astype(np.float64)
        squares += on_news[:, -1]
        return cls(
            among=np.einsum("hcjt,hdjt->hcdt", v, v),
            with_shock=with_shock,
            squares=squares,
            of_means=mean.mT @ by_stock[:, 0],
            raw_squares=by_stock[:, 1].sum(axis=1),
            n_events=by_stock[:, 2].sum(axis=1).astype(np.intp),
        )
