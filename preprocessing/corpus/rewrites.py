"""Finds the later versions of a story, from earlier articles alone."""

import re
from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

SAME_DAY = pd.Timedelta(hours=12)
REWRITE_WINDOW = pd.Timedelta(hours=36)

# The share of headline terms (Dice) that a marked rewrite, or one with the same body, has in
# common with an earlier version. A day later it takes more, since follow-ups look alike too.
MIN_SIMILARITY_SAME_DAY = 0.5
MIN_SIMILARITY_LATER = 0.75

# Keeps the work linear when a stock has a flood of articles.
MAX_COMPARED = 200

# The first letters of an English word stand for all its forms; Japanese goes by pairs of letters.
_TERM = re.compile(r"([a-z0-9]{3,5})[a-z0-9]*|(?=([^\W\x00-\x7f]{2}))")
_NOT_A_LETTER = re.compile(r"\W+")


@dataclass(frozen=True)
class _Version:
    article_id: str
    hour: float
    story: str
    marked: bool
    body_hash: int

    @cached_property
    def letters(self) -> str:
        return _NOT_A_LETTER.sub("", self.story.lower())

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(word or pair for word, pair in _TERM.findall(self.story.lower()))


_HOUR = pd.Timedelta(hours=1)
_SAME_DAY_HOURS, _WINDOW_HOURS = SAME_DAY / _HOUR, REWRITE_WINDOW / _HOUR


def find_rewrites(articles: pd.DataFrame) -> pd.DataFrame:
    """``article_id``, ``ticker`` and ``rewrite_of`` wherever a stock has had the story before.

    ``articles`` has ``article_id``, ``tickers``, ``known_at``, ``story``, ``version`` and
    ``body_hash``. An article's verdict depends only on those known in the ``REWRITE_WINDOW`` up to
    it, so later news never changes it.
    """
    pairs = articles[["article_id", "tickers", "known_at", "story", "version", "body_hash"]]
    pairs = pairs.explode("tickers").dropna(subset="tickers")
    pairs = pairs.sort_values(["tickers", "known_at", "version", "article_id"])
    hours = (pairs["known_at"] - pairs["known_at"].min()) / _HOUR if len(pairs) else np.empty(0)
    columns = (pairs["article_id"], hours, pairs["story"], pairs["version"] > 0, pairs["body_hash"])
    versions = map(_Version, *(column.tolist() for column in columns))

    rewrites = []
    recent: deque[_Version] = deque(maxlen=MAX_COMPARED)
    current = None
    for ticker, version in zip(pairs["tickers"].tolist(), versions, strict=True):
        if ticker != current:
            current = ticker
            recent.clear()
        while recent and version.hour - recent[0].hour > _WINDOW_HOURS:
            recent.popleft()
        if earlier := next((other for other in recent if _is_rewrite(version, other)), None):
            rewrites.append((version.article_id, ticker, earlier.article_id))
        recent.append(version)
    return pd.DataFrame(rewrites, columns=["article_id", "ticker", "rewrite_of"], dtype="str")


def _is_rewrite(later: _Version, earlier: _Version) -> bool:
    same_day = later.hour - earlier.hour <= _SAME_DAY_HOURS
    if same_day and later.letters and later.letters == earlier.letters:
        return True
    # Without such a sign, like headlines prove nothing: one company's filings share most words.
    same_body = later.body_hash != 0 and later.body_hash == earlier.body_hash
    if not (later.marked or earlier.marked or same_body):
        return False
    shared = len(later.terms & earlier.terms)
    needed = MIN_SIMILARITY_SAME_DAY if same_day else MIN_SIMILARITY_LATER
    return shared > 0 and 2 * shared >= needed * (len(later.terms) + len(earlier.terms))
