"""Pairing the topics of two fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads `optimize`, which is slow to import, on first use.

from mlstm_core.arrays import Floats, Integers


class Matching(NamedTuple):
    order: Integers
    """For each reference topic, the number of its partner."""
    affinity: Floats
    """Each pair's Hellinger affinity, Σ √(p q): 1 if equal, 0 with no word in common."""


def match_topics(
    topic_word: Floats,
    reference: Floats,
    vocabularies: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Matching:
    """The one-to-one pairing with the highest total affinity. `reference` has no more topics.

    If the two differ in their words, `vocabularies` names the columns of each.
    """
    if vocabularies is not None:
        columns = {word: column for column, word in enumerate(vocabularies[1])}
        theirs = np.array([columns.get(word, -1) for word in vocabularies[0]])
        topic_word, reference = topic_word[:, theirs >= 0], reference[:, theirs[theirs >= 0]]
    affinity = np.sqrt(reference) @ np.sqrt(topic_word).T
    rows, order = scipy.optimize.linear_sum_assignment(affinity, maximize=True)
    return Matching(order, np.minimum(affinity[rows, order], 1))
