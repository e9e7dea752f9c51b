import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace
from functools import reduce
from multiprocessing import get_context
from operator import add
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from mlstm_core import MLSTM, MLSTMFit, ModelInputError, match_topics, select_n_topics, simulate

MODEL = MLSTM(n_topics=8)


@pytest.fixture(scope="module")
def truth():
    return simulate(n_documents=3000, n_words=400, length=80, n_topics=8, n_groups=30)


@pytest.fixture(scope="module")
def data(truth):
    return truth.counts, truth.covariates, truth.responses


@pytest.fixture(scope="module")
def fit(truth, data):
    fit = MODEL.fit(*data)
    return fit.reordered(match_topics(fit.topic_word, truth.topic_word).order)


def assert_same_bits(first, second):
    for name in ("topic_word", "doc_topic", "coef", "coef_sd", "objective_trace"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))


def test_planted_topics_shares_and_coefficients_come_back(truth, fit):
    assert np.sqrt(fit.topic_word * truth.topic_word).sum(axis=1).min() > 0.97
    assert np.abs(fit.doc_topic - truth.doc_topic).mean() < 0.03
    assert 0.9 <= np.mean(np.abs(fit.coef - truth.coef) < 1.96 * fit.coef_sd) <= 0.98
    np.testing.assert_allclose(fit.topic_word.sum(axis=1), 1)
    np.testing.assert_allclose(fit.doc_topic.sum(axis=1), 1)


def test_planted_correlations_come_back(truth, fit):
    logs = np.log(truth.doc_topic)
    ratios = logs - logs.mean(axis=1, keepdims=True)
    residual = ratios - truth.covariates @ np.linalg.lstsq(truth.covariates, ratios)[0]
    np.testing.assert_allclose(fit.topic_correlation, np.corrcoef(residual.T), atol=0.1)


def test_the_objective_rises_until_it_converges(fit):
    assert fit.converged
    assert np.diff(fit.objective_trace).min() > -1e-4
    assert "converged after" in repr(fit)


def test_running_out_of_iterations_is_reported(data):
    steps = []
    fit = replace(MODEL, max_iterations=3).fit(
        *data, progress=lambda _, done, n: steps.append(done)
    )
    assert not fit.converged
    assert steps == [0, 1, 2, 3]


def test_the_result_cannot_be_changed(fit):
    with pytest.raises(FrozenInstanceError):
        fit.converged = False
    for array in (fit.topic_word, fit.doc_topic, fit.coef):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1


class Cluster:
    """Keeps blocks and states, and passes everything else through pickle, in reverse order."""

    def hold(self, blocks):
        self.blocks, self.states = [sent(block) for block in blocks], [None] * len(blocks)
        return self

    def run(self, step, shared):
        results = []
        for i in reversed(range(len(self.blocks))):
            self.states[i], result = sent(step)(self.blocks[i], sent(shared), self.states[i])
            results.insert(0, sent(result))
        return iter(results)

    def total(self, step, shared):
        return reduce(add, self.run(step, shared))


def sent(value):
    return pickle.loads(pickle.dumps(value))


def test_the_bits_do_not_depend_on_who_runs_the_blocks(data):
    cluster = Cluster()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as callers:
        fits = list(callers.map(lambda e: MODEL.fit(*data, executor=e), [None, one, cluster]))
    assert len(cluster.blocks) > 1
    assert_same_bits(fits[0], fits[1])
    assert_same_bits(fits[0], fits[2])


def test_a_new_process_gives_the_same_bits(data):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        assert_same_bits(process.submit(MODEL.fit, *data).result(), MODEL.fit(*data))


def test_transform_repeats_the_fit_for_any_batch(truth, fit):
    shares = fit.transform(truth.counts, truth.covariates)
    np.testing.assert_allclose(shares, fit.doc_topic, atol=0.02)
    alone = fit.transform(truth.counts[[5]], truth.covariates[[5]])
    np.testing.assert_allclose(alone[0], shares[5], atol=1e-5)
    blocks = list(fit.transform_blocks(truth.counts, truth.covariates.astype(bool)))
    assert len(blocks) > 1
    np.testing.assert_array_equal(np.vstack(blocks), shares)
    assert fit.transform(truth.counts[:0]).shape == (0, 8)


def test_an_empty_document_gets_its_industrys_usual_shares(truth, fit):
    shares = fit.transform(sparse.csr_array((8, 400)), np.eye(8))
    usual = truth.covariates.T @ np.log(truth.doc_topic) / truth.covariates.sum(axis=0)[:, None]
    usual = np.exp(usual) / np.exp(usual).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(shares, usual, atol=0.04)


def test_a_word_that_the_fit_never_saw_is_harmless(truth):
    counts = truth.counts[:600].toarray()
    fit = MODEL.fit(np.pad(counts, ((0, 0), (0, 1))))
    with_word = fit.transform(np.pad(counts[:50], ((0, 0), (0, 1)), constant_values=1))
    np.testing.assert_allclose(with_word, fit.doc_topic[:50], atol=0.05)


