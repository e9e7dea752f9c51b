"""All that can be said of an article from the article alone."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.errors import InputError
from preprocessing.limits import MAX_ARTICLE_CHARACTERS
from preprocessing.text.cleaning import as_strings, clean, clean_terms, join_lines
from preprocessing.text.lists import as_lists, concatenate, decode, encode
from preprocessing.text.rules import Rules
from preprocessing.text.tagging import CompanyTagger
from preprocessing.text.tokeniser import Tokeniser

NEWS_COLUMNS = ["article_id", "headline", "body", "tickers", "keywords"]

# Long beside the cost of sending a task, and short enough that the workers finish together.
TASK_CHARACTERS = 400_000
# One in hand and one waiting.
TASKS_PER_WORKER = 2
# How many finished tasks may wait for an earlier one.
MAX_TASKS_AHEAD = 32


@dataclass(frozen=True)
class Analyser:
    """Excludes, tags and tokenises articles. No article's result depends on another's.

    Only the first ``max_characters`` of a body are read, or all of it for 0.
    """

    tokeniser: Tokeniser
    rules: Rules
    tagger: CompanyTagger | None = None
    max_characters: int = 0

    def analyse(self, news: pd.DataFrame) -> pd.DataFrame:
        """A row for each row of ``news``, which has the ``NEWS_COLUMNS``.

        The columns are ``article_id``; ``tickers``, found in the text where the article has none;
        ``words``, from keywords, headline and body in that order; ``reason``, which is null unless
        a rule excludes the article; and what ``find_rewrites`` needs: ``story`` (the headline
        without labels), ``version`` and ``body_hash``.
        """
        _check_sizes(news)
        headlines = clean(news["headline"])
        bodies = clean(news["body"].astype("str").str.slice(stop=self.max_characters or None))
        keyword_rows, keyword_codes, keywords = encode(as_lists(news["keywords"]))
        keywords = clean_terms(keywords)

        reasons = self.rules.reasons(
            headlines, bodies, decode(keyword_rows, keyword_codes, keywords, len(news))
        )
        stories, texts = self.rules.strip(headlines, bodies)

        splitter = self.tokeniser.splitter
        added = [splitter.keyword(keyword) for keyword in keywords]
        words = splitter.split(join_lines(stories, texts))
        words = concatenate(decode(keyword_rows, keyword_codes, added, len(news)), words)
        columns = {
            "article_id": news["article_id"],
            "tickers": self._tickers(news["tickers"], join_lines(headlines, bodies)),
            "words": pd.arrays.ArrowExtensionArray(words),
            "reason": pd.array(reasons, dtype="str"),
            "story": pd.array(pc.ascii_trim_whitespace(stories), dtype="str"),
            "version": self.rules.versions(headlines),
            "body_hash": _fingerprints(texts),
        }
        return pd.DataFrame(columns, index=news.index)

    def analyse_blocks(
        self, blocks: Iterable[pd.DataFrame], executor: Executor | None = None, workers: int = 1
    ) -> Iterator[pd.DataFrame]:
        """``analyse`` over any amount of news, in order and in bounded memory.

        The caller does a task itself whenever the executor's ``workers`` have enough, as while
        they start, so leave it a core. Threads will do for Japanese; English needs processes.
        """
        queue_length = TASKS_PER_WORKER * workers
        pending: deque[Future[pd.DataFrame]] = deque()
        for task in (task for block in blocks for task in _tasks(block)):
            if executor and sum(not future.done() for future in pending) < queue_length:
                pending.append(executor.submit(self.analyse, task))
            else:
                pending.append(Future())
                pending[-1].set_result(self.analyse(task))
            while pending and (pending[0].done() or len(pending) > queue_length + MAX_TASKS_AHEAD):
                yield pending.popleft().result()
        for future in pending:
            yield future.result()

    def _tickers(self, given: pd.Series, texts: pa.Array) -> list[list[str]]:
        tickers: list[list[str]] = as_lists(given).to_pylist()
        if self.tagger:
            untagged = np.flatnonzero([not some for some in tickers])
            for row, found in zip(untagged, self.tagger.tag(texts.take(untagged)), strict=True):
                tickers[row] = found
        return tickers


def _lengths(news: pd.DataFrame) -> NDArray[np.int64]:
    lengths = (pc.utf8_length(as_strings(news[part])) for part in ("headline", "body"))
    return np.asarray(pc.add(*lengths))


def _check_sizes(news: pd.DataFrame) -> None:
    too_long = news["article_id"][_lengths(news) > MAX_ARTICLE_CHARACTERS]
    if len(too_long):
        raise InputError(
            f"The article {too_long.iloc[0]} is longer than {MAX_ARTICLE_CHARACTERS:,} characters. "
            "Shorten it or leave it out."
        )


def _tasks(news: pd.DataFrame) -> Iterator[pd.DataFrame]:
    numbers = np.cumsum(_lengths(news)) // TASK_CHARACTERS
    for _, task in news.groupby(numbers):
        yield task


def _fingerprints(texts: pa.Array) -> NDArray[np.int64]:
    """Equal for texts that differ only in spacing, and 0 for an empty one."""
    packed = pc.replace_substring(pc.replace_substring(texts, " ", ""), "\n", "")
    utf8 = packed.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    hashes = pd.util.hash_array(utf8, categorize=False)
    return np.where(np.asarray(pc.binary_length(packed)) > 0, hashes.view(np.int64), 0)
