"""Columns of dates and times."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache, partial
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.errors import InputError
from preprocessing.tables.date_text import (
    FIRST_YEAR,
    LAST_YEAR,
    parse_clock,
    parse_datetime,
)
from preprocessing.tables.table import DateOrder, Table, try_cast

Times = NDArray[np.datetime64]
Zone = str | tzinfo

_ABSENT = np.iinfo(np.int64).min  # NaT
_BLANKS = frozenset({"", "-", "nat", "nan", "null", "none", "n/a"})
_MICROSECOND = timedelta(microseconds=1)
_DAY_ZERO = datetime(1970, 1, 1)
_EARLIEST, _TOO_LATE = np.datetime64(str(FIRST_YEAR)), np.datetime64(str(LAST_YEAR + 1))

_HEADER_ZONES = {
    **dict.fromkeys(["utc", "gmt"], "UTC"),
    **dict.fromkeys(["jst", "日本時間"], "Asia/Tokyo"),
    **dict.fromkeys(["et", "est", "edt"], "America/New_York"),
}
_ZONE_IN_HEADER = re.compile(rf"(?<![a-z])({'|'.join(_HEADER_ZONES)})[)\]】]?$")
# So many days with nothing but midnights cannot be chance.
_DAYS_THAT_PROVE_DATES = 5


@dataclass(frozen=True)
class WrittenTimes:
    """Times as a file gives them: the clock on the wall, and its offset from UTC or NaT."""

    wall: Times
    offset: NDArray[np.timedelta64]

    def instants(self, zone: Zone) -> pd.DatetimeIndex:
        """The times in `zone`, which is also the zone of those that state none."""
        stated = pd.DatetimeIndex(self.wall - self.offset).tz_localize("UTC").tz_convert(zone)
        is_stated = ~np.isnat(self.offset) & ~self._exported_dates()
        return stated.where(is_stated, localise(self.wall, zone))

    def days(self, zone: Zone) -> Times:
        """Each time's date in `zone`. A midnight in any zone stands for the date as written."""
        days = midnights(self.wall)
        elsewhere = ~np.isnat(self.offset) & (days != self.wall)
        if elsewhere.any():
            local = self.instants(zone).tz_localize(None).to_numpy()
            return np.where(elsewhere, midnights(local), days)
        return days

    def _exported_dates(self) -> NDArray[np.bool_]:
        """Databases export dates as midnights in UTC, which must not pass for 09:00 in Tokyo.

        Only those before the first time of day count, so that later rows change no earlier one.
        """
        first_time = np.append(self.wall[self.wall > midnights(self.wall)], _TOO_LATE).min()
        early: NDArray[np.bool_] = (self.wall < first_time) & ~np.isnat(self.offset)
        return early & (len(np.unique(self.wall[early])) >= _DAYS_THAT_PROVE_DATES)


def midnights(times: Times) -> Times:
    return times.astype("M8[D]").astype("M8[us]")


def localise(wall: Times, zone: Zone) -> pd.DatetimeIndex:
    """Where clocks change, take the later reading, so that nothing is known too early."""
    return pd.DatetimeIndex(wall).tz_localize(zone, ambiguous=False, nonexistent="shift_forward")


def read_times(table: Table, column: str) -> WrittenTimes:
    """Read a column of dates or times. Empty cells, and an absent column, give NaT."""
    cells = table.cells[column] if column in table else pa.nulls(len(table), pa.date32())
    is_typed = pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)
    times = _from_typed(cells) if is_typed else _from_text(table, column)
    implausible = (times.wall < _EARLIEST) | (times.wall >= _TOO_LATE)
    table.require(~implausible, column, f"is outside {FIRST_YEAR} to {LAST_YEAR}. Correct it")
    return _in_header_zone(times, table, column)


def read_required_times(table: Table, column: str) -> WrittenTimes:
    times = read_times(table, column)
    table.require(~np.isnat(times.wall), column, "is empty. Give the date, or remove the row")
    return times


def read_dates_and_clocks(table: Table, column: str, clock: str) -> WrittenTimes:
    """Required times, where a bare date takes the time of day from `clock`, if the table has it."""
    times = read_required_times(table, column)
    if clock not in table:
        return times
    bare = times.wall == midnights(times.wall)
    clocks = _from_microseconds(*table.where(bare).parse_distinct(clock, _clock_microseconds))
    wall, offset = times.wall.copy(), times.offset.copy()
    wall[bare] += clocks.wall - np.datetime64(_DAY_ZERO, "us")
    offset[bare] = np.where(np.isnat(clocks.offset), offset[bare], clocks.offset)
    return _in_header_zone(WrittenTimes(wall, offset), table, clock, column)


