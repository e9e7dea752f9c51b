"""A corpus drawn from the Dynamic Topic Model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special


@dataclass(frozen=True)
class Planted:
    counts: sparse.csr_array
    period: np.ndarray
    topic_word: np.ndarray
    doc_topic: np.ndarray


def plant(sizes, drifts, n_words=300, length=60, seed=0):
    """Documents in random order. Topic 0 rises, and topic k's words drift by `drifts[k]`."""
    rng = np.random.default_rng(seed)
    n_periods, n_topics = len(sizes), len(drifts)
    steps = rng.normal(size=(n_periods, n_topics, n_words)) * np.sqrt(drifts)[:, None]
    topic_word = special.softmax(2 * rng.normal(size=steps.shape[1:]) + steps.cumsum(0), axis=2)
    period = rng.permutation(np.repeat(np.arange(n_periods), sizes))
    logits = 2 * rng.normal(size=(len(period), n_topics))
    logits[:, 0] += np.linspace(-1.5, 1.5, n_periods)[period]
    doc_topic = special.softmax(logits, axis=1)
    counts = rng.multinomial(length, np.einsum("dk,dkv->dv", doc_topic, topic_word[period]))
    return Planted(sparse.csr_array(counts), period, topic_word, doc_topic)
