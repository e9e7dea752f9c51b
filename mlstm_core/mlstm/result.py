"""A fitted MLSTM."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlstm_core.arrays import Floats
from mlstm_core.corpus import capped
from mlstm_core.errors import ModelInputError
from mlstm_core.kernels.words import padded
from mlstm_core.mlstm.blocks import Block, Globals, finish, infer, learn, response_shares, split
from mlstm_core.mlstm.gathering import exact_shares, gathered_moments, stacked
from mlstm_core.mlstm.prior import Design, SharePrior
from mlstm_core.mlstm.response import Regression
from mlstm_core.mlstm.shares import share_variance
from mlstm_core.mlstm.topics import word_probabilities
from mlstm_core.parallel import BlockExecutor, holding, serial_blas
from mlstm_core.storage import freeze, load_model, save_model
from mlstm_core.validation import (
    Responses,
    check_group_memory,
    checked_counts,
    checked_covariates,
    checked_labels,
    checked_responses,
)

FORMAT_VERSION = 1
INFERENCE_PASSES = 12
"""Fixed, so that a document's shares do not depend on the documents that come with it."""


@dataclass(frozen=True, eq=False, repr=False)
class MLSTMFit:
    """What `MLSTM.fit` learned of K topics, V words, D documents and J groups. It never changes."""

    doc_topic: Floats
    """(D, K) expected topic shares, given each document's words and covariates."""
    word_counts: Floats
    """(V, K) how often each word belongs to each topic."""
    prior: SharePrior
    text_prior: SharePrior
    """The prior of a document whose covariates are not given."""
    design: Design
    regression: Regression
    objective_trace: Floats
    """The objective for each word of the corpus, at each iteration."""
    converged: bool
    word_prior: float
    response_weight: float
    max_length: float
    """A longer document counts as this many words."""

    def __post_init__(self) -> None:
        freeze(self)

    @cached_property
    def topic_word(self) -> Floats:
        """(K, V) word probabilities."""
        topic_word = word_probabilities(self.word_counts.astype(np.float64), self.word_prior).T
        topic_word.flags.writeable = False
        return topic_word

    @cached_property
    def _word_topic(self) -> Floats:
        """φᵀ as the word loops take it."""
        return padded(word_probabilities(self.word_counts, self.word_prior))

    @property
    def n_topics(self) -> int:
        return int(self.word_counts.shape[1])

    @property
    def coef(self) -> Floats:
        """(J, K) η: the response expected of a document that is all on one topic."""
        return self.regression.coef

    @property
    def coef_sd(self) -> Floats:
        """(J, K) posterior standard deviations of η."""
        return self.regression.coef_sd

    @property
    def topic_correlation(self) -> Floats:
        """(K, K) correlations of the topics' centred log-ratios, given the covariates."""
        return self.prior.correlation()

    def transform(
        self,
        counts: Any,
        covariates: ArrayLike | None = None,
        *,
        executor: Executor | BlockExecutor | None = None,
    ) -> Floats:
        """(D, K) expected topic shares. Without covariates they come from the text alone."""
        counts = checked_counts(counts, len(self.word_counts))
        blocks = self.transform_blocks(counts, covariates, executor=executor)
        return stacked(blocks, (counts.shape[0], self.n_topics))

    def transform_blocks(
        self,
        counts: Any,
        covariates: ArrayLike | None = None,
        *,
        executor: Executor | BlockExecutor | None = None,
    ) -> Iterator[Floats]:
        """The rows of `transform`, a few thousand at a time and in order."""
        counts = checked_counts(counts, len(self.word_counts))
        blocks, shared = self._prepare(counts, covariates)
        with holding(blocks, executor) as held:
            yield from map(exact_shares, held.run(finish, shared))

    @serial_blas()
    def predict(self, counts: Any, group: ArrayLike, covariates: ArrayLike | None = None) -> Floats:
        """(D,) the response expected of each document in its group.

        A group that the fit has not seen, -1 or a number from J on, gets the mean over groups.
        """
        if not self.regression.moments.count.any():
            raise ModelInputError("this fit was given no responses, so it cannot predict one")
        counts = checked_counts(counts, len(self.word_counts))
        group = checked_labels(group, "group", counts.shape[0], least=-1)
        unknown = Responses(np.arange(len(group)), group, np.zeros(len(group)))
        blocks, shared = self._prepare(counts, covariates, unknown)
        with holding(blocks, None) as held:
            list(held.run(infer, shared))
            word_shares = np.concatenate(list(held.run(response_shares, None)))
        coef = np.vstack([self.coef, self.regression.pooled_coef])
        predicted: Floats = np.einsum(
            "dk,dk->d", coef[np.minimum(group, len(self.coef))], word_shares
        )
        return predicted

    @serial_blas()
    def update(
        self,
        counts: Any,
        covariates: ArrayLike | None = None,
        responses: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
        *,
        n_groups: int | None = None,
    ) -> "MLSTMFit":
        """A fit that has also taken in these documents, and whose `doc_topic` is theirs.

        Their words join the topics and their responses the regression, where new groups may
        enter. Γ, Σ, Λ and ν² stay as they are. Pass each document once.
        """
        counts = checked_counts(counts, len(self.word_counts))
        observed = checked_responses(responses, counts.shape[0], n_groups)
        n_groups = max(n_groups or observed.n_groups, len(self.coef))
        check_group_memory(n_groups, self.n_topics)
        blocks, shared = self._prepare(counts, covariates, observed)
        with holding(blocks, None) as held:
            shares = map(exact_shares, held.run(infer, shared))
            doc_topic = stacked(shares, (counts.shape[0], self.n_topics))
            moments = gathered_moments(held, observed, n_groups, self.n_topics)
            regression = self.regression.extended(moments)
            shared = replace(
                shared, supervision=regression.supervision(self.response_weight), passes=1
            )
            learned = held.run(learn, shared) if counts.nnz else ()
            ratios = sum(statistics.word_ratios for statistics in learned)
        word_counts = self.word_counts + ratios * shared.word_topic[:, : self.n_topics]
        return replace(self, doc_topic=doc_topic, word_counts=word_counts, regression=regression)

    def share_variance(self, doc_topic: Floats, lengths: ArrayLike) -> Floats:
        """(D, K) posterior variances of text-only shares, for documents of so many words."""
        lengths = np.minimum(np.asarray(lengths), self.max_length)[:, None]
        return share_variance(self.text_prior, doc_topic, lengths)

    def without_documents(self) -> "MLSTMFit":
        """The same model with no rows in `doc_topic`, so that its size does not grow with D."""
        return replace(self, doc_topic=self.doc_topic[:0].copy())

    def reordered(self, order: ArrayLike) -> "MLSTMFit":
        """The same model, in which topic k is this one's topic `order[k]`."""
        order = checked_labels(order, "order", self.n_topics, below=self.n_topics)
        if len(set(order)) < self.n_topics:
            raise ModelInputError("order must name each topic once")
        return replace(
            self,
            doc_topic=self.doc_topic[:, order],
            word_counts=np.ascontiguousarray(self.word_counts[:, order]),
            prior=self.prior.reordered(order),
            text_prior=self.text_prior.reordered(order),
            regression=self.regression.reordered(order),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one Parquet file."""
        save_model(self, path, FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "MLSTMFit":
        return load_model(cls, path, FORMAT_VERSION)

    def __repr__(self) -> str:
        n_words, n_topics = self.word_counts.shape
        n_responses = self.regression.moments.count.sum()
        ending = "converged" if self.converged else "not converged"
        shares = np.sort(self.word_counts.sum(axis=0)) / self.word_counts.sum()
        return (
            f"MLSTM fit: {n_topics} topics over {n_words:,} words\n"
            f"  documents   {len(self.doc_topic):,}, with {len(self.design.centre)} covariates\n"
            f"  responses   {n_responses:,.0f} in {len(self.coef):,} groups, "
            f"weight {self.response_weight:g}\n"
            f"  topic sizes {shares[0]:.1%} to {shares[-1]:.1%} of the words\n"
            f"  objective   {self.objective_trace[-1]:.4f} a word, "
            f"{ending} after {len(self.objective_trace)} iterations"
        )

    def _prepare(
        self,
        counts: sparse.csr_array,
        covariates: ArrayLike | None,
        responses: Responses | None = None,
    ) -> tuple[list[Block], Globals]:
        counts = capped(counts, self.max_length)
        if covariates is None:
            prior, blocks = self.text_prior, split(counts, responses=responses)
        else:
            given = checked_covariates(covariates, counts.shape[0], len(self.design.centre))
            prior, blocks = self.prior, split(counts, self.design, given, responses)
        return blocks, Globals(self._word_topic, prior, None, INFERENCE_PASSES)
