"""Bags of words, and the choice of the words that the model sees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from preprocessing.text.lists import as_lists, encode

WordLists = Iterable[Iterable[str]]


@dataclass(frozen=True)
class Bags:
    """``counts`` is articles by ``words``."""

    counts: sparse.csr_array
    words: pd.Index

    @classmethod
    def of(cls, blocks: Iterable[WordLists], max_words: int = 0) -> Self:
        """Count the first ``max_words`` words of each article (0 for all), block by block."""
        ids: dict[str, int] = {}
        parts = [sparse.csr_array((0, 0), dtype=np.int32)]
        for block in blocks:
            lists = as_lists(block)
            rows, codes, words = encode(pc.list_slice(lists, 0, max_words) if max_words else lists)
            columns = np.array([ids.setdefault(word, len(ids)) for word in words], dtype=np.int32)
            entries = np.ones(len(rows), dtype=np.int32), (rows.astype(np.int32), columns[codes])
            parts.append(sparse.csr_array(entries, shape=(len(lists), len(ids))))
        for part in parts:
            part.resize((part.shape[0], len(ids)))
        return cls(sparse.vstack(parts, format="csr"), pd.Index(list(ids), dtype="str"))

    def take(self, rows: ArrayLike) -> Self:
        """The bags of some articles, by position or by mask."""
        return type(self)(self.counts[np.asarray(rows)], self.words)

    def counts_of(self, vocabulary: Sequence[str] | pd.Series) -> sparse.csr_array:
        """Articles by the words of a vocabulary, in its order. Other words are left out."""
        places = pd.Index(vocabulary).get_indexer(self.words).astype(np.int32)
        known = np.flatnonzero(places >= 0).astype(np.int32)
        entries = np.ones(len(known), dtype=np.int32), (known, places[known])
        counts = self.counts @ sparse.csr_array(entries, shape=(len(self.words), len(vocabulary)))
        counts.sort_indices()
        return counts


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
        present = bags.counts.astype(bool).astype(np.int32)
        words = pd.DataFrame(
            {
                "word": bags.words,
                "count": bags.counts.sum(axis=0, dtype=np.int64),
                "n_articles": present.sum(axis=0, dtype=np.int64),
            }
        )
        shared = _stock_shares(present, tickers) <= self.max_stock_share
        words = words[words["count"] > 0].sort_values(["count", "word"], ascending=[False, True])
        words = words.iloc[int(self.drop_commonest * len(words)) :]
        frequent = (words["count"] >= self.min_count) & (words["n_articles"] >= self.min_articles)
        return words[frequent & shared[words.index]].head(self.max_size).reset_index(drop=True)


def _stock_shares(present: sparse.csr_array, tickers: WordLists) -> NDArray[np.float64]:
    """How far each word belongs to a single stock, as products and executives do.

    With p the share of the word's articles that are on a stock and b that stock's share of all
    articles, it is the largest (p - b) / (1 - b): 0 for a word spread as the news is, and 1 for a
    word of one stock alone. A corpus on one stock loses nothing.
    """
    n_articles, n_words = present.shape
    rows, codes, stocks = encode(as_lists(tickers))
    entries = np.ones(len(rows), dtype=np.int32), (codes, rows.astype(np.int32))
    tagged = sparse.csr_array(entries, shape=(len(stocks), n_articles))
    together = (tagged @ present).tocoo()
    base = (tagged.sum(axis=1) / max(n_articles, 1))[together.row]
    excess = together.data / present.sum(axis=0)[together.col] - base
    shares = np.zeros(n_words)
    above = excess > 0
    np.maximum.at(shares, together.col[above], excess[above] / (1 - base[above]))
    return shares
