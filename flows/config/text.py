"""From text to a corpus."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from flows.config.base import ConfigPath, Section
from preprocessing.tickers import canonical_ticker

_SYSTEM_DICTIONARY_FILES = ("sys.dic", "unk.dic", "matrix.bin", "char.bin")


def _ticker(given: object) -> object:
    return canonical_ticker(str(given)) if isinstance(given, str | int) else given


Ticker = Annotated[str, BeforeValidator(_ticker)]


class ExclusionSettings(Section):
    reason: str = Field(min_length=1, description="The reason shown in `dropped`.")
    headline: str | None = Field(None, description="An RE2 pattern to find in the headline.")
    body: str | None = Field(None, description="An RE2 pattern to find in the body.")
    keyword: str | None = Field(None, description="An RE2 pattern to find in any keyword.")


class TextSettings(Section):
    neologd: ConfigPath | None = Field(
        None, description="An installed NEologd's folder, or the file from `mlstm build-neologd`."
    )
    user_words: ConfigPath | None = Field(
        None, description="A text file of words to keep whole, one a line."
    )
    stop_words: ConfigPath | None = Field(
        None, description="A text file of words to leave out, one a line."
    )
    builtin_stop_words: bool = Field(
        True, description="Leave out function words, units, dates and courtesies."
    )
    drop_names: bool = Field(
        True, description="Leave out the names of companies, people and places."
    )
    max_characters: int = Field(
        5000, ge=0, description="Read only this much of a body. 0 reads all of it."
    )
    exclude: tuple[ExclusionSettings, ...] = Field(
        (), description="Your rules. Each drops the articles that have all its patterns."
    )
    skip_rules: tuple[str, ...] = Field(
        (), description="Built-in exclusion rules to switch off, by their reason."
    )
    boilerplate: tuple[str, ...] = Field(
        (), description="RE2 patterns of passages to remove before tokenising."
    )
    builtin_boilerplate: bool = Field(
        True, description="Remove letterheads, datelines, wire labels and lists of links."
    )
    tag_missing: bool = Field(
        True, description="Tag an article that has no tickers by the companies that it names."
    )
    aliases: dict[Ticker, tuple[str, ...]] = Field(
        {}, description='Other names of a stock, such as `7203 = ["トヨタ"]`.'
    )

    def paths(self) -> list[Path]:
        """The files whose contents decide the tokens."""
        dictionary = [self.neologd]
        if self.neologd and self.neologd.is_dir():
            dictionary = [self.neologd / name for name in _SYSTEM_DICTIONARY_FILES]
        return [path for path in (self.user_words, self.stop_words, *dictionary) if path]


class CorpusSettings(Section):
    start: date | None = Field(None, description="The first date of publication to use.")
    end: date | None = Field(None, description="The last date of publication to use.")
    align_by: Literal["published", "updated"] = Field(
        "published", description="The time that decides an article's trading day."
    )
    drop_rewrites: bool = Field(
        True, description="Count the versions of one story once for each stock."
    )
    gaps: tuple[tuple[date, date], ...] = Field(
        (), description="The first and last dates of each stretch that the news does not cover."
    )
    find_gaps: bool = Field(True, description="Also find such stretches from the daily counts.")
    max_words: int = Field(
        500, ge=0, description="Count only this many words of an article. 0 counts all."
    )
    min_words: int = Field(1, ge=1, description="Drop an article with fewer counted words.")
    min_count: int = Field(1, ge=1, description="Leave out a word that is used less often.")
    min_articles: int = Field(3, ge=1, description="Leave out a word that fewer articles use.")
    drop_commonest: float = Field(
        0.0, ge=0, lt=1, description="Leave out this share of the distinct words, commonest first."
    )
    max_stock_share: float = Field(
        0.5, gt=0, le=1, description="Leave out a word tied this closely to one stock. 1 keeps all."
    )
    max_vocabulary: int = Field(30_000, ge=1, description="Keep at most this many distinct words.")

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        for first, last in ((self.start, self.end), *self.gaps):
            if first and last and first > last:
                raise ValueError(f"{first} is after {last}. Give the earlier date first.")
        return self


class UniverseSettings(Section):
    top: int | None = Field(
        None, ge=1, description="Only this many stocks, the most covered of those with prices."
    )
    tickers: tuple[Ticker, ...] = Field((), description="Only these stocks.")
