"""The MLSTM's settings, and the iteration that fits it. docs/model.md has the derivation."""

import operator
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlstm_core import validation
from mlstm_core.arrays import Floats
from mlstm_core.corpus import capped, typical_length
from mlstm_core.kernels.words import padded
from mlstm_core.mlstm.blocks import Globals, learn, split
from mlstm_core.mlstm.prior import Design, SharePrior
from mlstm_core.mlstm.response import Regression
from mlstm_core.mlstm.result import MLSTMFit, gathered_moments, gathered_shares, word_probabilities
from mlstm_core.parallel import BlockExecutor, holding, serial_blas
from mlstm_core.progress import Progress, silent
from mlstm_core.start import spectral_topics

MAX_LENGTH_RATIO = 10
"""No document counts as more than this many typical ones."""
FIRST_VARIANCE = 6.0
"""Σ starts wide, since it narrows much faster than it widens."""
LEAST_VARIANCE_WORDS = 60.0
"""Σ's mean variance is at least this over the typical length: short texts understate it."""
FIRST_PASSES = 3
ROUND = 4
"""Iterations between updates of the regression, and over which convergence is judged."""
TOPIC_STEP_LIMITS = (0.25, 4.0)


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
    tolerance: float = 3e-4
    """The fit has converged once the objective, for each word, gains less an iteration."""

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
        counts = validation.checked_counts(counts)
        validation.check_capacity(counts, self.n_topics)
        covariates = validation.checked_covariates(covariates, counts.shape[0])
        observed = validation.checked_responses(responses, counts.shape[0], n_groups)

        length = typical_length(counts)
        max_length, least_variance = (
            MAX_LENGTH_RATIO * length,
            LEAST_VARIANCE_WORDS / max(length, 4),
        )
        counts = capped(counts, max_length)
        design = Design.of(covariates)
        blocks = split(counts, design.rows(covariates), observed)
        n_tokens = sum(float(block.lengths.sum()) for block in blocks)

        progress("fitting", 0, self.max_iterations)
        if start is None:
            word_topic = spectral_topics(counts, self.n_topics, self.seed, executor).T.astype(
                np.float32
            )
            covariance = np.eye(self.n_topics) * max(FIRST_VARIANCE, least_variance)
        else:
            word_topic, covariance = (
                start.topic_word.T.astype(np.float32),
                start.text_prior.covariance,
            )
        word_topic = np.ascontiguousarray(word_topic)
        prior = SharePrior.flat(1 + covariates.shape[1], covariance)
        supervision, variances = None, None
        trace: list[float] = []
        with holding(blocks, executor) as held:
            while len(trace) < self.max_iterations and not self._converged(trace):
                shared = Globals(
                    padded(word_topic), prior, supervision, 1 if trace else FIRST_PASSES
                )
                statistics = reduce(operator.add, held.run(learn, shared))
                trace.append(
                    (statistics.objective + self.word_prior * float(np.log(word_topic).sum()))
                    / n_tokens
                )
                word_counts = statistics.word_ratios * word_topic
                word_topic = _overstep(word_topic, word_probabilities(word_counts, self.word_prior))
                prior = statistics.moments.prior(least_variance)
                if len(trace) % ROUND == 1 and self.response_weight:
                    moments = gathered_moments(held, observed, n_groups or 0)
                    regression = Regression.fit(moments, variances, max_steps=1)
                    supervision, variances = (
                        regression.supervision(self.response_weight),
                        regression.variances,
                    )
                progress("fitting", len(trace), self.max_iterations)
            word_topic = word_probabilities(word_counts, self.word_prior)
            doc_topic = gathered_shares(held, Globals(padded(word_topic), prior, None, 1))
            regression = Regression.fit(gathered_moments(held, observed, n_groups or 0), variances)
        return MLSTMFit(
            doc_topic=doc_topic,
            word_counts=word_counts,
            prior=prior,
            text_prior=statistics.moments.without_covariates().prior(least_variance),
            design=design,
            regression=regression,
            objective_trace=np.array(trace),
            converged=self._converged(trace),
            word_prior=self.word_prior,
            response_weight=self.response_weight,
            max_length=max_length,
        )

    def _converged(self, trace: list[float]) -> bool:
        return (
            len(trace) > 2 * ROUND and abs(trace[-1] - trace[-1 - ROUND]) < ROUND * self.tolerance
        )


def _overstep(last: Floats, following: Floats) -> Floats:
    """Go half as far again as EM's step, on the log scale."""
    beyond = following * np.sqrt(np.clip(following / last, *TOPIC_STEP_LIMITS))
    beyond /= beyond.sum(axis=0)
    return beyond
