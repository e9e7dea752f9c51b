"""Japanese headlines and bodies for the planted articles, written a column at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from string import Formatter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flows.demo.companies import invent_word
from flows.demo.topics import PERSONNEL, TOPICS, PlantedTopic
from flows.demo.truth import NOT_A_TOPIC, SECOND_TOPIC_SHARE, DemoSize, Truth

Rows = NDArray[np.intp]
Frames = Callable[[PlantedTopic], Sequence[str]]

WORDS_A_SENTENCE = 4.5
# A word's frequency falls with its rank to this power.
DECAY, NAMING_DECAY = 0.6, 1.5
JARGON_SENTENCE = "{jargon}と{jargon}、{jargon}、{jargon}や{jargon}など。"
KINDS = {NOT_A_TOPIC: PERSONNEL, **dict(enumerate(TOPICS))}


@dataclass(frozen=True)
class Writer:
    """Fills the topics' frames for blocks of `truth.articles`."""

    truth: Truth
    size: DemoSize
    rng: np.random.Generator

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
        sentences = self._write(articles, article, topic, lambda kind: [*kind.sentences, *jargon])
        return pc.binary_join(pa.ListArray.from_arrays(np.r_[0, lengths.cumsum()], sentences), "")

    def _write(
        self, articles: pd.DataFrame, article: Rows, topic: Rows, frames: Frames
    ) -> pa.Array:
        """One text for each entry of `article`, from a random frame of its topic."""
        texts, places = [], []
        for number, kind in KINDS.items():
            of_topic = np.flatnonzero(topic == number)
            choice = self.rng.integers(len(frames(kind)), size=len(of_topic))
            for chosen, frame in enumerate(frames(kind)):
                places.append(of_topic[choice == chosen])
                rows = articles[["stock", "day", "tone"]].iloc[article[places[-1]]]
                parts: list[str | pa.Array] = []
                for literal, gap, _, _ in Formatter().parse(frame):
                    parts += [literal, self._fill(gap, number, rows)] if gap else [literal]
                texts.append(pc.binary_join_element_wise(*parts, ""))
        return pa.concat_arrays(texts).take(np.concatenate(places).argsort())

    def _fill(self, gap: str, topic: int, rows: pd.DataFrame) -> pa.Array:
        kind, n = KINDS[topic], len(rows)
        match gap:
            case "company":
                return pa.array(self.truth.companies["name"].tolist()).take(pa.array(rows["stock"]))
            case "number":
                return pa.array(self.rng.integers(2, 30, n)).cast(pa.string())
            case "tone":
                good, bad = self._draw(kind.good or kind.bad, n), self._draw(kind.bad, n)
                return pc.if_else(rows["tone"].to_numpy() > 0, good, bad)
            case "jargon":
                numbers = range(topic % len(TOPICS), self.size.extra_vocabulary, len(TOPICS))
                return self._draw(_jargon(numbers), n)
        decay = NAMING_DECAY if gap == next(iter(kind.words)) else DECAY
        words = self._draw(kind.words[gap], n, decay)
        if gap not in kind.later:
            return words
        is_later = self.rng.random(n) < rows["day"].to_numpy() / len(self.truth.sessions)
        return pc.if_else(is_later, self._draw(kind.later[gap], n, decay), words)

    def _draw(self, words: Sequence[str], n: int, decay: float = DECAY) -> pa.Array:
        """Earlier words are commoner, as in real text."""
        weights = np.arange(1, len(words) + 1) ** -decay
        return pa.array(words).take(self.rng.choice(len(words), n, p=weights / weights.sum()))


@cache
def _jargon(numbers: range) -> list[str]:
    return [invent_word(number, 4) for number in numbers or [0]]
