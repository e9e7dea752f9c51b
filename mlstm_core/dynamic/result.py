"""A fitted Dynamic Topic Model."""

import os
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from mlstm_core.arrays import Floats
from mlstm_core.corpus import capped
from mlstm_core.dynamic.periods import Timeline, gathered_shares, split_by_period
from mlstm_core.mlstm.result import INFERENCE_PASSES
from mlstm_core.mlstm.shares import MOMENTUM
from mlstm_core.parallel import holding
from mlstm_core.storage import freeze, load_model, save_model
from mlstm_core.validation import checked_counts, checked_labels

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class DynamicTopicFit:
    """What `DynamicTopicModel.fit` learned of T periods, K topics, V words and D documents."""

    topic_word: Floats
    """(T, K, V) word probabilities."""
    prevalence: Floats
    """(T, K) each topic's mean share of a document."""
    doc_topic: Floats
    """(D, K) expected topic shares."""
    word_drift: Floats
    """(K,) σ²: how fast each topic's wording changes."""
    mean_logits: Floats
    """(T, K) α."""
    covariance: Floats
    """(K, K) of a document's logits around α."""
    objective_trace: Floats
    """The documents' bound for each word of the corpus, given the topics, at each iteration."""
    converged: bool
    max_length: float
    """A longer document counts as this many words."""

    def __post_init__(self) -> None:
        freeze(self)

    def transform(self, counts: Any, period: ArrayLike) -> Floats:
        """(D, K) topic shares of other documents from the fitted periods."""
        n_periods, _, n_words = self.topic_word.shape
        counts = capped(checked_counts(counts, n_words), self.max_length)
        period = checked_labels(period, "period", counts.shape[0], below=n_periods)
        timeline = Timeline(
            self.topic_word, self.mean_logits, self.covariance, INFERENCE_PASSES, MOMENTUM
        )
        with holding(split_by_period(counts, period), None) as held:
            return gathered_shares(held, timeline, period)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one Parquet file."""
        save_model(self, path, FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "DynamicTopicFit":
        return load_model(cls, path, FORMAT_VERSION)

    def __repr__(self) -> str:
        n_periods, n_topics, n_words = self.topic_word.shape
        ending = "converged" if self.converged else "not converged"
        return (
            f"Dynamic topic fit: {n_topics} topics over {n_words:,} words and {n_periods} periods\n"
            f"  documents  {len(self.doc_topic):,}\n"
            f"  word drift {self.word_drift.min():.2g} to {self.word_drift.max():.2g}\n"
            f"  objective  {self.objective_trace[-1]:.4f} a word, "
            f"{ending} after {len(self.objective_trace)} iterations"
        )
