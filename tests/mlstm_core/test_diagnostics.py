from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from mlstm_core import diagnostics, match_topics

RNG = np.random.default_rng(0)
TOPICS = RNG.dirichlet(np.full(30, 0.3), 4)
COUNTS = RNG.poisson(0.4, (150, 30))


def test_frex_and_exclusivity_follow_their_definitions():
    frequent = stats.rankdata(TOPICS, axis=1) / 30
    exclusive = stats.rankdata(TOPICS / TOPICS.sum(axis=0), axis=1) / 30
    np.testing.assert_allclose(diagnostics.frex(TOPICS), stats.hmean([frequent, exclusive]))
    weighted = 1 / (0.7 / exclusive + 0.3 / frequent)
    expected = [weighted[k, np.argsort(-TOPICS[k])[:10]].sum() for k in range(4)]
    np.testing.assert_allclose(diagnostics.exclusivity(TOPICS), expected)


def test_coherence_follows_its_definition():
    def documents_with(*words):
        return (COUNTS[:, words] > 0).all(axis=1).sum() + 0.01

    expected = [
        sum(np.log(documents_with(a, b) / documents_with(a)) for a, b in combinations(top, 2))
        for top in np.argsort(-TOPICS)[:, :10]
    ]
    np.testing.assert_allclose(diagnostics.coherence(TOPICS, COUNTS), expected)


def test_held_out_likelihood_is_the_mean_over_words():
    shares = np.random.default_rng(1).dirichlet(np.ones(4), 150)
    expected = (COUNTS * np.log(shares @ TOPICS)).sum() / COUNTS.sum()
    assert diagnostics.held_out_likelihood(shares, TOPICS, COUNTS) == pytest.approx(expected)


def test_labels_skip_shared_words_and_parts_of_chosen_ones():
    words = ["会社", "業績予想", "予想", "修正", "通期", "配当", "増配", "期末"]
    topics = np.array([[16, 25, 24, 20, 15, 0, 0, 0], [16, 0, 0, 0, 0, 40, 24, 20]]) / 100
    assert diagnostics.topic_labels(topics, words) == [
        "業績予想 / 修正 / 通期",
        "配当 / 増配 / 期末",
    ]


def test_any_number_of_typical_documents_can_be_asked_for():
    shares = np.array([[0.5, 0.5], [0.9, 0.1], [0.5, 0.5]])
    assert diagnostics.typical_documents(shares, 2).tolist() == [[1, 0], [0, 2]]
    assert diagnostics.typical_documents(shares, 9).shape == (2, 3)
    assert diagnostics.typical_documents(shares, 0).shape == (2, 0)


def test_topics_are_matched_across_vocabularies():
    words = [f"w{i}" for i in range(30)]
    shuffled = TOPICS[[2, 0, 3, 1], ::-1]
    order, affinity = match_topics(shuffled, TOPICS, (["new", *words[-2::-1]], words))
    assert order.tolist() == [1, 3, 0, 2]
    np.testing.assert_allclose(affinity, 1 - TOPICS[:, -1])
