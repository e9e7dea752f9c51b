"""The last step for a word of either language."""

import re
from dataclasses import dataclass

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class WordFilter:
    """Which words to leave out. ``stop_words`` are in lower case, with digits as ``#``."""

    stop_words: frozenset[str]
    companies: frozenset[str]
    drop_names: bool

    def apply(self, word: str) -> str | None:
        """The word with ``#`` for its numbers; None for a stop word or one without a letter."""
        word = mask_digits(word)
        is_word = any(map(str.isalpha, word)) and word.lower() not in self.stop_words
        return word if is_word else None

    def drops_company(self, written: str) -> bool:
        """Whether this is a company's name, as written in the text, and names are left out."""
        return self.drop_names and written in self.companies


def mask_digits(word: str) -> str:
    """5G and 4G as one word, #G."""
    return _DIGITS.sub("#", word)
