"""Which topics each industry's stocks have more of, with errors that can be trusted.

A stock's articles resemble one another, so the independent observation is the stock, not the
article. Each topic's mean share by stock is regressed on the stocks' industries.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.multitest import fdrcorrection

from mlstm_core.arrays import Floats, Integers

LEAST_VARIANCE = 1e-12
SHUFFLES = 200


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

    def weights(self) -> Floats:
        """The precision of each mean. It owes nothing to the industries."""
        between = self.mean.var(axis=0, ddof=1) - self.sampling_variance.mean(axis=0)
        variance: Floats = np.maximum(between, LEAST_VARIANCE) + self.sampling_variance
        return 1 / variance


@dataclass(frozen=True)
class IndustryEffects:
    """Each industry's share of each topic, less the average industry's. Arrays are (I, K).

    Errors and tests are NaN when no industry has two stocks, since nothing then tells an
    industry from its stock.
    """

    estimate: Floats
    std_error: Floats
    p_value: Floats
    """The t-test's, or the rate of such a t-value under shuffled industries if that is higher."""
    q_value: Floats
    adjusted_r2: Floats
    """(K,) how much of the variation between stocks the industries explain."""


def industry_effects(shares: StockShares, industry: Integers) -> IndustryEffects:
    """`industry` numbers each stock's, from 0 and without gaps."""
    n_industries, n_topics = int(industry.max()) + 1, shares.mean.shape[1]
    dummies = np.eye(n_industries)[industry]
    contrasts = np.eye(n_industries) - 1 / n_industries
    if len(industry) == n_industries:
        unknown = np.full((n_industries, n_topics), np.nan)
        estimate = contrasts @ dummies.T @ shares.mean
        return IndustryEffects(estimate, unknown, unknown, unknown, unknown[0])

    estimate, std_error, p_value = np.empty((3, n_industries, n_topics))
    adjusted_r2 = np.empty(n_topics)
    for k, weights in enumerate(shares.weights().T):
        fit = WLS(shares.mean[:, k], dummies, weights).fit()
        # Rubin's rule: add the variance that drawing every article's shares would give.
        influence = fit.normalized_cov_params @ (dummies.T * weights)
        drawn = influence * shares.share_variance[:, k] @ influence.T
        test = fit.t_test(contrasts, cov_p=fit.cov_params() + drawn)
        estimate[:, k], std_error[:, k], p_value[:, k] = test.effect, test.sd, test.pvalue
        adjusted_r2[k] = fit.rsquared_adj
    p_value = np.maximum(p_value, _chance(estimate / std_error, shares, industry))
    q_value = fdrcorrection(p_value.ravel())[1].reshape(p_value.shape)
    return IndustryEffects(estimate, std_error, p_value, q_value, adjusted_r2)


def _chance(t_value: Floats, shares: StockShares, industry: Integers) -> Floats:
    """Shares are skewed, so extreme t-values are commoner than Student's distribution says."""
    rng = np.random.default_rng(0)
    labellings = (rng.permutation(industry) for _ in range(SHUFFLES))
    by_chance = np.sort(np.abs(list(t_values(shares, labellings))), axis=None)
    as_large = len(by_chance) - np.searchsorted(by_chance, np.abs(t_value))
    return (as_large + 1) / (len(by_chance) + 1)


def t_values(shares: StockShares, labellings: Iterable[Integers]) -> Iterator[Floats]:
    """The regression's (I, K) t-values for each labelling, for all topics at once."""
    weights = shares.weights()
    terms = np.hstack([weights, weights * shares.mean, weights**2 * shares.share_variance])
    total_square = (weights * shares.mean**2).sum(axis=0)
    for industry in labellings:
        members = sparse.csr_array((np.ones(len(industry)), (industry, np.arange(len(industry)))))
        weight, weighted, drawn = np.hsplit(members @ terms, 3)
        mean, n = weighted / weight, len(weight)
        scale = (total_square - (weighted * mean).sum(axis=0)) / (len(industry) - n)
        variance = np.maximum(scale, 0) / weight + drawn / weight**2
        yield (mean - mean.mean(axis=0)) / np.sqrt(
            variance * (1 - 2 / n) + variance.mean(axis=0) / n
        )
