"""Which topics each industry's stocks have more of, with errors that can be trusted.

A stock's articles resemble one another, so the independent observation is the stock, not the
article. Each topic's mean share by stock is regressed on the stocks' industries.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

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
    def of(cls, blocks: Iterable[tuple[Floats, Floats]], tags: sparse.csr_array) -> "StockShares":
        """From the articles' shares and their variances, in consecutive blocks.

        `tags` is (D, J), 1 where the article is on the stock. Every stock has an article.
        """
        count, first = tags.sum(axis=0)[:, None], 0
        total = square = variance = np.zeros(1)
        for doc_topic, doc_variance in blocks:
            own = tags[first : first + len(doc_topic)]
            total, variance = total + own.T @ doc_topic, variance + own.T @ doc_variance
            square = square + own.sum(axis=1) @ doc_topic**2
            first += len(doc_topic)
        scatter = (square - (total**2 / count).sum(axis=0)) / max((count - 1).sum(), 1)
        return cls(total / count, np.maximum(scatter, 0) / count, variance / count**2)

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
    adjusted_r2: Floats
    """(K,) how much of the variation between stocks the industries explain."""


def industry_effects(shares: StockShares, industry: Integers) -> IndustryEffects:
    """`industry` numbers each stock's, from 0 and without gaps."""
    freedom = len(industry) - int(industry.max()) - 1
    if not freedom:
        estimate = (shares.mean - shares.mean.mean(axis=0))[np.argsort(industry)]
        unknown = np.full(estimate.shape, np.nan)
        return IndustryEffects(estimate, unknown, unknown, unknown[0])

    regression, rng = _Regression(shares), np.random.default_rng(0)
    estimate, std_error, adjusted_r2 = regression.on(industry)
    size = np.abs(estimate / std_error)
    # Shares are skewed, so extreme t-values are commoner than Student's distribution says.
    shuffled = (regression.on(rng.permutation(industry)) for _ in range(SHUFFLES))
    by_chance = np.sort([np.abs(effect / error) for effect, error, _ in shuffled], axis=None)
    chance = (len(by_chance) - np.searchsorted(by_chance, size) + 1) / (len(by_chance) + 1)
    p_value = np.maximum(2 * special.stdtr(freedom, -size), chance)
    return IndustryEffects(estimate, std_error, p_value, adjusted_r2)


class _Regression:
    """Weighted least squares on a full set of dummies, for all topics at once."""

    def __init__(self, shares: StockShares) -> None:
        weights = shares.weights()
        centred = shares.mean - np.average(shares.mean, axis=0, weights=weights)
        self._terms = np.hstack([weights, weights * centred, weights**2 * shares.share_variance])
        self._total_square = np.maximum((weights * centred**2).sum(axis=0), LEAST_VARIANCE)

    def on(self, industry: Integers) -> tuple[Floats, Floats, Floats]:
        """The (I, K) contrasts with the average industry, their errors, and the adjusted R²."""
        n_stocks = len(industry)
        members = sparse.csr_array((np.ones(n_stocks), (industry, np.arange(n_stocks))))
        weight, weighted, drawn = np.hsplit(members @ self._terms, 3)
        mean, n = weighted / weight, len(weight)
        scale = np.maximum(self._total_square - (weighted * mean).sum(axis=0), 0) / (n_stocks - n)
        # Rubin's rule: add the variance that drawing every article's shares would give.
        variance = scale / weight + drawn / weight**2
        std_error = np.sqrt(variance * (1 - 2 / n) + variance.mean(axis=0) / n)
        return mean - mean.mean(axis=0), std_error, 1 - scale * (n_stocks - 1) / self._total_square
