"""The hierarchical fit of the stock-day regression, with errors that allow for its real noise.

The hierarchy takes days to be independent. So each stock's evidence is first discounted by how much
more its Σ x̃ε really varies, and the errors are then worked out afresh.
"""

from dataclasses import dataclass

import numpy as np

from market.arrays import Floats
from market.sensitivities.hierarchy import Hierarchy, Sums, fit_slopes, shared_variance_ratio
from market.sensitivities.noise import cross_covariance
from market.sensitivities.sandwich import Sandwich
from market.sensitivities.stock_days import StockDays
from market.significance import Estimates


@dataclass(frozen=True)
class PooledSlopes:
    """(1 + J, K) estimates: the pool in row 0, then each stock."""

    level: Estimates
    contrast: Estimates
    """Against the average article, whose topic shares are those of the whole corpus."""


def pool_slopes(data: StockDays, hierarchy: Hierarchy) -> PooledSlopes:
    gram, cross = data.gram(), data.cross()
    sums = Sums(gram, cross, (data.y**2).sum(axis=0), np.maximum(data.count - 1.0, 0))
    guess, shared = _first_pass(data, sums, hierarchy)
    noise = cross_covariance(data, data.residuals(guess))
    credit = _credit(gram, noise)
    fit = fit_slopes(hierarchy, sums.times(credit), shared)

    weight = credit / fit.noise
    gram *= weight[:, None, None]
    noise *= (credit * weight)[:, None, None]
    sandwich = Sandwich.of(data, fit, information=gram, score_noise=noise, weight=weight)
    slopes = np.vstack([fit.pooled_mean, fit.mean])

    def combine(weights: Floats) -> Estimates:
        return Estimates(slopes @ weights.T, np.sqrt(sandwich.variances(weights)), freedom=np.inf)

    each_topic = np.eye(data.news.n_topics)
    average_article = data.news.shares.sum(axis=0) / data.news.shares.sum()
    return PooledSlopes(combine(each_topic), combine(each_topic - average_article))


def _first_pass(data: StockDays, sums: Sums, hierarchy: Hierarchy) -> tuple[Floats, float]:
    """Rough slopes for each stock, and the shape of their prior.

    Its noise comes from slopes that all stocks share, so it takes some real differences for noise.
    """
    common = np.linalg.lstsq(sums.gram.sum(axis=0), sums.cross.sum(axis=0), rcond=None)[0]
    sums = sums.times(_credit(sums.gram, cross_covariance(data, data.residuals(common))))
    fit = fit_slopes(hierarchy, sums, shared=0.0)
    return fit.mean, shared_variance_ratio(fit, sums)


def _credit(gram: Floats, noise: Floats) -> Floats:
    """(J,) what a day is worth, in independent days of average variance."""
    assumed, real = np.einsum("jkk->j", gram), np.einsum("jkk->j", noise)
    known = (real > 0) & (assumed > 0)
    return np.where(known, assumed / np.where(known, real, 1.0), 1.0)
