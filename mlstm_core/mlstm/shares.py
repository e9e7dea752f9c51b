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
MAX_LOGIT = 15.0
"""Keeps every product of a share and a word probability a normal float32."""


@dataclass(frozen=True)
class Posterior:
    logits: Floats
    """(D, K)."""
    word_shares: Floats
    """(D, K) E[z̄]: the share of the document's words in each topic."""


@dataclass(frozen=True)
class Documents:
    """A block of documents under the current prior."""

    rows: Rows
    lengths: Floats
    """(D, 1)."""
    prior: SharePrior
    prior_mean: Floats
    """(D, K) Γ x_d."""

    def refine(self, logits: Floats, word_topic: Floats) -> tuple[Posterior, Floats]:
        """Assign words to topics and step θ towards them. Also give each entry's probability."""
        shares = softmax(logits)
        ratios, probabilities = self.rows.doc_ratios(shares, word_topic)
        assigned, expected = ratios * shares, self.lengths * shares
        gradient = assigned - expected - (logits - self.prior_mean) @ self.prior.precision
        # With this curvature a step is nearly log(assigned / expected), and never far beyond it.
        curvature = self.prior.stiffness + (assigned + expected) / 2
        logits = np.clip(logits + OVERSTEP * gradient / curvature, -MAX_LOGIT, MAX_LOGIT)
        word_shares = np.divide(assigned, self.lengths, out=shares, where=self.lengths > 0)
        return Posterior(logits, word_shares), probabilities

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
        own = (deviation @ self.prior.precision * deviation - np.log(variance)).sum()
        penalty = float(own) + len(logits) * (self.prior.log_determinant + coupling)
        return np.linalg.inv(information), -penalty / 2


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits)
    weights /= np.einsum("dk->d", weights)[:, None]
    return weights


def logit_variance(prior: SharePrior, shares: Floats, lengths: Floats) -> Floats:
    variance: Floats = 1 / (np.diag(prior.precision) + WORD_INFORMATION * lengths * shares)
    return variance
