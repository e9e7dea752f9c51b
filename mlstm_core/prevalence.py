"""Which topics each industry's stocks have more of, with errors that can be trusted.

A stock's articles resemble one another, so the independent observation is the stock, not the
article. Each topic's mean share by stock is regressed on the stocks' industries.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from statsmodels.regression.linear_model import WLS

from mlstm_core.arrays import Floats, Integers

LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class StockShares:
    """Each stock's mean topic shares, and how far its articles pin them down. All are (J, K)."""

    mean: Floats
    sampling_variance: Floats
    """Of the mean, from the scatter of articles around it."""
    share_variance: Floats
    """Of the mean, from the uncertainty in each article's shares."""

    @classmethod
    def of(cls, doc_topic: Floats, doc_variance: Floats, tags: sparse.csr_array) -> "StockShares":
        """`tags` is (J, D), 1 where the article is on the stock. Every stock has an article."""
        count = tags.sum(axis=1)[:, None]
        mean = tags @ doc_topic / count
        scatter = (tags @ doc_topic**2 - count * mean**2).sum(axis=0) / max((count - 1).sum(), 1)
        return cls(mean, np.maximum(scatter, 0) / count, tags @ doc_variance / count**2)


@dataclass(frozen=True)
class IndustryEffects:
    """Each industry's share of each topic, less the average industry's. Arrays are (I, K).

    Errors and tests are NaN when no industry has two stocks, since nothing then tells an
    industry from its stock.
    """

    estimate: Floats
    std_error: Floats
    p_value: Floats
    adjusted_r2: Floats
    """(K,) how much of the variation between stocks the industries explain."""


def industry_effects(shares: StockShares, industry: Integers) -> IndustryEffects:
    """`industry` numbers each stock's, from 0 and without gaps."""
    n_industries, n_topics = int(industry.max()) + 1, shares.mean.shape[1]
    dummies = np.eye(n_industries)[industry]
    contrasts = np.eye(n_industries) - 1 / n_industries
    if len(industry) == n_industries:
        unknown = np.full((n_industries, n_topics), np.nan)
        return IndustryEffects(contrasts @ dummies.T @ shares.mean, unknown, unknown, unknown[0])

    estimate, std_error, p_value = np.empty((3, n_industries, n_topics))
    adjusted_r2 = np.empty(n_topics)
    for k in range(n_topics):
        mean, sampling = shares.mean[:, k], shares.sampling_variance[:, k]
        between = max(mean.var(ddof=1) - sampling.mean(), LEAST_VARIANCE)
        weights = 1 / (between + sampling)
        fit = WLS(mean, dummies, weights).fit()
        # Rubin's rule: add the variance that drawing every article's shares would give.
        influence = fit.normalized_cov_params @ (dummies.T * weights)
        drawn = influence * shares.share_variance[:, k] @ influence.T
        test = fit.t_test(contrasts, cov_p=fit.cov_params() + drawn)
        estimate[:, k], std_error[:, k], p_value[:, k] = test.effect, test.sd, test.pvalue
        adjusted_r2[k] = fit.rsquared_adj
    return IndustryEffects(estimate, std_error, p_value, adjusted_r2)
