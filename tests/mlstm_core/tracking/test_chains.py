from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, special, stats

from mlstm_core.tracking.chains import Chains
from mlstm_core.tracking.changes import Changes


def with_past(past):
    n_chains, depth, n_outcomes = past.shape
    none = Chains.begin(np.zeros((n_chains, n_outcomes)), depth, 1.0)
    chains = replace(none, recent=past.astype(np.float32))
    return chains.prior(np.full(n_outcomes, 1 / n_outcomes))


def test_whole_counts_give_minkas_fixed_point():
    rng = np.random.default_rng(0)
    prior = with_past(rng.dirichlet(np.ones(6), (4, 2)))
    counts = rng.poisson(1.5, (4, 6)).astype(float)
    evidence = prior.evidence(counts)
    for n, (weights, sources) in enumerate(zip(prior.persistency, prior.sources, strict=True)):
        a = weights @ sources
        top = weights * (sources @ (special.digamma(a + counts[n]) - special.digamma(a)))
        bottom = special.digamma(a.sum() + counts[n].sum()) - special.digamma(a.sum())
        assert_allclose(evidence.draws[n] / evidence.exposure[n, 0], top / bottom, rtol=1e-4)


def test_planted_persistency_comes_back_for_each_chain_and_lag():
    rng = np.random.default_rng(0)
    past = rng.dirichlet(np.full(2000, 0.1), (2, 2))
    planted = np.array([[900, 100], [50, 300]])
    counts = [
        rng.multinomial(20_000, rng.dirichlet(a + 1e-9))
        for a in np.einsum("nl,nlm->nm", planted, past)
    ]
    prior = with_past(past)
    for _ in range(100):
        prior = prior.refitted(np.array(counts, float))
    assert_allclose(prior.persistency[:, 2:], planted, rtol=0.3)
    assert (prior.persistency[:, :2] < 10).all()


def test_surprise_is_a_binomial_tail_over_all_topics():
    lengths = sparse.csr_array(np.full((1, 10), 10.0))
    changes = Changes.of(np.array([0]), lengths, np.array([[20.0, 80]]), np.array([[0.9, 0.1]]))
    assert (changes.topic, changes.flagged) == ([1], [True])
    assert changes.change == pytest.approx(0.7)
    assert changes.surprise == pytest.approx(-np.log10(2 * stats.binom.sf(7, 10, 0.1)))


def test_a_move_that_all_entities_make_is_nobodys_change():
    counts, forecast = np.tile([20.0, 80], (30, 1)), np.tile([0.9, 0.1], (30, 1))
    lengths = sparse.csr_array(np.full((30, 10), 10.0))
    assert not Changes.of(np.arange(30), lengths, counts, forecast).flagged.any()
