"""The word counts as a sparse matrix, to and from their table."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy import sparse

from flows.graph.text import COUNTS, VOCABULARY
from flows.stages.interface import BLOCK_ROWS, Inputs


def read_counts(inputs: Inputs) -> sparse.csr_array:
    """Articles by words, in the order of those two tables. Needs COUNTS and VOCABULARY."""
    n_words = inputs.rows(VOCABULARY)
    blocks = [as_matrix(block, n_words) for block in inputs.arrow_blocks(COUNTS)]
    return sparse.vstack(blocks, format="csr")


def as_matrix(block: pa.Table, n_words: int) -> sparse.csr_array:
    """Rows of the counts table as rows of a matrix."""
    words, counts = (block[name].combine_chunks() for name in ("words", "counts"))
    offsets = words.offsets.to_numpy()
    entries = (np.array(counts.flatten()), np.array(words.flatten()), offsets - offsets[0])
    return sparse.csr_array(entries, shape=(len(block), n_words))


def count_blocks(counts: sparse.csr_array) -> Iterator[pa.Table]:
    """A matrix as blocks of the counts table."""
    for start in range(0, counts.shape[0], BLOCK_ROWS):
        block = counts[start : start + BLOCK_ROWS]
        offsets = block.indptr.astype(np.int32)
        columns = {"words": block.indices, "counts": block.data}
        yield pa.table({n: pa.ListArray.from_arrays(offsets, v) for n, v in columns.items()})
