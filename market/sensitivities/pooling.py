"""The hierarchical fit of the stock-day regression, with errors that allow for its real noise.

The hierarchy takes days to be independent. So each stock's evidence is first discounted by how much
more its Σ x̃ε really varies, and the errors are then worked out afresh: given the variance
components every estimate is linear in y, and has a sandwich covariance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from market.arrays import Floats
from market.sensitivities.noise import cross_covariance
from market.sensitivities.stock_days import StockDays
from market.significance import Estimates

BLOCK_DAYS = 10
"""Shocks common to stocks may last this long."""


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
class PooledSlopes:
    """(1 + J, K) estimates: the pool in row 0, then each stock."""

    level: Estimates
    contrast: Estimates
    """Against the average article, whose topic shares are those of the whole corpus."""


def pool_slopes(data: StockDays, hierarchy: Hierarchy) -> PooledSlopes:
    gram, cross = data.gram(), data.cross()
    first_guess = np.linalg.lstsq(gram.sum(axis=0), cross.sum(axis=0), rcond=None)[0]
    noise = cross_covariance(data, data.residuals(first_guess))
    credit = _credit(gram, noise)
    gram *= credit[:, None, None]
    fit = hierarchy(
        gram,
        cross * credit[:, None],
        (data.y**2).sum(axis=0) * credit,
        np.maximum(data.count - 1, 0) * credit,
    )

    # In units of precision from here: G for the information, M for the covariance of the score.
    between, variance = fit.variances.between, fit.variances.noise
    information, score_noise = gram, noise
    information /= variance[:, None, None]
    score_noise *= (credit**2 / variance)[:, None, None]
    # (I + GΛ)⁻¹ passes a stock's score on to μ, and its transpose passes μ on to the stock.
    passing = np.linalg.inv(np.eye(len(between)) + information @ between)
    score_noise = passing @ score_noise @ passing.mT
    to_pool = passing @ information
    modelled = score_noise.sum(axis=0) + (to_pool @ between @ to_pool.mT).sum(axis=0)
    bread = fit.pooled_covariance
    # What the data leave open of μ stays in its error, or a topic without news would have none.
    prior = bread - bread @ to_pool.sum(axis=0) @ bread
    by_stock, across_stocks = _observed(data, fit.pooled_mean, passing, credit / variance)

    def pooled_variance(weights: Floats) -> Floats:
        own, seen, common = (
            _variances(weights @ bread, meat) for meat in (modelled, by_stock, across_stocks)
        )
        return np.maximum(own, seen) + np.maximum(common, 0) + _variances(weights, prior)

    def estimates(weights: Floats) -> Estimates:
        pooled = pooled_variance(weights)
        widened = np.sqrt(pooled_variance(np.eye(len(bread))) / np.diag(bread))
        of_mean = bread * np.outer(widened, widened)
        from_pool = _variances(weights @ passing.mT, between + of_mean)
        from_noise = _variances(weights @ between, score_noise)
        return Estimates(
            value=np.vstack([fit.pooled_mean, fit.mean]) @ weights.T,
            scale=np.sqrt(np.vstack([pooled, from_pool + from_noise])),
            freedom=np.inf,
        )

    identity = np.eye(len(bread))
    average_article = data.news.shares.sum(axis=0) / data.news.shares.sum()
    return PooledSlopes(estimates(identity), estimates(identity - average_article))


def _credit(gram: Floats, noise: Floats) -> Floats:
    """(J,) what a day is worth, in independent days of average variance."""
    assumed, real = np.einsum("jkk->j", gram), np.einsum("jkk->j", noise)
    return np.divide(assumed, real, out=np.ones_like(real), where=(real > 0) & (assumed > 0))


def _observed(
    data: StockDays, mean: Floats, passing: Floats, weight: Floats
) -> tuple[Floats, Floats]:
    """The covariance of μ's score as seen: within stocks, and between stocks on the same days."""
    residuals = data.residuals(mean) * weight
    starts = np.arange(0, len(residuals), BLOCK_DAYS)
    block_totals = np.add.reduceat(residuals, starts, axis=0)
    n_stocks, n_topics = data.x_mean.shape
    of_block = np.zeros((len(starts), n_topics))
    of_stock = np.zeros((n_stocks, n_topics))
    own_blocks = np.zeros((n_topics, n_topics))
    for stock, rows in enumerate(data.news.rows_by_stock()):
        day = data.day[rows]
        scores = -np.outer(block_totals[:, stock], data.x_mean[stock])
        np.add.at(scores, day // BLOCK_DAYS, data.news.shares[rows] * residuals[day, stock, None])
        scores = scores @ passing[stock].T
        of_block += scores
        of_stock[stock] = scores.sum(axis=0)
        own_blocks += scores.T @ scores
    return of_stock.T @ of_stock, of_block.T @ of_block - own_blocks


def _variances(weights: Floats, covariance: Floats) -> Floats:
    """The diagonal of W C Wᵀ, for one matrix or a stack."""
    return np.asarray(np.vecdot(weights @ covariance, weights))
