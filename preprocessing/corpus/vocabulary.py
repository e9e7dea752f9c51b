"""Bags of words, and the choice of the words that the model sees."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from preprocessing.text.lists import as_lists, encode

WordLists = Iterable[Iterable[str]]

# Few enough that a block is transposed within the processor's cache.
_ARTICLES_AT_ONCE = 5_000
_STOCKS_AT_ONCE = 50


@dataclass(frozen=True)
class Bags:
    """``counts`` is articles by ``words``."""

    counts: sparse.csr_array
    words: pd.Index

    @classmethod
    def of(cls, blocks: Iterable[WordLists], max_words: int = 0) -> Self:
        """Count the first ``max_words`` words of each article (0 for all), block by block."""
        ids: dict[str, int] = {}

        def counted(block: WordLists) -> sparse.csr_array:
            lists = as_lists(block)
            if max_words and (pc.max(pc.list_value_length(lists)).as_py() or 0) > max_words:
                lists = pc.list_slice(lists, 0, max_words)
            rows, codes, words = encode(lists)
            columns = np.array([ids.setdefault(word, len(ids)) for word in words], dtype=np.int32)
            entries = np.ones(len(rows), dtype=np.int32), (rows.astype(np.int32), columns[codes])
            # By way of columns, whose rows are in order already, nothing needs sorting.
            return sparse.csc_array(entries, shape=(len(lists), len(ids))).tocsr()

        return cls(_stack(map(counted, blocks)), pd.Index(list(ids), dtype="str"))

    def take(self, rows: ArrayLike) -> Self:
        """The bags of some articles, by position or by mask."""
        return type(self)(self.counts[np.asarray(rows)], self.words)

    def counts_of(self, vocabulary: Sequence[str] | pd.Series) -> sparse.csr_array:
        """Articles by the words of a vocabulary, in its order. Other words are left out."""
        return _stack(self.blocks_of(vocabulary))

    def blocks_of(
        self, vocabulary: Sequence[str] | pd.Series, rows: ArrayLike | None = None
    ) -> Iterator[sparse.csr_array]:
        """``counts_of`` in one or more blocks, for all articles or those at the given positions."""
        columns = self.words.get_indexer(pd.Index(vocabulary))
        rows = np.arange(self.counts.shape[0]) if rows is None else np.asarray(rows)
        for start in range(0, max(len(rows), 1), _ARTICLES_AT_ONCE):
            block = self.counts[rows[start : start + _ARTICLES_AT_ONCE]].tocsc()
            block.resize((block.shape[0], len(self.words) + 1))  # Empty, for the words at -1.
            yield block[:, columns].tocsr()

    def lengths(self, vocabulary: Sequence[str] | pd.Series) -> NDArray[np.int32]:
        """How many words of a vocabulary each article has."""
        return np.asarray(self.counts @ self.words.isin(vocabulary))


def _stack(blocks: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """As wide as the last block. ``sparse.vstack`` would hold everything twice."""
    data, indices, lengths, width = bytearray(), bytearray(), [np.zeros(1, np.int32)], 0
    for block in blocks:
        data += block.data.astype(np.int32, copy=False).data
        indices += block.indices.astype(np.int32, copy=False).data
        lengths.append(np.diff(block.indptr))
        width = block.shape[1]
    ends = np.cumsum(np.concatenate(lengths))
    ends = ends.astype(sparse.get_index_dtype(maxval=ends[-1]))
    entries = np.frombuffer(data, np.int32), np.frombuffer(indices, np.int32), ends
    return sparse.csr_array(entries, shape=(len(ends) - 1, width))


@dataclass(frozen=True)
class VocabularyFilter:
    """Which words are worth modelling.

    A word needs ``min_count`` uses in ``min_articles`` articles. The ``drop_commonest`` share of
    all distinct words goes, and so does a word that belongs to one stock by more than
    ``max_stock_share``. Of the rest, the ``max_size`` commonest stay.
    """

    min_count: int = 1
    min_articles: int = 3
    drop_commonest: float = 0.0
    max_stock_share: float = 0.5
    max_size: int = 30_000

    def choose(self, bags: Bags, tickers: WordLists) -> pd.DataFrame:
        """``word``, ``count`` and ``n_articles``, commonest first, from these articles alone."""
        counts = bags.counts
        present = sparse.csr_array(
            (np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape
        )
        everywhere = np.ones(counts.shape[0], counts.dtype)  # `sum` would copy them to 64 bits.
        uses, n_articles = ((everywhere @ matrix).astype(np.int64) for matrix in (counts, present))
        words = pd.DataFrame({"word": bags.words, "count": uses, "n_articles": n_articles})
        shared = _stock_shares(present, n_articles, tickers) <= self.max_stock_share
        words = words[words["count"] > 0].sort_values(["count", "word"], ascending=[False, True])
        words = words.iloc[int(self.drop_commonest * len(words)) :]
        frequent = (words["count"] >= self.min_count) & (words["n_articles"] >= self.min_articles)
        return words[frequent & shared[words.index]].head(self.max_size).reset_index(drop=True)


def _stock_shares(
    present: sparse.csr_array, totals: NDArray[np.int64], tickers: WordLists
) -> NDArray[np.float64]:
    """How far each word belongs to a single stock, as products and executives do.

    With p the share of the word's articles that are on a stock and b that stock's share of all
    articles, it is the largest (p - b) / (1 - b): 0 for a word spread as the news is, and 1 for a
    word of one stock alone. A corpus on one stock loses nothing.
    """
    n_articles, n_words = present.shape
    rows, codes, stocks = encode(as_lists(tickers))
    entries = np.ones(len(rows), dtype=np.int32), (codes, rows.astype(np.int32))
    tagged = sparse.csr_array(entries, shape=(len(stocks), n_articles))
    shares = np.zeros(n_words)
    for first in range(0, len(stocks), _STOCKS_AT_ONCE):
        some = tagged[first : first + _STOCKS_AT_ONCE]
        together = (some @ present).tocoo()
        base = (some.sum(axis=1) / n_articles)[together.row]
        excess = together.data / totals[together.col] - base
        above = excess > 0
        np.maximum.at(shares, together.col[above], excess[above] / (1 - base[above]))
    return shares
