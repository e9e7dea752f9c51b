"""Finds which companies a text names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from preprocessing.text.cleaning import Texts, clean, clean_terms
from preprocessing.text.japanese import ordinary_words, unwrap
from preprocessing.text.languages import load_language
from preprocessing.text.names import (
    MIN_NAME_CHARACTERS,
    PhraseFinder,
    any_of,
    bare_name,
    short_name,
)

# How far on each side of a name its neighbours are read.
CONTEXT_CHARACTERS = 40
# A shorter Japanese name is too often part of something else to count without its legal form.
MIN_PLAIN_CHARACTERS = 3

_JAPANESE_NAME_PART = "[ァ-ヺー一-鿿々A-Za-z&]"


@dataclass(frozen=True)
class CompanyTagger:
    """Tags texts by company names and aliases, but never by a part of a longer name."""

    tickers: Mapping[str, tuple[str, ...]]
    need_legal_form: frozenset[str]
    finder: PhraseFinder
    neighbours: "_Neighbours"

    @classmethod
    def of(
        cls,
        language: str,
        names: Mapping[str, str],
        aliases: Mapping[str, Iterable[str]] | None = None,
    ) -> Self:
        """From each ticker's name, and the other names under which it appears."""
        bare = [bare_name(name, language) for name in clean_terms(list(names.values()))]
        official = _by_spelling(zip(names, bare, strict=True), language)
        shortened = _by_spelling(
            zip(names, (short_name(name, language) for name in bare), strict=True), language
        )
        given = _by_spelling(
            (
                (t, alias)
                for t, some in (aliases or {}).items()
                for alias in clean_terms(list(some))
            ),
            language,
        )
        # A short form that two companies share names neither.
        tickers = {name: found for name, found in shortened.items() if len(found) == 1}
        tickers |= official | given
        doubtful: set[str] = set()
        if language == "ja":
            doubtful = ordinary_words(list(tickers))
            doubtful |= {n for n in tickers if len(n) < MIN_PLAIN_CHARACTERS and n not in official}
        return cls(
            tickers,
            frozenset(doubtful - given.keys()),
            PhraseFinder(tickers),
            _Neighbours.of(language),
        )

    def tag(self, texts: Texts) -> list[list[str]]:
        """The tickers that each text names, in order of first mention."""
        return [self._tag(unwrap(text)) for text in clean(texts).to_pylist()]

    def _tag(self, text: str) -> list[str]:
        found: dict[str, None] = {}
        for start, end in self.finder.spans(text):
            name = text[start:end]
            before = text[max(start - CONTEXT_CHARACTERS, 0) : start]
            after = text[end : end + CONTEXT_CHARACTERS]
            if self.neighbours.extend_the_name(before, after):
                continue
            if name not in self.need_legal_form or self.neighbours.are_legal_form(before, after):
                found |= dict.fromkeys(self.tickers[name])
        return list(found)


@dataclass(frozen=True)
class _Neighbours:
    """What the text on each side of a name says about it."""

    longer_before: re.Pattern[str]
    longer_after: re.Pattern[str]
    legal_forms: tuple[str, ...]

    @classmethod
    def of(cls, language: str) -> Self:
        data = load_language(language)
        form, trade = any_of(data.legal_forms), any_of(data.trade_words)
        group = any_of(data.group_words)
        if language == "ja":
            part = _JAPANESE_NAME_PART
            before = f"(?:{form}{part}+|[ァ-ヺー]・|[一-鿿])$"
            after = f"{trade}|(?!{group}|{form}){part}+{form}|(?!{group})[ァ-ヺ]{{2}}|・[ァ-ヺ]"
        else:
            before = r"[a-z,] (?:[A-Z][a-z]+[ -]|[A-Z]\w+ of )$"
            after = rf" {trade}\b|(?! (?:{group}|{form})\b)(?: [A-Z]\w+){{1,3}} {form}\b"
        return cls(re.compile(before), re.compile(after), data.legal_forms)

    def extend_the_name(self, before: str, after: str) -> bool:
        if before.endswith(self.legal_forms):
            before = ""
        return bool(self.longer_before.search(before) or self.longer_after.match(after))

    def are_legal_form(self, before: str, after: str) -> bool:
        forms = self.legal_forms
        return before.rstrip().endswith(forms) or after.lstrip().startswith(forms)


def _by_spelling(named: Iterable[tuple[str, str]], language: str) -> dict[str, tuple[str, ...]]:
    tickers: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for ticker, name in named:
        spellings = {name, name.replace(" ", "")} if language == "ja" else {name}
        for spelling in spellings:
            if len(spelling) >= MIN_NAME_CHARACTERS:
                tickers[spelling][ticker] = None
    return {spelling: tuple(found) for spelling, found in tickers.items()}
