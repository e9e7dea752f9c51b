"""Errors of the hierarchical estimates when days and stocks are not independent.

Given the variance components, each estimate is linear in the stocks' scores s_j = Σ x̃y / ν²_j.
With G_j a stock's information and T_j = (I + G_j Λ)⁻¹,

    μ̂ = V Σ T_j s_j        η̂_j = Λ T_j s_j + T_jᵀ μ̂

so their covariances follow from those of the scores.
"""

from dataclasses import dataclass

import numpy as np

from market.arrays import Floats
from market.sensitivities.hierarchy import SlopeFit
from market.sensitivities.stock_days import StockDays

BLOCK_DAYS = 10
"""Shocks common to stocks may last this long."""


@dataclass(frozen=True)
class Sandwich:
    between: Floats
    """(K, K) Λ."""
    bread: Floats
    """(K, K) V."""
    passing: Floats
    """(J, K, K) T."""
    passed_noise: Floats
    """(J, K, K) the covariance of the noise in T_j s_j."""
    modelled: Floats
    """(K, K) the covariance of Σ T_j s_j if stocks are independent, by the noise model."""
    within_stocks: Floats
    """The same, as the residuals show it."""
    across_stocks: Floats
    """What the residuals of different stocks on nearby days add to it."""
    left_open: Floats
    """(K, K) the part of V that is μ's prior. Without it a topic with no news has no error."""

    @classmethod
    def of(
        cls,
        data: StockDays,
        fit: SlopeFit,
        *,
        information: Floats,
        score_noise: Floats,
        weight: Floats,
    ) -> "Sandwich":
        """From each stock's G, the covariance of its score's noise, and the weight of its days."""
        between, bread = fit.between, fit.pooled_covariance
        passing = np.linalg.inv(np.eye(len(between)) + information @ between)
        passed_noise = passing @ score_noise @ passing.mT
        passed = passing @ information
        within, across = _observed(data, data.residuals(fit.pooled_mean) * weight, passing)
        return cls(
            between=between,
            bread=bread,
            passing=passing,
            passed_noise=passed_noise,
            modelled=passed_noise.sum(axis=0) + (passed @ between @ passed.mT).sum(axis=0),
            within_stocks=within,
            across_stocks=across,
            left_open=bread - bread @ passed.sum(axis=0) @ bread,
        )

    def variances(self, weights: Floats) -> Floats:
        """(1 + J, K) the error variance of each row of `weights` times μ̂, then times each η̂."""
        widening = np.sqrt(self._pooled(np.eye(len(self.bread))) / np.diag(self.bread))
        around_pool = self.between + self.bread * np.outer(widening, widening)
        from_pool = _diagonal(weights @ self.passing.mT, around_pool)
        from_noise = _diagonal(weights @ self.between, self.passed_noise)
        return np.vstack([self._pooled(weights), from_pool + from_noise])

    def _pooled(self, weights: Floats) -> Floats:
        """Residuals of few stocks tell little, so they may only raise the modelled variance."""
        modelled, within, across = (
            _diagonal(weights @ self.bread, meat)
            for meat in (self.modelled, self.within_stocks, self.across_stocks)
        )
        sampling = np.maximum(modelled, within) + np.maximum(across, 0)
        return np.asarray(sampling + _diagonal(weights, self.left_open))


def _observed(data: StockDays, residuals: Floats, passing: Floats) -> tuple[Floats, Floats]:
    """The two parts of a covariance clustered both by stock and by block of days."""
    block_totals = np.add.reduceat(residuals, np.arange(0, len(residuals), BLOCK_DAYS), axis=0)
    n_topics = data.news.n_topics
    of_stock = np.zeros(data.x_mean.shape)
    of_block = np.zeros((len(block_totals), n_topics))
    counted_twice = np.zeros((n_topics, n_topics))
    for stock, rows in enumerate(data.news.rows_by_stock()):
        day = data.day[rows]
        scores = -np.outer(block_totals[:, stock], data.x_mean[stock])
        np.add.at(scores, day // BLOCK_DAYS, data.news.shares[rows] * residuals[day, stock, None])
        scores = scores @ passing[stock].T
        of_stock[stock] = scores.sum(axis=0)
        of_block += scores
        counted_twice += scores.T @ scores
    return of_stock.T @ of_stock, of_block.T @ of_block - counted_twice


def _diagonal(weights: Floats, covariance: Floats) -> Floats:
    """The diagonal of W C Wᵀ, for one matrix or a stack."""
    return np.asarray(np.vecdot(weights @ covariance, weights))
