"""Errors of the hierarchical estimates when days and stocks are not independent.

Given the variance components, each estimate is linear in the stocks' scores s_j = Σ x̃y / ν²_j.
With G_j a stock's information and T_j = (I + G_j Λ)⁻¹,

    μ̂ = V Σ T_j s_j        η̂_j = Λ T_j s_j + T_jᵀ μ̂

so their covariances follow from those of the scores.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from market.arrays import Additive, Floats
from market.sensitivities.blocks import map_blocks
from market.sensitivities.hierarchy import SlopeFit
from market.sensitivities.stock_days import StockDays

PERIOD_DAYS = 10
"""Shocks common to stocks may last this long."""


def error_variances(
    data: StockDays, fit: SlopeFit, noise: Floats, credit: Floats, combinations: Floats
) -> Floats:
    """(1 + J, N) for the (N, K) `combinations` of μ̂, then of each η̂.

    `noise` is the covariance of each stock's Σ x̃ε over ν², and `credit` the worth of its days.
    """
    between, bread, weight = fit.between, fit.pooled_covariance, credit / fit.noise
    residuals = data.residuals(fit.pooled_mean) * weight
    passing = np.empty_like(noise)
    variances = np.empty((len(noise), len(combinations)))

    def own_noise(stocks: slice) -> _Meat:
        information = data.gram[stocks] * weight[stocks, None, None]
        passing[stocks] = t = np.linalg.inv(np.eye(len(between)) + information @ between)
        passed_noise = t @ noise[stocks] @ t.mT * (credit * weight)[stocks, None, None]
        variances[stocks] = _diagonal(combinations @ between, passed_noise)
        scores = _scores_by_period(data, residuals, stocks) @ t.mT
        return _Meat.of(t @ information, passed_noise, between, scores)

    meat = _Meat.total(map_blocks(own_noise, *fit.mean.shape))
    widening = np.sqrt(meat.pooled_variances(bread, np.eye(len(bread))) / np.diag(bread))
    around_pool = between + bread * np.outer(widening, widening)

    def add_pool(stocks: slice) -> None:
        variances[stocks] += _diagonal(combinations @ passing[stocks].mT, around_pool)

    map_blocks(add_pool, *fit.mean.shape)
    return np.vstack([meat.pooled_variances(bread, combinations), variances])


@dataclass(frozen=True)
class _Meat(Additive):
    """Sums over stocks that give the covariance of Σ T_j s_j."""

    information: Floats
    """(K, K) Σ T G."""
    modelled: Floats
    """(K, K) the covariance if stocks are independent, by the noise model."""
    within_stocks: Floats
    """The same, as the residuals show it."""
    by_period: Floats
    """(B, K) the scores of each period."""
    counted_twice: Floats
    """(K, K) what the squares of `by_period` share with `within_stocks`."""

    @classmethod
    def of(cls, passed: Floats, passed_noise: Floats, between: Floats, scores: Floats) -> Self:
        """From each stock's T G, the covariance of the noise in its T s, and (J, B, K) scores."""
        by_stock, each = scores.sum(axis=1), scores.reshape(-1, len(between))
        return cls(
            information=passed.sum(axis=0),
            modelled=(passed_noise + passed @ between @ passed.mT).sum(axis=0),
            within_stocks=by_stock.T @ by_stock,
            by_period=scores.sum(axis=0),
            counted_twice=each.T @ each,
        )

    def pooled_variances(self, bread: Floats, combinations: Floats) -> Floats:
        """Clustered by stock and by period. Few stocks tell little, so that may only raise them."""
        across_stocks = self.by_period.T @ self.by_period - self.counted_twice
        modelled, within, across = (
            _diagonal(combinations @ bread, meat)
            for meat in (self.modelled, self.within_stocks, across_stocks)
        )
        # The part of V that is μ's prior. Without it a topic with no news has no error.
        left_open = _diagonal(combinations, bread - bread @ self.information @ bread)
        return np.asarray(np.maximum(modelled, within) + np.maximum(across, 0) + left_open)


def _scores_by_period(data: StockDays, residuals: Floats, stocks: slice) -> Floats:
    """(J, B, K) Σ x̃ε of some stocks, in each of B periods."""
    totals = np.add.reduceat(residuals[:, stocks], np.arange(0, len(residuals), PERIOD_DAYS)).T
    cells = data.cells_of(stocks)
    stock, day = data.stock[cells], data.day[cells]
    group = (stock - stocks.start) * totals.shape[1] + day // PERIOD_DAYS
    on_news = data.sum_by(group, totals.size, residuals[day, stock], cells)
    return on_news.reshape(*totals.shape, -1) - totals[:, :, None] * data.x_mean[stocks, None]


def _diagonal(weights: Floats, covariance: Floats) -> Floats:
    """The diagonal of W C Wᵀ, for one matrix or a stack."""
    return np.asarray(np.vecdot(weights @ covariance, weights))
