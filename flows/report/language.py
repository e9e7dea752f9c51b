"""The report's two languages."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["en", "ja"]


@dataclass(frozen=True)
class Text:
    """Our own words, in both languages. The user's text is a plain `str`."""

    en: str
    ja: str

    def into(self, language: Language) -> str:
        return self.ja if language == "ja" else self.en


@cache
def phrases(language: Language) -> dict[str, str]:
    """The words that the page's scripts and the exported figures use, by key."""
    source = files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8")
    return {key: Text(**both).into(language) for key, both in tomllib.loads(source).items()}
