"""The posterior of each document's topic shares, given its words.

q(θ_d) is a normal distribution around the posterior's mode, the `logits`. Its covariance is
diagonal and follows from the shares in closed form, so it needs no storage.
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

    def divergence(self, logits: Floats, variance: Floats) -> float:
        """KL(q(θ) ‖ prior), summed over the documents."""
        deviation = logits - self.prior_mean
        terms = deviation @ self.prior.precision * deviation
        terms += variance * np.diag(self.prior.precision) - np.log(variance)
        return (float(terms.sum()) - terms.size + len(terms) * self.prior.log_determinant) / 2


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits)
    weights /= np.einsum("dk->d", weights)[:, None]
    return weights


def logit_variance(prior: SharePrior, shares: Floats, lengths: Floats) -> Floats:
    variance: Floats = 1 / (np.diag(prior.precision) + WORD_INFORMATION * lengths * shares)
    return variance
