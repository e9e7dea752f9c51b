"""English words: lower-case lemmas, with the dictionary's phrases kept whole."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import simplemma
from numpy.typing import NDArray

from preprocessing.text.lists import decode, encode
from preprocessing.text.names import PhraseFinder
from preprocessing.text.words import WordFilter

# CEO, FDA and EBITDA are words, not names.
MAX_ACRONYM_LETTERS = 6
# Below this share of lower-case words a sentence is in Title Case, and capitals tell nothing.
MIN_LOWER_CASE_SHARE = 0.25

# Stands for the spaces and hyphens of a phrase. Cleaning leaves none of these in a text.
_JOINER = "\x01"
_INNER_BREAK = re.compile(r"[ /-]")
_REPLACEMENTS = ((r"\n\n| - |[*•|]", " . "), ("[-/‐–—]", " "), ("[‘’]", "'"))
_CORE = re.compile(r"\w(?:.*\w)?")
_SENTENCE_END = re.compile(r"[.:;!?]\W{0,2}$")


@dataclass(frozen=True)
class EnglishSplitter:
    """Splits at spaces and hyphens.

    ``phrases`` are kept whole in any letter case, and ``kept_names`` stay even where names are
    dropped. Both are in lower case.
    """

    phrases: frozenset[str]
    filter: WordFilter
    kept_names: frozenset[str]

    def split(self, texts: pa.Array) -> pa.Array:
        """The words of each cleaned text."""
        texts = self._join_phrases(texts)
        for pattern, replacement in _REPLACEMENTS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        rows, codes, chunks = encode(pc.ascii_split_whitespace(texts))
        cores = [_core(chunk) for chunk in chunks]
        words = [self._word(core) for core in cores]
        if self.filter.drop_names:
            kept = ~self._names(rows, codes, chunks, cores, words)
            rows, codes = rows[kept], codes[kept]
        return decode(rows, codes, words, len(texts))

    def keyword(self, keyword: str) -> str | None:
        """The word that a keyword adds to its article."""
        return self._word(spaced(keyword))

    @cached_property
    def _finder(self) -> PhraseFinder:
        return PhraseFinder(phrase for phrase in self.phrases if _INNER_BREAK.search(phrase))

    def _join_phrases(self, texts: pa.Array) -> pa.Array:
        joined = []
        for text, lowered in zip(texts.to_pylist(), pc.ascii_lower(texts).to_pylist(), strict=True):
            parts, reached = [], 0
            for start, end in self._finder.spans(lowered):
                parts += [text[reached:start], _INNER_BREAK.sub(_JOINER, text[start:end])]
                reached = end
            joined.append("".join(parts) + text[reached:])
        return pa.array(joined, texts.type)

    def _word(self, core: str) -> str | None:
        if len(core) < 2 or self.filter.drops_company(core):
            return None
        word = self.filter.apply(core.lower())
        if word is None or word in self.kept_names or not word.isalpha():
            return word
        return self.filter.apply(simplemma.lemmatize(word, "en").lower())

    def _names(
        self,
        rows: NDArray[np.int64],
        codes: NDArray[np.int32],
        chunks: list[str],
        cores: list[str],
        words: list[str | None],
    ) -> NDArray[np.bool_]:
        """Marks each capitalised word that its article also capitalises inside a sentence."""
        capital = _flags([_is_capitalised(c) and c.lower() not in self.kept_names for c in cores])
        lower = _flags([core.islower() for core in cores])
        content = _flags([word is not None for word in words])
        closes = _flags([_SENTENCE_END.search(chunk) is not None for chunk in chunks])
        capital, lower, content = capital[codes], lower[codes], content[codes]

        opens = (np.diff(rows, prepend=-1) > 0) | np.roll(closes[codes], 1)
        sentence = np.cumsum(opens)
        n_lower, n_words = np.bincount(sentence, lower & content), np.bincount(sentence, content)
        in_prose = (n_lower > MIN_LOWER_CASE_SHARE * n_words)[sentence]
        inner = capital & ~opens & in_prose
        # A sentence's first word is capitalised anyway, but starts a name if the next one is too.
        evident = inner | (capital & np.roll(inner, -1))

        spelling = np.unique(np.array(cores, dtype=object), return_inverse=True)[1]
        in_article = rows * len(cores) + spelling[codes]
        names = np.zeros(len(codes), dtype=bool)
        names[capital] = np.isin(in_article[capital], in_article[evident])
        return names


def spaced(phrase: str) -> str:
    """A phrase as it reads once it is split from a text: no hyphens, no closing punctuation."""
    return _core(_INNER_BREAK.sub(" ", phrase))


def _core(chunk: str) -> str:
    """Without the punctuation around it or a possessive ending."""
    core = _CORE.search(chunk)
    return core.group().replace(_JOINER, " ").removesuffix("'s").removesuffix("'S") if core else ""


def _is_capitalised(core: str) -> bool:
    is_acronym = core.removesuffix("s").isupper() and len(core) <= MAX_ACRONYM_LETTERS
    return core != core.lower() and not is_acronym


def _flags(values: list[bool]) -> NDArray[np.bool_]:
    return np.array(values, dtype=bool)
