"""The MLSTM's settings, and a fit from start to finish. docs/model.md has the derivation."""

from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlstm_core import validation
from mlstm_core.convergence import settled
from mlstm_core.errors import ModelInputError
from mlstm_core.kernels.words import padded
from mlstm_core.mlstm.blocks import Globals, finish
from mlstm_core.mlstm.gathering import exact_shares, gathered_moments, stacked
from mlstm_core.mlstm.iteration import ROUND, TrainingData, iterate
from mlstm_core.mlstm.prior import SharePrior
from mlstm_core.mlstm.response import Regression
from mlstm_core.mlstm.result import MLSTMFit
from mlstm_core.mlstm.topics import word_probabilities
from mlstm_core.parallel import BlockExecutor, holding, serial_blas
from mlstm_core.progress import Progress, silent
from mlstm_core.start import spectral_topics

FIRST_VARIANCE = 6.0
"""Σ starts wide, since it narrows much faster than it widens."""
COLD_PASSES = 3
WARM_PASSES = 9
"""Shares must settle before they touch topics that are already good."""


@dataclass(frozen=True)
class MLSTM:
    """Correlated topics whose shares depend on covariates and explain each group's response."""

    n_topics: int = 50
    seed: int = 0
    _: KW_ONLY
    response_weight: float = 1.0
    """The power of the response's likelihood. At 0 the topics ignore it; 1 is the paper's model."""
    word_prior: float = 0.02
    """β, the count that every word has in every topic beforehand."""
    max_iterations: int = 200
    tolerance: float = 5e-4
    """The fit has converged once the objective, for each word, moves less an iteration."""

    def __post_init__(self) -> None:
        validation.check_whole_number(self.n_topics, "n_topics", 2, validation.MAX_TOPICS)
        validation.check_whole_number(self.seed, "seed", 0)
        validation.check_number(self.response_weight, "response_weight", 0, 1e4)
        validation.check_number(self.word_prior, "word_prior", 1e-6, 1e3)
        validation.check_whole_number(self.max_iterations, "max_iterations", 1)
        validation.check_number(self.tolerance, "tolerance", 0)

    @serial_blas()
    def fit(
        self,
        counts: Any,
        covariates: ArrayLike | None = None,
        responses: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
        *,
        n_groups: int | None = None,
        start: MLSTMFit | None = None,
        executor: Executor | BlockExecutor | None = None,
        progress: Progress = silent,
    ) -> MLSTMFit:
        """Fit sparse `counts`, documents by words.

        `covariates` is (D, P), without a constant. `responses` is (doc, group, value), with one
        entry for each observed response; `n_groups` is needed only if the last groups have none.
        `start` is an earlier fit on the same vocabulary, whose topics and numbering carry on.
        `executor` runs the blocks, by default on a thread for each core.
        """
        data = TrainingData.checked(counts, covariates, responses, n_groups)
        validation.check_group_memory(data.n_groups, self.n_topics)
        validation.check_capacity(data.counts, self.n_topics)
        progress("fitting", 0, self.max_iterations)
        first = self._cold_start(data, executor) if start is None else self._warm_start(data, start)

        trace: list[float] = []
        with holding(data.blocks(), executor) as held:
            for estimate in iterate(held, data, first, self.word_prior, self.response_weight):
                trace.append(estimate.objective)
                progress("fitting", len(trace), self.max_iterations)
                converged = settled(trace, self.tolerance, ROUND)
                if converged or len(trace) == self.max_iterations:
                    break
            moments = gathered_moments(held, data.responses, data.n_groups, self.n_topics)
            regression = Regression.fit(moments, estimate.variances)
            word_topic = padded(word_probabilities(estimate.word_counts, self.word_prior))
            last = Globals(word_topic, estimate.prior, None, 1, data.momentum(self.n_topics))
            shares = held.run(finish, last)
            doc_topic = stacked(map(exact_shares, shares), (data.counts.shape[0], self.n_topics))
        return MLSTMFit(
            doc_topic=doc_topic,
            word_counts=estimate.word_counts,
            prior=estimate.prior,
            text_prior=estimate.text_prior,
            design=data.design,
            regression=regression,
            objective_trace=np.array(trace),
            converged=converged,
            word_prior=self.word_prior,
            response_weight=self.response_weight,
            max_length=data.max_length,
        )

    def _cold_start(self, data: TrainingData, executor: Executor | BlockExecutor | None) -> Globals:
        topic_word = spectral_topics(data.counts, self.n_topics, self.seed, executor)
        covariance = np.eye(self.n_topics) * max(FIRST_VARIANCE, data.least_variance)
        prior = SharePrior(np.zeros((1, self.n_topics), np.float32), covariance)
        prior, momentum = prior.widened(data.design), data.momentum(self.n_topics)
        return Globals(padded(topic_word.T), prior, None, COLD_PASSES, momentum)

    def _warm_start(self, data: TrainingData, start: MLSTMFit) -> Globals:
        expected = self.n_topics, data.counts.shape[1]
        if not isinstance(start, MLSTMFit) or start.topic_word.shape != expected:
            raise ModelInputError(
                f"start must be an MLSTMFit with {expected[0]} topics over the same "
                f"{expected[1]} words as counts"
            )
        prior = start.text_prior.widened(data.design)
        return Globals(padded(start.topic_word.T), prior, None, WARM_PASSES)
