"""RSS and Atom feeds."""

import io
import logging
from collections import Counter
from datetime import datetime, tzinfo
from typing import Any
from xml.sax import SAXException

import feedparser
from bs4 import BeautifulSoup

from preprocessing.errors import InputError, UnexpectedReplyError
from preprocessing.sources.addresses import FeedAddress, stored_address
from preprocessing.sources.items import Article, Page
from preprocessing.sources.revisions import digest
from preprocessing.tables.date_text import parse_datetime

logger = logging.getLogger(__name__)

Entry = dict[str, Any]

_LINE_TAGS = ("p", "br", "div", "li", "tr", "td", "blockquote", *(f"h{n}" for n in range(1, 7)))


def parse_feed(page: Page, zone: tzinfo, address: FeedAddress | None = None) -> list[Article]:
    """A feed's entries. Times that state no zone are in `zone`.

    A page whose `address` is hidden needs it, since the ids of entries may depend on it.
    """
    address, shown = address or FeedAddress(page.url), stored_address(page.url)
    # Given anything but a stream, feedparser would open it as a path or fetch it as an address.
    feed = feedparser.parse(
        io.BytesIO(address.restore(page.content)),
        response_headers={"content-type": page.content_type},
    )
    is_broken = isinstance(feed.get("bozo_exception"), SAXException) and not _ends_whole(page)
    if not feed.get("version") or is_broken:
        raise UnexpectedReplyError(f"{shown} is not a whole RSS or Atom feed. Check the address.")
    # As a plain dict, an entry does not pass its published time off as its updated time.
    entries = [dict(entry.items()) for entry in feed.entries]
    keys = [_key(entry, address.configured) for entry in entries]
    uses = Counter(keys)
    return [
        Article(
            article_id="feed-" + digest(key, entry.get("title", "") if uses[key] > 1 else ""),
            source=page.url,
            published_at=_moment(entry.get("published"), shown, zone),
            updated_at=_moment(entry.get("updated"), shown, zone),
            headline=address.hide_text(_plain(entry.get("title_detail"))),
            body=address.hide_text(
                _plain((entry.get("content") or [entry.get("summary_detail")])[0])
            ),
            tickers=page.tickers,
            keywords=tuple(tag["term"] for tag in entry.get("tags", ()) if tag.get("term")),
        )
        for key, entry in zip(keys, entries, strict=True)
    ]


def _ends_whole(page: Page) -> bool:
    """Many feeds have a stray ampersand, which does no harm. One that is cut short does."""
    return page.content.rstrip().lower().endswith((b"</rss>", b"</feed>", b"rdf>"))


def _key(entry: Entry, url: str) -> str:
    """An id that is a URI names the same article in every feed. Any other holds only in one."""
    given = str(entry.get("id", ""))
    if given:
        return given if ":" in given else f"{url} {given}"
    return f"{entry.get('link', url)} {entry.get('published') or entry.get('title', '')}"


def _moment(text: str | None, url: str, zone: tzinfo) -> datetime | None:
    # feedparser's own reading takes a missing or unknown zone, such as JST, for UTC.
    if not text:
        return None
    try:
        moment = parse_datetime(text)
    except InputError:
        logger.warning("%s: %r is not a time, so the time of collection is used.", url, text[:60])
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _plain(detail: Entry | None) -> str:
    text = str(detail["value"]).strip() if detail else ""
    if detail is None or "html" not in detail["type"]:
        return text
    markup = BeautifulSoup(f"<div>{text}</div>", "lxml")
    for tag in markup.find_all(_LINE_TAGS):
        tag.insert_before("\n")
        tag.insert_after("\n")
    return "\n".join(filter(None, map(str.strip, markup.get_text().splitlines())))
