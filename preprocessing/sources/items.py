"""What sources deliver: raw pages, and the articles and companies parsed from them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

from preprocessing.errors import UnexpectedReplyError
from preprocessing.limits import MAX_ARTICLE_CHARACTERS
from preprocessing.sources.client import Reply


class PageKind(StrEnum):
    """These values are stored in users' records, so they never change."""

    FEED = "feed"
    NIKKEI_INDUSTRIES = "nikkei_industries"
    NIKKEI_MEMBERS = "nikkei_members"
    NIKKEI_LIST = "nikkei_list"
    NIKKEI_ARTICLE = "nikkei_article"


@dataclass(frozen=True)
class Page:
    """A reply as it came, with all that is needed to parse it again."""

    kind: str
    url: str
    """The address asked for, before any redirect."""
    fetched_at: datetime
    content_type: str
    content: bytes
    tickers: tuple[str, ...] = ()
    """The stocks for whose news it was fetched."""

    @classmethod
    def of(cls, kind: PageKind, url: str, reply: Reply, tickers: tuple[str, ...] = ()) -> Self:
        content = reply.require_success().content
        content_type = reply.headers.get("Content-Type", "")
        return cls(kind.value, url, datetime.now(UTC), content_type, content, tickers)


@dataclass(frozen=True)
class Article:
    article_id: str
    source: str
    published_at: datetime | None
    updated_at: datetime | None
    headline: str
    body: str
    tickers: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    locked: bool | None = None
    """Whether a paywall left only the lead. None where the source does not say."""

    def __post_init__(self) -> None:
        if max(len(self.headline), len(self.body)) > MAX_ARTICLE_CHARACTERS:
            raise UnexpectedReplyError(
                f"{self.source}: article {self.article_id} is longer than "
                f"{MAX_ARTICLE_CHARACTERS:,} characters, the limit. Check the source."
            )


@dataclass(frozen=True)
class Company:
    ticker: str
    name: str
    industry: str | None
