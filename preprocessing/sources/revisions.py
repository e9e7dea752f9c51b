"""Telling new versions of articles from those already stored, and dating them honestly."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from preprocessing.sources.addresses import stored_address
from preprocessing.sources.items import Article

Row = dict[str, Any]

_DIGEST_BYTES = 12


@dataclass(frozen=True)
class _Stored:
    digest: str
    published_at: datetime
    collected_at: datetime


class Revisions:
    """The latest version of each article from each source."""

    COLUMNS = ("article_id", "source", "digest", "published_at", "collected_at")
    """What it needs of the stored rows."""

    def __init__(self, stored: Iterable[Row] = ()) -> None:
        self._latest: dict[tuple[str, str], _Stored] = {}
        for row in sorted(stored, key=lambda row: row["collected_at"]):
            self._remember(row)

    def new_rows(self, articles: Iterable[Article], collected_at: datetime) -> list[Row]:
        """The rows to store for those articles that are new or changed."""
        rows = []
        for article in articles:
            earlier = self._latest.get((article.article_id, stored_address(article.source)))
            row = vars(article) | {"digest": _content_digest(article), "collected_at": collected_at}
            if earlier is None or earlier.digest != row["digest"]:
                rows.append(row | _times(article, earlier, collected_at))
                self._remember(rows[-1])
        return rows

    def _remember(self, row: Row) -> None:
        # Records hold some addresses whole.
        stored = _Stored(row["digest"], row["published_at"], row["collected_at"])
        self._latest[row["article_id"], stored_address(row["source"])] = stored


def digest(*parts: str) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=_DIGEST_BYTES).hexdigest()


def _content_digest(article: Article) -> str:
    """Times are left out: some feeds stamp every entry anew each time they are built."""
    lists = (" ".join(article.tickers), "\n".join(article.keywords))
    return digest(article.headline, article.body, *lists, str(article.locked))


def _times(article: Article, earlier: _Stored | None, collected_at: datetime) -> Row:
    if earlier is None:
        published = article.published_at or article.updated_at or collected_at
        updated = article.updated_at
    else:
        # The old text was still up when we last looked, whatever time the new one claims.
        published = earlier.published_at
        claimed = article.updated_at
        credible = claimed and earlier.collected_at < claimed <= collected_at
        updated = claimed if credible else collected_at
    return {
        "published_at": published.astimezone(UTC),
        "updated_at": updated and updated.astimezone(UTC),
    }