def _in_header_zone(times: WrittenTimes, table: Table, *columns: str) -> WrittenTimes:
    """Times that state no zone take the one that ends a header, as in `Published (UTC)`."""
    headers = (unicodedata.normalize("NFKC", table.headers.get(name, "")) for name in columns)
    stated = next(filter(None, (_ZONE_IN_HEADER.search(h.strip().lower()) for h in headers)), None)
    if stated is None:
        return times
    utc = localise(times.wall, _HEADER_ZONES[stated[1]]).tz_convert(None).to_numpy()
    # A bare date stays one.
    unzoned = np.isnat(times.offset) & (times.wall > midnights(times.wall))
    return WrittenTimes(times.wall, np.where(unzoned, times.wall - utc, times.offset))


def _from_typed(cells: pa.Array) -> WrittenTimes:
    stored = _as_numpy(cells)
    if getattr(cells.type, "tz", None) is None:
        return WrittenTimes(stored, np.full(len(cells), _ABSENT).view("m8[us]"))
    wall = _as_numpy(pc.local_timestamp(cells))
    return WrittenTimes(wall, wall - stored)


def _as_numpy(times: pa.Array) -> Times:
    return np.asarray(times.to_numpy(zero_copy_only=False)).astype("M8[us]")


def _from_text(table: Table, column: str) -> WrittenTimes:
    encoded = table.text(column).dictionary_encode()
    if times := _from_iso(encoded.dictionary) or _from_iso(_respelt_as_iso(encoded.dictionary)):
        codes = encoded.indices.to_numpy()
        return WrittenTimes(times.wall[codes], times.offset[codes])
    order = table.style.date_order or _proven_order(encoded.dictionary.to_pylist())
    return _from_microseconds(*table.parse_distinct(column, partial(_microseconds, order=order)))


def _respelt_as_iso(text: pa.Array) -> pa.Array:
    """2024/1/5 9:30, as Japanese spreadsheets save it, becomes 2024-01-05 09:30."""
    return pc.replace_substring_regex(
        pc.replace_substring(text, "/", "-"), r"([- ])(\d)\b", r"\10\2"
    )


def _from_iso(text: pa.Array) -> WrittenTimes | None:
    """Arrow reads ISO 8601 a hundred times faster, if all cells state a zone or none does."""
    if (naive := try_cast(text, pa.timestamp("us"))) is not None:
        return _from_typed(naive)
    if (utc := try_cast(text, pa.timestamp("us", "UTC"))) is None:
        return None
    unzoned = pc.replace_substring_regex(text, r"(?:Z|[-+]\d\d(?::?\d\d)?)$", "")
    wall = _as_numpy(try_cast(unzoned, pa.timestamp("us")))
    return WrittenTimes(wall, wall - _as_numpy(utc))


def _from_microseconds(parsed: list[tuple[int, int]], codes: NDArray[np.int32]) -> WrittenTimes:
    wall, offset = np.array(parsed, dtype=np.int64).reshape(-1, 2).T
    return WrittenTimes(wall[codes].view("M8[us]"), offset[codes].view("m8[us]"))


@lru_cache(maxsize=1 << 15)
def _microseconds(text: str, order: DateOrder | None) -> tuple[int, int]:
    if text.lower() in _BLANKS:
        return _ABSENT, _ABSENT
    moment = parse_datetime(text, order)
    return (moment.replace(tzinfo=None) - _DAY_ZERO) // _MICROSECOND, _offset(moment.tzinfo)


def _clock_microseconds(text: str) -> tuple[int, int]:
    if text.lower() in _BLANKS:
        return 0, _ABSENT
    since_midnight, zone = parse_clock(text)
    return since_midnight // _MICROSECOND, _offset(zone)


def _offset(zone: tzinfo | None) -> int:
    offset = zone.utcoffset(None) if zone else None
    return _ABSENT if offset is None else offset // _MICROSECOND


def _proven_order(cells: list[str]) -> DateOrder | None:
    """The one order under which a column's dates are valid, or the same as under all others."""
    unordered = [cell for cell in cells if not cell[:4].isdigit()]
    readings: dict[DateOrder, list[datetime | None]] = {
        order: [_reading(cell, order) for cell in unordered] for order in get_args(DateOrder)
    }
    valid = {order: len(dates) - dates.count(None) for order, dates in readings.items()}
    best, *rivals = [order for order in valid if valid[order] == max(valid.values())]
    return best if all(readings[rival] == readings[best] for rival in rivals) else None


@lru_cache(maxsize=1 << 15)
def _reading(text: str, order: DateOrder) -> datetime | None:
    try:
        return parse_datetime(text, order)
    except InputError:
        return None
