"""News, from any number of files to one row an article, in order of publication."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.limits import MAX_ARTICLE_CHARACTERS
from preprocessing.progress import Progress, silent
from preprocessing.readers import columns
from preprocessing.readers.bodies import BodyStore, body_store, in_blocks
from preprocessing.readers.places import Places, each_table
from preprocessing.readers.versions import merge_versions
from preprocessing.tables.dates import (
    Zone,
    localise,
    midnights,
    read_dates_and_clocks,
    read_times,
)
from preprocessing.tables.lists import read_lists, split_phrases
from preprocessing.tables.sheet import number_rows
from preprocessing.tables.table import USUAL_STYLE, FileStyle, Table, flags, is_text
from preprocessing.tickers import split_tickers

_FACTS = ["article_id", "published_at", "has_time", "updated_at", "known_at", "headline"]
NEWS_COLUMNS = [*_FACTS, "body", "tickers", "keywords"]

Choice = Callable[[pd.DataFrame], pd.Series]
"""Marks rows by their `article_id` and `known_at`. An id that is yet to be derived is empty."""

_ORDER = ["published_at", "article_id", "known_at"]
_UNREAD_BODY = "…"
_LAST_MOMENT_OF_DAY = np.timedelta64(1, "D") - np.timedelta64(1, "us")
_ID_BYTES = 10
_TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class News:
    """Articles in order of publication, in one or more blocks. Only one block is in memory."""

    _current: pd.DataFrame
    _earlier: pd.DataFrame
    _bodies: BodyStore
    _choice: Choice | None

    def blocks(self) -> Iterator[pd.DataFrame]:
        """One row an article."""
        return self._in_order(self._current)

    def earlier_blocks(self) -> Iterator[pd.DataFrame]:
        """Every other row that a smaller `as_of` would have given."""
        return self._in_order(self._earlier)

    def facts(self) -> pd.DataFrame:
        """Every article's id, times and headline, whether it was chosen or not."""
        return self._current[_FACTS].sort_values(_ORDER, ignore_index=True)

    def _in_order(self, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
        if self._choice:
            rows = rows[self._choice(rows)]
        for block in in_blocks(rows.sort_values(_ORDER, ignore_index=True)):
            yield block.assign(
                body=self._bodies.fetch(block).to_pandas().array,
                tickers=block["tickers"].map(list),
                keywords=block["keywords"].map(list),
            )[NEWS_COLUMNS]


@contextmanager
def open_news(
    paths: Sequence[Path],
    zone: Zone,
    *,
    as_of: datetime | None = None,
    style: FileStyle = USUAL_STYLE,
    collected: Iterable[pa.Table] = (),
    choice: Choice | None = None,
    progress: Progress = silent,
) -> Iterator[News]:
    """Read the articles as they stood at `as_of`.

    Times come out in UTC; those written without a zone are in `zone`. `collected` are rows
    that sources delivered, which yield to the files' rows. With a `choice`, the blocks hold only
    the rows that it marks, and no time goes on the others' bodies.
    """
    places = Places()
    own = each_table(paths, columns.NEWS, style, progress)
    # The empty table gives the columns their types when there is no news at all.
    stored = (_as_table(rows, zone) for rows in chain([pa.table({})], collected))
    with body_store() as bodies:
        parts = [
            _read_part(table, zone, as_of, places, bodies, choice).assign(is_own=is_own)
            for is_own, tables in ((False, stored), (True, own))
            for table in tables
        ]
        current, earlier = merge_versions(pd.concat(parts, ignore_index=True), places, bodies)
        parts.clear()
        yield News(current, earlier, bodies, choice)


def read_news(
    paths: Sequence[Path],
    zone: Zone,
    *,
    as_of: datetime | None = None,
    style: FileStyle = USUAL_STYLE,
) -> pd.DataFrame:
    """All the articles of `open_news` as one table."""
    with open_news(paths, zone, as_of=as_of, style=style) as news:
        return pd.concat(news.blocks(), ignore_index=True)


def _as_table(rows: pa.Table, zone: Zone) -> Table:
    """In exchange time, since the record's midnights in UTC are true times."""
    cells = {name: rows[name].combine_chunks() for name in rows.column_names}
    for name in cells.keys() & {"published_at", "updated_at"}:
        cells[name] = cells[name].cast(pa.timestamp("us", zone))
    return Table("the record", cells, number_rows(1, rows.num_rows))


def _read_part(
    table: Table,
    zone: Zone,
    as_of: datetime | None,
    places: Places,
    bodies: BodyStore,
    choice: Choice | None,
) -> pd.DataFrame:
    part = _read_moments(table, zone)
    if choice and "body" in table:
        rows = part.assign(article_id=table.text("article_id").to_pandas())
        table = _without_bodies(table, ~(choice(rows) | (rows["article_id"] == "")).to_numpy())
    if as_of is not None:
        known = (part["known_at"] <= as_of).to_numpy()
        table, part = table.where(known), part[known].reset_index(drop=True)
    headline, body = _read_prose(table, "headline"), _read_prose(table, "body")
    tickers = read_lists(table, "tickers", split_tickers, split_tickers)
    starts, ends = bodies.add(body)
    return part.assign(
        article_id=_read_ids(table, part["published_at"], tickers, headline, body).to_pandas(),
        headline=headline.to_pandas(),
        tickers=tickers,
        keywords=read_lists(table, "keywords", split_phrases),
        body_start=starts,
        body_end=ends,
        place=places.add(table),
    )


def _without_bodies(table: Table, unread: NDArray[np.bool_]) -> Table:
    """A mark stays in the place of each, since versions rank by whether they have a body."""
    body = table.cells["body"]
    if not is_text(body):
        return table
    marked = pc.and_(unread, pc.greater(pc.binary_length(body), 0))
    return replace(table, cells={**table.cells, "body": pc.if_else(marked, _UNREAD_BODY, body)})


def _read_moments(table: Table, zone: Zone) -> pd.DataFrame:
    published = read_dates_and_clocks(table, "published_at", "time").instants(zone)
    updated = read_times(table, "updated_at").instants(zone)
    published_by, updated_by = _surely_known(published), _surely_known(updated)
    return pd.DataFrame(
        {
            "published_at": published.tz_convert("UTC"),
            "has_time": published_by == published,
            "updated_at": updated.tz_convert("UTC"),
            "known_at": updated_by.where(updated_by > published_by, published_by).tz_convert("UTC"),
        }
    )


def _surely_known(moments: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Programs write a bare date as midnight, so midnight means some time on that day."""
    wall = moments.tz_localize(None).to_numpy()
    return moments.where(wall != midnights(wall), localise(wall + _LAST_MOMENT_OF_DAY, moments.tz))


def _read_prose(table: Table, column: str) -> pa.Array:
    text = table.text(column)
    table.require(
        flags(pc.less_equal(pc.utf8_length(text), MAX_ARTICLE_CHARACTERS)),
        column,
        f"is longer than {MAX_ARTICLE_CHARACTERS:,} characters. Shorten it, or remove the row",
    )
    # Line ends depend on what saved the file, and must not change an article or its id.
    return pc.replace_substring_regex(text, "\r\n?", "\n")


def _read_ids(
    table: Table,
    published: pd.Series,
    tickers: NDArray[np.object_],
    headline: pa.Array,
    body: pa.Array,
) -> pa.Array:
    """The given ids, and where there is none, a digest of the time, tickers and text."""
    ids = table.text("article_id")
    missing = flags(pc.equal(ids, ""))
    if not missing.any():
        return ids
    derived = [
        hashlib.blake2b(
            b"\0".join([b"%d" % moment, " ".join(sorted(codes)).encode(), *texts]),
            digest_size=_ID_BYTES,
        ).hexdigest()
        for moment, codes, *texts in zip(
            published.array.asi8[missing],
            tickers[missing],
            _utf8(headline.filter(missing)),
            _utf8(body.filter(missing)),
            strict=True,
        )
    ]
    return pc.replace_with_mask(ids, pa.array(missing), pa.array(derived, ids.type))


def _utf8(texts: pa.Array) -> Iterator[bytes]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        yield from texts[start : start + _TEXTS_AT_ONCE].cast(pa.large_binary()).to_pylist()
