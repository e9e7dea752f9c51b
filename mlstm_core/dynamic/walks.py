"""What drifts: each topic's words, the mean of the documents' logits, and the topics' shares."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlstm_core.arrays import Floats, Integers
from mlstm_core.dynamic.kalman import Smoother
from mlstm_core.parallel import on_threads

FIRST_DRIFT = 0.3
"""Over the whole span of time."""
PRIOR_COUNT = 0.02
"""What every outcome has been seen beforehand, over all periods together."""
MAX_MOVE = 1.5
"""Newton's step on a log overshoots where a count is far above what was expected."""
LEAST_PROBABILITY = 1e-15
"""Keeps every product of a share and a word probability a normal float32."""
SHARE_STEPS = 50
MAX_DRAWS_PER_DOCUMENT = 100


@dataclass(frozen=True)
class Walk:
    path: Floats
    """(T, N)."""
    drift: float
    """The variance of a step of average length."""


def follow_counts(walk: Walk, counts: Floats, spacing: Floats) -> Walk:
    """One variational step for probabilities whose logs are random walks, given (T, N) counts.

    Under the paper's bound on the softmax, the best variational observation of log p has the
    expected count as its precision, and lies (count - expected) / expected above the present mean.
    The path holds E[p] = exp(mean + variance / 2). With no drift it is the static estimate.
    """
    totals = counts.sum(axis=1, keepdims=True)
    prior = totals * (PRIOR_COUNT / totals.sum())
    counts, totals = counts + prior, totals + prior * counts.shape[1]

    # Each walk's level has a closed form, which leaves Newton's step only its shape.
    path = walk.path * (counts.sum(axis=0) / (totals[:, 0] @ walk.path))
    expected = totals * path
    smoother = Smoother.of(expected, walk.drift * spacing)
    before = np.log(path) - smoother.variance / 2
    after = smoother.means(counts - expected + expected * before)

    path *= np.exp(np.clip(after - before, -MAX_MOVE, MAX_MOVE))
    path /= path.sum(axis=1, keepdims=True)
    return Walk(np.maximum(path, LEAST_PROBABILITY, out=path), smoother.drift(after, spacing))


def follow_logits(
    drift: float, sums: Floats, n_documents: Integers, covariance: Floats, spacing: Floats
) -> Walk:
    """α, from the (T, K) sums of the documents' logits, which scatter around it by `covariance`.

    Along the covariance's eigenvectors the K walks are independent, so the smoother is exact.
    """
    variances, axes = np.linalg.eigh(covariance)
    smoother = Smoother.of(n_documents[:, None] / variances, drift * spacing)
    means = smoother.means(sums @ axes / variances)
    return Walk((means @ axes.T).astype(np.float32), smoother.drift(means, spacing))


def follow_topics(
    topic_word: Floats, drift: Floats, word_counts: Floats, spacing: Floats
) -> Floats:
    """Step each topic's words in place, since the table may fill much of the memory.

    Returns each topic's drift as the step estimates it.
    """

    def step(topic: int) -> float:
        walk = Walk(topic_word[:, topic], drift[topic])
        walk = follow_counts(walk, word_counts[:, topic], spacing)
        topic_word[:, topic] = walk.path
        return walk.drift

    return np.array(on_threads(step, range(len(drift))))


def follow_shares(doc_topic: Floats, period: Integers, spacing: Floats) -> Floats:
    """(T, K) the mean share of each topic, smoothed as far as the periods' sizes call for.

    softmax(α) would not do: it is the typical document's share, far below a rare topic's mean.
    """
    n_periods, n_documents = len(spacing) + 1, len(period)
    membership = np.ones(n_documents), (period, np.arange(n_documents))
    sums = sparse.csr_array(membership, shape=(n_periods, n_documents)) @ doc_topic
    mean = sums.sum(axis=0) / n_documents
    # A document that mixes topics varies less than one draw of a topic, so it counts as several.
    variance = np.einsum("dk,dk->", doc_topic, doc_topic) / n_documents - mean @ mean
    draws = 1 / max(variance / (1 - mean @ mean), 1 / MAX_DRAWS_PER_DOCUMENT)
    walk = Walk(np.tile(mean, (n_periods, 1)), FIRST_DRIFT)
    for _ in range(SHARE_STEPS):
        walk = follow_counts(walk, draws * sums, spacing)
    return walk.path
