import numpy as np
import pytest
from scipy import sparse

from mlstm_core.kernels.words import Rows, block_slices


@pytest.fixture(params=[1, 7, 8, 50], ids=lambda k: f"{k} topics")
def tables(request):
    """Documents with 0 to 9 distinct words, which covers every way to end a group of four."""
    rng = np.random.default_rng(0)
    counts = np.tril(rng.integers(1, 6, (10, 12)), -1)
    return counts, rng.random((10, request.param)) + 0.01, rng.random((12, request.param)) + 0.01


def test_products_equal_their_dense_twins(tables):
    counts, by_doc, by_word = tables
    rows = Rows.of(sparse.csr_array(counts))
    np.testing.assert_allclose(rows.times(by_word), counts @ by_word, rtol=1e-5)
    np.testing.assert_allclose(rows.transposed_times(by_doc), counts.T @ by_doc, rtol=1e-5)
    np.testing.assert_array_equal(rows.lengths(), counts.sum(axis=1))


def test_ratios_equal_their_dense_twins(tables):
    counts, by_doc, by_word = tables
    rows, mixed = Rows.of(sparse.csr_array(counts)), by_doc @ by_word.T
    ratios, mixtures = rows.doc_ratios(by_doc, by_word)
    np.testing.assert_allclose(ratios, counts / mixed @ by_word, rtol=1e-5)
    np.testing.assert_allclose(mixtures, mixed[counts > 0], rtol=1e-5)
    expected = (counts / mixed).T @ by_doc
    np.testing.assert_allclose(rows.word_ratios(by_doc, by_word), expected, rtol=1e-5)


def test_a_table_of_the_wrong_size_never_reaches_the_loop(tables):
    counts, by_doc, by_word = tables
    with pytest.raises(ValueError, match="a table has shape"):
        Rows.of(sparse.csr_array(counts)).doc_ratios(by_doc, by_word[:-1])


@pytest.mark.parametrize("n_documents", [0, 1, 5000, 100_000])
def test_blocks_hold_every_document_once(n_documents):
    blocks = block_slices(sparse.eye_array(n_documents, 10, format="csr"))
    documents = np.arange(n_documents)
    np.testing.assert_array_equal(np.concatenate([documents[b] for b in blocks]), documents)
