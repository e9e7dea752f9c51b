"""The word-context matrix S, which a skip-gram with negative sampling factorises implicitly."""

import numpy as np
from scipy import sparse

from mlstm_core.errors import ModelInputError

MAX_PAIRS = 100_000_000
"""Entries of S, at 8 bytes each and twice that while it is put together."""
BLOCK_PAIRS = 4_000_000
"""S is made in blocks of words that meet about this many pairs, so that the limit is met early."""


def context_matrix(counts: sparse.csr_array, negative_samples: float) -> sparse.csr_array:
    """(V, V) S = max(PMI - log negative_samples, 0), a text being one window."""
    by_word = sparse.csr_array(counts.T)
    pair_totals = by_word @ counts.sum(axis=1, dtype=np.float64)
    log_totals = np.log(pair_totals, where=pair_totals > 0, out=np.zeros_like(pair_totals))
    offset = np.log(pair_totals.sum() / negative_samples)

    most_pairs = np.minimum(by_word.astype(bool) @ np.diff(counts.indptr), counts.shape[1])
    cuts = np.flatnonzero(np.diff(most_pairs.cumsum() // BLOCK_PAIRS)) + 1
    blocks, n_pairs = [], 0
    for words in np.split(np.arange(counts.shape[1]), cuts):
        block = by_word[words] @ counts
        own = np.repeat(offset - log_totals[words], np.diff(block.indptr))
        block.data[:] = np.maximum(np.log(block.data) + own - log_totals[block.indices], 0)
        block.eliminate_zeros()
        if (n_pairs := n_pairs + block.nnz) > MAX_PAIRS:
            raise ModelInputError(
                f"the texts hold more than {MAX_PAIRS:,} related pairs of words. SeaNMF is for "
                "short texts: shorten them, keep fewer words, or use the MLSTM."
            )
        blocks.append(block)
    return sparse.vstack(blocks, format="csr")
