"""The posterior of each document's topic shares, given its words.

q(θ_d) is a normal distribution around the posterior's mode, the `logits`. Its variances
follow from the shares in closed form, so they need no storage.
"""

from dataclasses import dataclass

import numpy as np

from mlstm_core.arrays import Floats
from mlstm_core.kernels.words import Rows
from mlstm_core.mlstm.prior import SharePrior

WORD_INFORMATION = 0.4
"""What a word tells of θ, against a word whose topic was known."""
OVERSTEP = 1.5
"""EM's steps are too short. Any multiple below 2 keeps the same fixed points, and converges."""
MOMENTUM = 0.7
"""The part of a logit's step that its next one repeats, unless the gradient has turned."""
MAX_REPEAT = 4.0
"""In plain steps."""
MAX_LOGIT = 15.0
"""Keeps every product of a share and a word probability a normal float32."""


@dataclass(frozen=True)
class Posterior:
    logits: Floats
    """(D, K)."""
    word_shares: Floats
    """(D, K) E[z̄]: the share of the document's words in each topic."""
    step: Floats
    """(D, K) the logits' last move."""


@dataclass(frozen=True)
class Documents:
    """A block of documents under the current prior."""

    rows: Rows
    lengths: Floats
    """(D, 1)."""
    prior: SharePrior
    prior_mean: Floats
    """(D, K) Γ x_d."""

    def refine(
        self, last: Posterior | None, word_topic: Floats, passes: int, momentum: float
    ) -> tuple[Posterior, Floats]:
        """Assign words to topics and step θ towards them, from `last` or else from the prior.

        Also gives each entry's probability before the last step.
        """
        logits = np.clip(self.prior_mean, -MAX_LOGIT, MAX_LOGIT) if last is None else last.logits
        step = np.zeros_like(logits) if last is None else last.step
        for _ in range(passes):
            shares = softmax(logits)
            ratios, probabilities = self.rows.doc_ratios(shares, word_topic)
            assigned, expected = ratios * shares, self.lengths * shares
            gradient = assigned - expected - (logits - self.prior_mean) @ self.prior.precision
            # With this curvature a step is nearly log(assigned / expected), never far beyond it.
            curvature = self.prior.stiffness + (assigned + expected) / 2
            step = _hastened(OVERSTEP * gradient / curvature, step, momentum)
            logits = np.clip(logits + step, -MAX_LOGIT, MAX_LOGIT)
        word_shares = np.divide(assigned, self.lengths, out=shares, where=self.lengths > 0)
        return Posterior(logits, word_shares, step), probabilities

    def laplace(self, logits: Floats, shares: Floats) -> tuple[Floats, float]:
        """The documents' mean posterior covariance, and the rest of Laplace's approximation.

        The second is what log p(words) has beyond log p(words | θ) at the mode. All documents share
        the correlations of one with their mean variances, so a block needs a single inverse.
        """
        variance = logit_variance(self.prior, shares, self.lengths)
        typical = variance.mean(axis=0, dtype=np.float64)
        information = self.prior.precision.astype(np.float64)
        np.fill_diagonal(information, 1 / typical)
        coupling = np.linalg.slogdet(information).logabsdet + np.log(typical).sum()
        deviation = logits - self.prior_mean
        own = (deviation.T @ deviation * self.prior.precision).sum() - np.log(variance).sum()
        penalty = float(own) + len(logits) * (self.prior.log_determinant + coupling)
        return np.linalg.inv(information), -penalty / 2


def _hastened(plain: Floats, last: Floats, momentum: float) -> Floats:
    if not momentum:
        return plain
    reach = MAX_REPEAT * plain
    step: Floats = plain + np.clip(momentum * last, np.minimum(reach, 0), np.maximum(reach, 0))
    return step


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits)
    weights /= np.einsum("dk->d", weights)[:, None]
    return weights


def logit_variance(prior: SharePrior, shares: Floats, lengths: Floats) -> Floats:
    variance: Floats = 1 / (np.diag(prior.precision) + WORD_INFORMATION * lengths * shares)
    return variance


def share_variance(prior: SharePrior, shares: Floats, lengths: Floats) -> Floats:
    """By the delta method through the softmax, within what a share from 0 to 1 can have."""
    squares, rest = shares**2, 1 - shares
    weighted = squares * logit_variance(prior, shares, lengths)
    others = weighted.sum(axis=1, keepdims=True) - weighted
    bounded: Floats = np.minimum(weighted * rest**2 + squares * others, shares * rest)
    return bounded
