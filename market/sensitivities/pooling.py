"""The hierarchical fit of the stock-day regression, with errors that allow for its real noise.

The hierarchy takes days to be independent. So each stock's evidence is first discounted by how much
more its Σ x̃ε really varies, and the errors are then worked out afresh.
"""

import numpy as np

from market.arrays import Floats
from market.sensitivities.hierarchy import Hierarchy, Sums, fit_slopes, shared_variance_ratio
from market.sensitivities.noise import NoisePattern
from market.sensitivities.sandwich import error_variances
from market.sensitivities.stock_days import StockDays
from market.significance import Estimates

FIRST_PASS_STOCKS = 1000
"""Enough to learn what all stocks share, which is some K numbers."""


def pool_slopes(data: StockDays, hierarchy: Hierarchy) -> list[Estimates]:
    """The slopes, and their contrasts with the average article. Row 0 of 1 + J is the pool's."""
    pattern, shared = _first_pass(data.sample(FIRST_PASS_STOCKS), hierarchy)
    noise = pattern.cross_covariance(data)
    sums = _discounted(data, noise)
    fit = fit_slopes(hierarchy, sums, shared)

    each_topic, totals = np.eye(len(fit.between)), data.count @ data.x_mean
    combinations = np.vstack([each_topic, each_topic - totals / totals.sum()])
    values = np.vstack([fit.pooled_mean, fit.mean]) @ combinations.T
    errors = np.sqrt(error_variances(data, fit, noise, sums.credit, combinations))
    halves = zip(np.hsplit(values, 2), np.hsplit(errors, 2), strict=True)
    return [Estimates(value, error, freedom=np.inf) for value, error in halves]


def _first_pass(data: StockDays, hierarchy: Hierarchy) -> tuple[NoisePattern, float]:
    """The noise's pattern and the prior's shape, from rough slopes for each stock.

    Those are weighed by the residuals of common slopes, which hold some real differences too.
    """
    common = np.linalg.lstsq(data.gram.sum(axis=0), data.cross(data.y).sum(axis=0), rcond=None)[0]
    sums = _discounted(data, NoisePattern.of(data, data.residuals(common)).cross_covariance(data))
    fit = fit_slopes(hierarchy, sums, shared=0.0)
    return NoisePattern.of(data, data.residuals(fit.mean)), shared_variance_ratio(fit, sums)


def _discounted(data: StockDays, noise: Floats) -> Sums:
    """With a day's worth in independent days of average variance."""
    assumed, real = np.einsum("jkk->j", data.gram), np.einsum("jkk->j", noise)
    known = (real > 0) & (assumed > 0)
    return Sums(
        gram=data.gram,
        cross=data.cross(data.y),
        square=(data.y**2).sum(axis=0),
        freedom=np.maximum(data.count - 1.0, 0),
        credit=np.where(known, assumed / np.where(known, real, 1.0), 1.0),
    )
