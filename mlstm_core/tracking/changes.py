"""How far each entity's documents in a period are from what its past led one to expect."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from mlstm_core.arrays import Floats, Integers

TREND_DOCUMENTS = 3.0
"""A topic's trend among the other entities counts only as far as it outweighs this many."""
MAX_SURPRISE = 300.0
FLAGGED_SURPRISE = 3.0
FLAGGED_GAIN = 0.25
"""With many documents even a slight gain is surprising, so a flag needs this much as well."""


@dataclass(frozen=True)
class Changes:
    """An entry for each entity with words in the period and in some earlier one."""

    entity: Integers
    n_documents: Integers
    change: Floats
    """The share of its words that moved to other topics, from 0 to 1."""
    topic: Integers
    """The topic whose gain is the most surprising."""
    expected: Floats
    observed: Floats
    """That topic's share, as expected and as it came."""
    surprise: Floats
    """-log10 of the chance that so many documents give some topic such a gain."""

    @property
    def flagged(self) -> NDArray[np.bool_]:
        """Whether the gain is both large and hard to put down to chance."""
        return (self.surprise >= FLAGGED_SURPRISE) & (self.observed - self.expected >= FLAGGED_GAIN)

    @classmethod
    def of(
        cls, entity: Integers, lengths: sparse.csr_array, counts: Floats, forecast: Floats
    ) -> "Changes":
        """From each entity's (n, K) counts by topic, and the mixes that were forecast.

        `lengths` has a row for each entity, with the lengths of its documents.
        """
        observed = counts / counts.sum(axis=1, keepdims=True, dtype=np.float64)
        # A mix is of words, so one long text among short ones is little more than one document.
        documents = (lengths.sum(axis=1) ** 2 / lengths.power(2).sum(axis=1))[:, None]
        # What all the others do too, such as the earnings season, is no change of this entity's.
        others, forecast_others = (
            (documents * mix).sum(axis=0) - documents * mix + TREND_DOCUMENTS
            for mix in (observed, forecast.astype(np.float64))
        )
        expected = forecast * others / forecast_others
        expected /= expected.sum(axis=1, keepdims=True)

        # The binomial tail, for a number of documents that need not be whole.
        hits = documents * observed
        tail = special.betainc(hits, documents - hits + 1, expected)
        topic = tail.argmin(axis=1)
        own = np.arange(len(topic)), topic
        chance = np.clip(tail[own] * counts.shape[1], 10**-MAX_SURPRISE, 1)
        change = np.abs(observed - expected).sum(axis=1) / 2
        n_documents = np.diff(lengths.indptr).astype(np.int64)
        return cls(
            entity, n_documents, change, topic, expected[own], observed[own], np.log10(1 / chance)
        )