def test_predict_uses_the_group_or_else_the_mean_of_groups(truth, fit):
    counts, group = truth.counts[:300], np.arange(300) % 30
    expected = (truth.doc_topic[:300] * truth.coef[group]).sum(axis=1)
    assert np.corrcoef(fit.predict(counts, group), expected)[0, 1] > 0.85
    unseen = fit.predict(counts, np.full(300, -1))
    np.testing.assert_array_equal(unseen, fit.predict(counts, np.full(300, 30)))
    np.testing.assert_allclose(unseen, fit.transform(counts) @ fit.coef.mean(axis=0), atol=0.15)


def test_a_warm_start_keeps_the_numbering_and_ends_sooner(data, fit):
    again = MODEL.fit(*data, start=fit)
    assert np.sqrt(again.topic_word * fit.topic_word).sum(axis=1).min() > 0.995
    assert len(again.objective_trace) < len(fit.objective_trace)


def test_an_update_comes_close_to_a_full_fit_and_admits_new_groups(truth, fit):
    doc, group, value = truth.responses
    early, late = (doc < 2000) & (group < 28), doc >= 2000
    first = MODEL.fit(
        truth.counts[:2000], truth.covariates[:2000], (doc[early], group[early], value[early])
    )
    order = match_topics(first.topic_word, truth.topic_word).order
    responses = doc[late] - 2000, group[late], value[late]
    updated = first.reordered(order).update(truth.counts[2000:], truth.covariates[2000:], responses)
    assert updated.word_counts.sum() == pytest.approx(truth.counts.sum(), rel=1e-4)
    assert np.sqrt(updated.topic_word * fit.topic_word).sum(axis=1).min() > 0.995
    np.testing.assert_allclose(updated.coef[:28], fit.coef[:28], atol=0.4)
    np.testing.assert_allclose(updated.doc_topic, fit.doc_topic[2000:], atol=0.05)
    assert (first.coef.shape, updated.coef.shape) == ((28, 8), (30, 8))


@pytest.mark.parametrize("responses", [None, ([], [], [])])
@pytest.mark.parametrize("n_documents", [0, 10])
def test_an_update_without_responses_keeps_the_coefficients(truth, fit, n_documents, responses):
    updated = fit.update(truth.counts[:n_documents], responses=responses, n_groups=31)
    np.testing.assert_allclose(updated.coef[:30], fit.coef, atol=1e-6)
    np.testing.assert_allclose(updated.coef[30], fit.regression.pooled_coef, atol=1e-6)


def test_a_heavier_response_makes_topics_that_explain_more_of_it():
    short = simulate(n_documents=3000, n_words=300, length=8, n_topics=6, n_groups=1)
    doc, group, _ = short.responses
    value = short.counts[doc] @ np.random.default_rng(0).normal(size=300)
    noise = [
        MLSTM(6, response_weight=weight).fit(short.counts, responses=(doc, group, value))
        .regression.variances.noise[0]
        for weight in (0, 1, 10)
    ]  # fmt: skip
    assert noise[0] > noise[1] > noise[2]


def test_one_huge_document_takes_over_no_topic(truth):
    filing = np.zeros((1, 450))
    filing[0, 400:] = 5000
    counts = sparse.vstack([sparse.hstack([truth.counts, sparse.csr_array((3000, 50))]), filing])
    fit = MODEL.fit(counts)
    assert match_topics(fit.topic_word[:, :400], truth.topic_word).affinity.min() > 0.9


def test_a_saved_fit_opens_whole(truth, fit, tmp_path):
    fit.save(tmp_path / "model.parquet")
    loaded = MLSTMFit.load(tmp_path / "model.parquet")
    assert_same_bits(loaded, fit)
    assert_same_bits(*(f.update(truth.counts[:9], None, ([1], [2], [3.0])) for f in (loaded, fit)))
    assert [path.name for path in tmp_path.iterdir()] == ["model.parquet"]


def test_format_version_1_still_opens():
    """Saved from two topics, one of words 0 to 2 with response 1 and one of 3 to 5 with -1."""
    fit = MLSTMFit.load(Path(__file__).with_name("mlstm_version_1.parquet"))
    counts = np.kron(np.eye(2), [4, 4, 4])
    np.testing.assert_allclose(fit.transform(counts) @ fit.topic_word, counts / 12, atol=0.02)
    np.testing.assert_allclose(fit.update(counts).predict(counts, [0, 0]), [1, -1], atol=0.05)


def test_a_file_that_is_not_this_kind_of_model_is_refused(fit, tmp_path):
    path = tmp_path / "model.parquet"
    fit.save(path)
    table, damaged = pq.read_table(path), bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 0xFF
    path.write_bytes(damaged)
    with pytest.raises(ModelInputError, match="damaged"):
        MLSTMFit.load(path)
    pq.write_table(
        table.replace_schema_metadata({"model": "MLSTMFit", "format_version": "9"}), path
    )
    with pytest.raises(ModelInputError, match="format version 9"):
        MLSTMFit.load(path)
    pq.write_table(pa.table({"a": [1]}), path)
    with pytest.raises(ModelInputError, match="does not hold a saved MLSTMFit"):
        MLSTMFit.load(path)


def test_the_search_finds_the_planted_number_of_topics():
    planted = simulate(n_documents=800, n_words=200, length=60, n_topics=7, share_spread=2.5)
    selection = select_n_topics(planted.counts)
    assert selection.recommended == 7
    assert {6, 8} < {candidate.n_topics for candidate in selection.candidates}
    assert repr(selection).count("recommended") == 1
