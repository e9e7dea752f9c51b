"""The smoother against the dense posterior of a random walk."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlstm_core.dynamic.kalman import Smoother
from mlstm_core.dynamic.walks import PRIOR_COUNT, Walk, follow_counts, follow_logits


def walk_precision(steps):
    difference = np.diff(np.eye(len(steps) + 1), axis=0)
    return difference.T @ (difference / steps[:, None])


@pytest.mark.parametrize("n_periods", [1, 2, 9])
def test_the_smoother_equals_a_matrix_inverse(n_periods):
    rng = np.random.default_rng(n_periods)
    precision = rng.gamma(1, 5, (n_periods, 21))
    precision[:-1:3] = 0
    information = precision * rng.normal(size=precision.shape)
    steps = rng.uniform(0.01, 1, n_periods - 1)
    smoother = Smoother.of(precision, steps)
    means, freedom = smoother.means(information), 0
    for n in range(precision.shape[1]):
        covariance = np.linalg.inv(walk_precision(steps) + np.diag(precision[:, n]))
        assert_allclose(means[:, n], covariance @ information[:, n], atol=1e-5)
        assert_allclose(smoother.variance[:, n], np.diag(covariance), rtol=1e-5)
        freedom += np.diag(covariance) @ precision[:, n] - 1
    assert smoother.freedom == pytest.approx(freedom, abs=1e-4)


def test_logits_are_smoothed_exactly_under_a_full_covariance():
    rng = np.random.default_rng(0)
    n_documents, spacing = np.array([3, 0, 40, 7]), np.array([0.5, 2, 0.5])
    covariance = np.cov(rng.normal(size=(3, 8)))
    sums = rng.normal(size=(4, 3)) * n_documents[:, None]
    inverse = np.linalg.inv(covariance)
    precision = np.kron(walk_precision(0.1 * spacing), np.eye(3))
    precision += np.kron(np.diag(n_documents), inverse)
    expected = np.linalg.solve(precision, (sums @ inverse).ravel()).reshape(4, 3)
    assert_allclose(
        follow_logits(0.1, sums, n_documents, covariance, spacing).path, expected, atol=1e-5
    )


def test_counts_give_back_the_planted_drift():
    rng = np.random.default_rng(0)
    spacing = np.tile([0.25, 1.75], 6)
    steps = rng.normal(size=(13, 500)) * np.sqrt(0.04 * np.append(1, spacing))[:, None]
    truth = np.exp(steps.cumsum(axis=0))
    counts = rng.multinomial(10_000, truth / truth.sum(axis=1, keepdims=True)).astype(float)
    walk = Walk(np.full(counts.shape, 1 / 500), 1.0)
    for _ in range(30):
        walk = follow_counts(walk, counts, spacing)
    assert walk.drift == pytest.approx(0.04, rel=0.1)


def test_no_drift_gives_the_static_estimate():
    counts = np.random.default_rng(0).poisson(0.3, (5, 40)).astype(float)
    walk = follow_counts(Walk(np.full(counts.shape, 1 / 40), 0.0), counts, np.ones(4))
    static = counts.sum(axis=0) + PRIOR_COUNT
    assert_allclose(walk.path, np.tile(static / static.sum(), (5, 1)), rtol=1e-4)
