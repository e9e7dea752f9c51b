"""The outside sources. Each is contacted only if its section is in the config."""

import re
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, field_validator

from flows.config.base import Section
from preprocessing.errors import InputError
from preprocessing.limits import MAX_PAGES
from preprocessing.tickers import canonical_ticker

if TYPE_CHECKING:
    from preprocessing.sources.client import Manners

_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")


def _web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.username or parts.password:
        raise ValueError("an address must not hold a password, since the config is stored.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"'{url}' is not a web address. Start it with https://.")
    return url.strip()


def _ticker(code: object) -> str:
    try:
        return canonical_ticker(str(code))
    except InputError as error:
        raise ValueError(f"'{code}' {error}.") from None


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _without_query(url: str) -> str:
    """The address as the manifest shows it, since a feed's query may hold a token."""
    return re.sub(r"\?.*", "?…", url)


Address = Annotated[
    str, AfterValidator(_web_address), PlainSerializer(_without_query, when_used="json")
]
Addresses = Annotated[tuple[Address, ...], BeforeValidator(_listed)]
BaseAddress = Annotated[Address, AfterValidator(lambda url: url.rstrip("/"))]
Ticker = Annotated[str, BeforeValidator(_ticker)]


class SourceSettings(Section):
    retries: int = Field(3, ge=0, le=10, description="Further tries of a request that failed.")
    backoff: float = Field(
        10, ge=0, description="Seconds before the first retry. Each further one waits double."
    )
    timeout: float = Field(30, gt=0, description="Seconds of silence that count as a failure.")
    contact: str | None = Field(
        None, pattern=r"^[ -~]+$", description="Your e-mail or web address, sent with each request."
    )

    def manners(self, interval: float = 0) -> "Manners":
        from preprocessing.sources.client import Manners

        return Manners(interval, self.retries, self.backoff, self.timeout, self.contact)


class FeedSettings(SourceSettings):
    urls: Addresses = Field((), description="RSS or Atom feeds, tagged by the names in their text.")
    by_ticker: dict[Ticker, Addresses] = Field(
        {}, description='Feeds about one company each, as `{ 7203 = "https://..." }`.'
    )
    interval: float = Field(1, ge=0, description="Seconds between requests to one host.")

    def tickers_by_url(self) -> dict[str, tuple[str, ...]]:
        tickers: dict[str, tuple[str, ...]] = dict.fromkeys(self.urls, ())
        for ticker, urls in self.by_ticker.items():
            for url in urls:
                tickers[url] = (*tickers.get(url, ()), ticker)
        return tickers


class NikkeiSettings(SourceSettings):
    permission: bool = Field(
        False, description="States that Nikkei has permitted you to collect and mine its articles."
    )
    tickers: Annotated[tuple[Ticker, ...], BeforeValidator(_listed)] = Field(
        (), description="The companies to collect."
    )
    industries: Annotated[tuple[int, ...], BeforeValidator(_listed)] = Field(
        (), description="Nikkei's industry codes, such as 121. With no tickers either, all of them."
    )
    list_pages: int = Field(
        10, ge=1, le=MAX_PAGES, description="The most pages of one company's news list to read."
    )
    skip: tuple[str, ...] = Field((), description="Ids of articles not to fetch.")
    interval: float = Field(3, ge=0, description="Seconds between requests.")
    base_url: BaseAddress = Field("https://www.nikkei.com", description="The site.")


class JQuantsSettings(SourceSettings):
    plan: Literal["free", "light", "standard", "premium"] = Field(
        "free", description="Your plan, which sets the pace, the dates and whether TOPIX is asked."
    )
    since: date | None = Field(
        None, description="The first day to collect. By default, two years before the last."
    )
    key_variable: str = Field(
        "JQUANTS_API_KEY",
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="The environment variable that holds the API key.",
    )
    backoff: float = Field(
        120, ge=0, description="Seconds before the first retry. Pressing on gets a key blocked."
    )
    base_url: BaseAddress = Field("https://api.jquants.com/v2", description="The API.")

    @field_validator("base_url")
    @classmethod
    def _keeps_the_key_secret(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme != "https" and parts.hostname not in _THIS_MACHINE:
            raise ValueError("the key would travel unencrypted. Use https://.")
        return url
