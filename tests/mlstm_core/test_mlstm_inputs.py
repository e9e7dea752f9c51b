import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from mlstm_core import MLSTM, ModelInputError

COUNTS = np.random.default_rng(0).poisson(0.7, (30, 12))
MODEL = MLSTM(3, max_iterations=12)


def with_cell(value):
    counts = COUNTS.astype(float)
    counts[4, 2] = value
    return sparse.csr_array(counts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"counts": with_cell(-1)}, "counts must be from 0"),
        ({"counts": with_cell(np.nan)}, "counts must be from 0"),
        ({"counts": with_cell(np.inf)}, "counts must be from 0"),
        ({"counts": COUNTS[0]}, r"counts has shape \(12,\)"),
        ({"counts": ["some", "text"]}, "counts must be a matrix"),
        ({"counts": sparse.csr_array(([1], [50], [0, 1]), (1, 3))}, "counts must be a matrix"),
        ({"counts": 0 * COUNTS}, "counts holds no words"),
        ({"counts": COUNTS[:2]}, "n_topics is 3, but counts has only 2"),
        ({"covariates": np.ones((29, 2))}, r"covariates has shape \(29, 2\); expected \(30, P\)"),
        ({"covariates": with_cell(np.nan)}, "covariates holds NaN.* row 4"),
        ({"covariates": [["bank"]] * 30}, "covariates must hold numbers"),
        ({"responses": ([0], [0])}, "responses must be three arrays"),
        ({"responses": ([0, 1], [0], [1.0])}, r"responses: doc has shape \(2,\)"),
        ({"responses": ([30], [0], [1.0])}, "responses: doc must hold whole numbers from 0 to 29"),
        ({"responses": ([0], [0.5], [1.0])}, "responses: group must hold whole numbers"),
        ({"responses": ([0], [2], [1.0]), "n_groups": 2}, "responses: group .* from 0 to 1"),
        ({"responses": ([0], [0], [np.nan])}, "responses: value holds NaN"),
        ({"responses": ([0], [99_999], [1.0]), "n_topics": 200}, "100,000 groups of 200 topics"),
        ({"start": "yesterday"}, "start must be an MLSTMFit"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    arguments = {"counts": COUNTS, **arguments}
    with pytest.raises(ModelInputError, match=message):
        MLSTM(arguments.pop("n_topics", 3)).fit(**arguments)


@pytest.mark.parametrize(
    "setting",
    [{"n_topics": 1}, {"n_topics": 2.5}, {"seed": -1}, {"word_prior": 0}, {"tolerance": np.nan}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ModelInputError, match=next(iter(setting))):
        MLSTM(**setting)


def test_new_documents_must_match_the_fit():
    fit = MODEL.fit(COUNTS, np.ones((30, 2)))
    with pytest.raises(ModelInputError, match="counts has 11 columns; expected the fit's 12"):
        fit.transform(COUNTS[:, 1:])
    with pytest.raises(ModelInputError, match=r"expected \(30, 2\)"):
        fit.transform(COUNTS, np.ones((30, 3)))
    with pytest.raises(ModelInputError, match="no responses"):
        fit.predict(COUNTS, np.zeros(30))
    with pytest.raises(ModelInputError, match="order must name each topic once"):
        fit.reordered([0, 0, 1])


def test_every_form_of_the_counts_gives_the_same_fit_and_stays_unchanged():
    docs, words = np.nonzero(np.ones_like(COUNTS))
    halves = np.repeat(COUNTS[docs, words] / 2, 2).astype(np.float32)
    untidy = sparse.csr_array((halves.copy(), np.repeat(words, 2), np.arange(31) * 24))
    expected = MODEL.fit(COUNTS).topic_word
    for counts in (sparse.csc_matrix(COUNTS), sparse.coo_array(COUNTS.astype(np.uint8)), untidy):
        np.testing.assert_array_equal(MODEL.fit(counts).topic_word, expected)
    np.testing.assert_array_equal(untidy.data, halves)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    seed=st.integers(0, 1000),
    kind=st.sampled_from(
        ["random", "identical", "one word each", "mostly empty", "three by three"]
    ),
    count_scale=st.sampled_from([1e-8, 0.01, 1, 1e8]),
    covariate_scale=st.sampled_from([0, 1e-200, 1, 1e29]),
    response_scale=st.sampled_from([0, 1e-200, 1e-40, 1, 1e29]),
    spread=st.sampled_from([0, 1]),
    weight=st.sampled_from([0, 1, 1e4]),
    word_prior=st.sampled_from([1e-6, 0.02, 1e3]),
)
def test_no_input_gives_nan(
    seed, kind, count_scale, covariate_scale, response_scale, spread, weight, word_prior
):
    rng = np.random.default_rng(seed)
    counts = {
        "random": COUNTS,
        "identical": np.ones((30, 12)),
        "one word each": np.eye(12)[np.arange(30) % 12],
        "mostly empty": COUNTS * (np.arange(30) < 4)[:, None],
        "three by three": np.eye(3),
    }[kind] * count_scale
    n = len(counts)
    collinear = np.tile(np.eye(2)[np.arange(n) % 2], 2) * covariate_scale
    doc, group, value = rng.integers(n, size=20), rng.integers(4, size=20), rng.normal(size=20)
    model = MLSTM(3, seed, response_weight=weight, word_prior=word_prior, max_iterations=12)
    fit = model.fit(counts, collinear, (doc, group, (value * spread + 1) * response_scale))
    updated = fit.update(counts, collinear + 1, (doc, group + 1, value))
    results = [fit.transform(counts), fit.predict(counts, np.zeros(n)), fit.objective_trace]
    for each in (fit, updated):
        results += [
            each.topic_word,
            each.doc_topic,
            each.coef,
            each.coef_sd,
            each.topic_correlation,
        ]
    assert all(np.isfinite(result).all() for result in results)
