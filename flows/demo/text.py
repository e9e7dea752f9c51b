"""Japanese headlines and bodies for the planted articles, written a column at a time.

Until it is whole, a text is a run of numbers, each standing for a word or a part of a frame.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from string import Formatter

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from flows.demo.companies import invent_word
from flows.demo.topics import PERSONNEL, TOPICS, PlantedTopic
from flows.demo.truth import NOT_A_TOPIC, SECOND_TOPIC_SHARE, DemoSize, Truth

Rows = NDArray[np.intp]
Pieces = NDArray[np.int32]
Frames = Callable[[PlantedTopic], Sequence[str]]

WORDS_A_SENTENCE = 4.5
# A word's frequency falls with its rank to this power.
DECAY, NAMING_DECAY = 0.6, 1.5
NUMBERS = [str(number) for number in range(30)]
GUIDE_STEPS = 1 << 14
JARGON_SENTENCE = "{jargon}と{jargon}、{jargon}、{jargon}や{jargon}など。"
KINDS = {NOT_A_TOPIC: PERSONNEL, **dict(enumerate(TOPICS))}


@dataclass(frozen=True)
class Writer:
    """Fills the topics' frames for blocks of `truth.articles`."""

    truth: Truth
    size: DemoSize
    rng: np.random.Generator
    _lexicon: dict[str, int] = field(default_factory=dict)

    def news(self, articles: pd.DataFrame) -> pa.Table:
        each = np.arange(len(articles))
        topic = articles["topic"].to_numpy()
        # Keywords reach the user dictionary, which keeps compounds such as 自社株買い whole.
        keywords = self._write(
            articles, each, topic, lambda kind: [f"{{{gap}}}" for gap in kind.words]
        )
        one_each = np.arange(len(articles) + 1)
        tickers = pa.array(articles["ticker"].tolist(), pa.string())
        return pa.table(
            {
                "article_id": pa.array(articles["article_id"]),
                "published_at": pa.array(articles["published_at"]),
                "headline": self._write(articles, each, topic, lambda kind: kind.headlines),
                "body": self._bodies(articles),
                "tickers": pa.ListArray.from_arrays(one_each, tickers),
                "keywords": pa.ListArray.from_arrays(one_each, keywords),
            }
        )

    def _bodies(self, articles: pd.DataFrame) -> pa.Array:
        lengths = self.rng.poisson(self.size.words / WORDS_A_SENTENCE, len(articles))
        article = np.arange(len(articles)).repeat(lengths)
        topic = np.where(
            self.rng.random(len(article)) < SECOND_TOPIC_SHARE,
            articles["second_topic"].to_numpy()[article],
            articles["topic"].to_numpy()[article],
        )
        jargon = [JARGON_SENTENCE] * 2 if self.size.extra_vocabulary else []
        return self._write(articles, article, topic, lambda kind: [*kind.sentences, *jargon])

    def _write(
        self, articles: pd.DataFrame, article: Rows, topic: Rows, frames: Frames
    ) -> pa.Array:
        """Each article's text: for each of its entries in `article`, a random frame of `topic`."""
        filled, lengths = [], np.empty(len(article), np.intp)
        for number, kind in KINDS.items():
            of_topic = np.flatnonzero(topic == number)
            choice = self.rng.integers(len(frames(kind)), size=len(of_topic))
            for chosen, frame in enumerate(frames(kind)):
                entries = of_topic[choice == chosen]
                parts = []
                for literal, gap, _, _ in Formatter().parse(frame):
                    parts += [self._pieces([literal])] if literal else []
                    parts += [self._fill(gap, number, articles, article[entries])] if gap else []
                filled.append((entries, parts))
                lengths[entries] = len(parts)
        starts = np.r_[0, lengths.cumsum()]
        pieces = np.empty(starts[-1], np.int32)
        for entries, parts in filled:
            first = starts[entries]
            for place, part in enumerate(parts):
                pieces[place:][first] = part
        return self._spelled(pieces, starts[article.searchsorted(np.arange(len(articles) + 1))])

    def _fill(self, gap: str, topic: int, articles: pd.DataFrame, rows: Rows) -> Pieces:
        kind, n = KINDS[topic], len(rows)
        match gap:
            case "company":
                names = self._pieces(self.truth.companies["name"].tolist())
                return names[np.asarray(articles["stock"], np.intp)[rows]]
            case "number":
                return self._pieces(NUMBERS)[self.rng.integers(2, len(NUMBERS), n)]
            case "tone":
                good, bad = self._draw(kind.good or kind.bad, n), self._draw(kind.bad, n)
                return np.where(articles["tone"].to_numpy()[rows] > 0, good, bad)
            case "jargon":
                numbers = range(topic % len(TOPICS), self.size.extra_vocabulary, len(TOPICS))
                return self._draw(_jargon(numbers), n)
        decay = NAMING_DECAY if gap == next(iter(kind.words)) else DECAY
        words = self._draw(kind.words[gap], n, decay)
        if gap not in kind.later:
            return words
        is_later = self.rng.random(n) < articles["day"].to_numpy()[rows] / len(self.truth.sessions)
        return np.where(is_later, self._draw(kind.later[gap], n, decay), words)

    def _draw(self, words: Sequence[str], n: int, decay: float = DECAY) -> Pieces:
        """Earlier words are commoner, as in real text."""
        edges, guide = _ranks(len(words), decay)
        chance = self.rng.random(n)
        rank = guide[(chance * GUIDE_STEPS).astype(np.intp)]
        unsure = np.flatnonzero(rank < 0)
        rank[unsure] = edges.searchsorted(chance[unsure], side="right")
        return self._pieces(words).take(rank)

    def _pieces(self, texts: Sequence[str]) -> Pieces:
        known = self._lexicon
        return np.array([known.setdefault(text, len(known)) for text in texts], np.int32)

    def _spelled(self, pieces: Pieces, starts: Rows) -> pa.Array:
        """Arrow lays strings end to end, so joining them is only a matter of fewer offsets."""
        _, offsets, letters = pa.array(list(self._lexicon)).take(pieces).buffers()
        fewer = pa.py_buffer(np.frombuffer(offsets, np.int32)[starts])
        return pa.StringArray.from_buffers(len(starts) - 1, fewer, letters)


@cache
def _ranks(n_words: int, decay: float) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The ranks' cumulative chances, and a guide that spares most searches of them.

    It has the rank for each of many equal steps of chance, or -1 where a step holds two.
    """
    weights = np.arange(1, n_words + 1) ** -decay
    edges = weights.cumsum() / weights.cumsum()[-1]
    at_steps = edges.searchsorted(np.linspace(0, 1, GUIDE_STEPS + 1), side="right")
    return edges, np.where(np.diff(at_steps), -1, at_steps[:-1]).astype(np.int32)


@cache
def _jargon(numbers: range) -> list[str]:
    return [invent_word(number, 4) for number in numbers or [0]]
