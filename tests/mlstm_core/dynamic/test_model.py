import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlstm_core import MLSTM, DynamicTopicFit, DynamicTopicModel, ModelInputError, match_topics
from tests.mlstm_core.dynamic.planted import plant

SIZES = [150, 40, 300, 0, 0, 200, 10, 250, 150, 200]
DRIFTS = [0, 0.01, 0.05, 0.2]
MODEL = DynamicTopicModel(len(DRIFTS), seed=0)


@pytest.fixture(scope="module")
def truth():
    return plant(SIZES, DRIFTS, seed=7)


@pytest.fixture(scope="module")
def fit(truth):
    return MODEL.fit(truth.counts, truth.period)


@pytest.fixture(scope="module")
def order(truth, fit):
    return match_topics(fit.topic_word.mean(axis=0), truth.topic_word.mean(axis=0)).order


def test_drifting_words_come_back_in_every_period_even_the_empty_ones(truth, fit, order):
    assert fit.converged
    assert np.sqrt(fit.topic_word[:, order] * truth.topic_word).sum(axis=2).min() > 0.95
    change = [
        np.sqrt(words[-1]) - np.sqrt(words[0])
        for words in (fit.topic_word[:, order[-1]], truth.topic_word[:, -1])
    ]
    assert np.corrcoef(change)[0, 1] > 0.9


def test_each_topic_learns_its_own_drift(fit, order):
    assert fit.word_drift[order[0]] < 0.003
    assert_allclose(np.log(fit.word_drift[order[1:]]), np.log(DRIFTS[1:]), atol=1)


def test_prevalence_follows_the_planted_rise(truth, fit, order):
    for period in np.flatnonzero(np.array(SIZES) > 100):
        planted = truth.doc_topic[truth.period == period].mean(axis=0)
        assert_allclose(fit.prevalence[period, order], planted, atol=0.05)
    assert (np.diff(fit.prevalence[2:6, order[0]]) > 0).all()


def test_documents_keep_their_order(truth, fit, order):
    assert np.abs(fit.doc_topic[:, order] - truth.doc_topic).mean() < 0.06
    assert_allclose(
        fit.transform(truth.counts[:50], truth.period[:50]), fit.doc_topic[:50], atol=0.03
    )
    assert fit.transform(truth.counts[:0], []).shape == (0, len(DRIFTS))


def test_times_stand_for_empty_periods(truth, fit):
    times, packed = np.unique(truth.period, return_inverse=True)
    spaced = MODEL.fit(truth.counts, packed, times=times)
    assert np.abs(spaced.topic_word - fit.topic_word[times]).sum(axis=2).max() < 0.02


@pytest.mark.parametrize("periods", [[0], [3], [0, 9]])
def test_awkward_periods_and_empty_documents_give_distributions(truth, periods):
    counts = sparse.vstack([truth.counts[:80], sparse.csr_array((2, 300))])
    fit = MODEL.fit(counts, np.resize(periods, 82))
    assert fit.topic_word.shape == (max(periods) + 1, len(DRIFTS), 300)
    for table in fit.topic_word, fit.prevalence, fit.doc_topic:
        assert_allclose(table.sum(axis=-1), 1, rtol=1e-5)


def test_a_start_keeps_its_numbers_and_a_given_drift_stays(truth):
    start = MLSTM(len(DRIFTS), seed=1).fit(truth.counts).reordered([2, 0, 3, 1])
    fit = DynamicTopicModel(len(DRIFTS), word_drift=0.005).fit(
        truth.counts, truth.period, start=start
    )
    assert_array_equal(match_topics(fit.topic_word[5], start.topic_word).order, range(len(DRIFTS)))
    assert_array_equal(fit.word_drift, 0.005)
    with pytest.raises(ModelInputError, match="start has 4 topics"):
        DynamicTopicModel(3).fit(truth.counts, truth.period, start=start)


def test_a_fit_repeats_reports_progress_and_survives_saving(truth, fit, tmp_path):
    steps = []
    MODEL.fit(truth.counts, truth.period, progress=lambda *step: steps.append(step)).save(
        tmp_path / "m"
    )
    loaded = DynamicTopicFit.load(tmp_path / "m")
    for name, value in vars(fit).items():
        assert_array_equal(getattr(loaded, name), value)
    assert steps[-1][1] == len(fit.objective_trace)
    assert not fit.topic_word.flags.writeable
    assert "10 periods" in repr(loaded)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": -np.eye(4)}, "negative"),
        ({"counts": np.ones((4, 1))}, "fewer topics"),
        ({"period": [0, 1]}, "period has shape"),
        ({"period": [0, 1, 2, -1]}, "whole numbers"),
        ({"period": [0, 1, 2, 0.5]}, "whole numbers"),
        ({"period": [0, 1, 2, 20240105]}, "whole numbers"),
        ({"times": [0, 1, 1, 2]}, "rising"),
        ({"times": [0, 1]}, "each of 4 periods"),
        ({"counts": sparse.eye_array(4, 50_000), "period": [0, 1, 2, 9000]}, "longer periods"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ModelInputError, match=message):
        DynamicTopicModel(2).fit(**{"counts": np.eye(4), "period": range(4)} | change)


@pytest.mark.parametrize("setting", [{"n_topics": 1}, {"seed": -1}, {"word_drift": np.nan}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ModelInputError, match=next(iter(setting))):
        DynamicTopicModel(**setting)
