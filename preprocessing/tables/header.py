"""Finding a table's header among its first rows, and our columns among its headers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from preprocessing.errors import InputError
from preprocessing.limits import MAX_COLUMNS

Row = Sequence[str]

_ROW_LABELS = "row labels"
_BRACKETED = re.compile(r"(?<=.)[(\[【]([^()\[\]【】]*)[)\]】]$")
_UNIT_CELL = re.compile(r"[(\[【].*[)\]】]|(?:千|百万|億)?[円株]|jpy|usd|yen|shares|[%$¥-]")
_ADJUSTED = re.compile(r"adj|調整|修正")
_PUNCTUATION = re.compile(r"[\W_]")
_STOCK_LEVEL = frozenset({"ticker", "symbols"})
_HEADERS_QUOTED = 20


class Column(NamedTuple):
    """A column that a reader wants, and the headers it goes by, most telling first."""

    name: str
    headers: tuple[str, ...] = ()
    required: bool = False


@dataclass(frozen=True)
class Header:
    """The head of a table."""

    cells: Row
    n_rows: int = 0
    """Rows above the data: titles, the header and its continuation."""
    title: str = ""
    stocks: Row = ()
    """For stocks side by side, the stock above each column."""


@lru_cache(maxsize=4096)
def _spellings(header: str) -> tuple[str, str, str]:
    """A header without case, width or punctuation; the same less a bracketed note; the note."""
    folded = unicodedata.normalize("NFKC", header).casefold().strip()
    whole = _PUNCTUATION.sub("", folded)
    note = _BRACKETED.search(folded)
    if note is None or _ADJUSTED.search(note[1]):
        return whole, whole, ""
    return whole, _PUNCTUATION.sub("", folded[: note.start()]), note[1]


def header_note(header: str) -> str:
    """What stands in brackets at its end, in lower case and half width."""
    return _spellings(header)[2]


def with_user_headers(
    columns: Sequence[Column], chosen: Mapping[str, str | Sequence[str]]
) -> tuple[Column, ...]:
    """The columns with their full lists of headers. Those that the user named come first."""
    known = [column.name for column in columns]
    if unknown := sorted(set(chosen) - set(known)):
        raise InputError(f"`columns` maps {unknown[0]!r}, which is not one of {', '.join(known)}.")
    named, usual = [], []
    for column in columns:
        headers = chosen.get(column.name)
        if headers is None:
            usual.append(Column(column.name, (column.name, *column.headers), column.required))
        elif headers:
            listed = (headers,) if isinstance(headers, str) else tuple(headers)
            named.append(Column(column.name, listed, required=True))
        elif column.required:
            raise InputError(f"`columns` ignores {column.name}, which is needed. Name its header.")
    return (*named, *usual)


@lru_cache(maxsize=256)
def _candidates(cells: tuple[str, ...], columns: tuple[Column, ...]) -> dict[str, list[int]]:
    """For each column found, the positions of its best header. A header serves one column."""
    exact: dict[str, list[int]] = {}
    bare: dict[str, list[int]] = {}
    for position, cell in enumerate(cells):
        whole, without_note, _ = _spellings(cell)
        exact.setdefault(whole, []).append(position)
        bare.setdefault(without_note, []).append(position)
    found: dict[str, list[int]] = {}
    taken: set[int] = set()
    for column in columns:
        for header in column.headers:
            key = _spellings(header)[0]
            if free := [at for at in exact.get(key) or bare.get(key, []) if at not in taken]:
                found[column.name] = free
                taken.update(free)
                break
    return found


def count_known(row: Row, columns: tuple[Column, ...]) -> int:
    """How much a row looks like the header: its known cells, or any cells if none are known."""
    if not columns:
        return sum(1 for cell in row if cell.strip())
    return len(_candidates(tuple(row), columns))


def missing_columns(header: Header, columns: tuple[Column, ...]) -> list[Column]:
    found = _candidates(tuple(header.cells), columns)
    return [column for column in columns if column.required and column.name not in found]


def find_header(head: Sequence[Row], columns: tuple[Column, ...]) -> Header:
    """Find the header below any titles, and join the rows that continue it."""
    at = _header_row(head, columns)
    if at is None:
        return Header(())
    above = head[at - 1] if at else ()
    cells, stocks, end = _fill_blanks(head[at], above, columns), _stocks(above), at + 1
    for row in head[end:]:
        filled = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
        if _stocks(row):
            stocks = _stocks(row)
        elif columns and 2 * count_known(row, columns) > len(filled):
            # Headers below their groups, or the name of pandas's index on a row of its own.
            cells = [filled.get(place, cell) for place, cell in enumerate(cells)]
        elif all(_UNIT_CELL.fullmatch(_fold(cell)) for cell in filled.values()):
            for place in filled.keys() & range(len(cells)):
                unit = _fold(filled[place]).strip("()[]【】")
                cells[place] += "" if unit == "-" else f"({unit})"
        else:
            break
        end += 1
    title = next((" ".join(row).strip() for row in head[:at] if any(row)), "")
    return Header(cells, end, title, stocks)


def _fill_blanks(row: Row, above: Row, columns: tuple[Column, ...]) -> list[str]:
    """Name blank headers: after a merged cell that spans two rows, or as the row labels."""
    cells = list(row)
    for place, upper in enumerate(above[: len(cells)]):
        if columns and not cells[place].strip() and count_known([upper], columns):
            cells[place] = upper
    cells[0] = cells[0].strip() or _ROW_LABELS
    return cells


def _fold(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def _header_row(head: Sequence[Row], columns: tuple[Column, ...]) -> int | None:
    if not columns:
        return _first_full_row(head)
    best, most = None, 1
    for at, row in enumerate(head):
        known = count_known(row, columns)
        if known > most:
            best, most = at, known
        elif best is not None and known == 0 and not missing_columns(Header(head[best]), columns):
            break  # the data has begun
    return _first_full_row(head) if best is None else best


def _first_full_row(head: Sequence[Row]) -> int | None:
    widths = [count_known(row, ()) for row in head]
    if not any(widths):
        return None
    usual = Counter(width for width in widths if width).most_common(1)[0][0]
    # The corner above a table's row labels is often empty.
    enough = usual - 1 if usual > 2 else usual
    return next(
        at
        for at, width in enumerate(widths)
        if width >= usual or (width >= enough and not head[at][0].strip())
    )


def _stocks(row: Row) -> Row:
    """The stocks that a row such as `Ticker,7203.T,7203.T` puts above the columns."""
    labels = [cell.strip() for cell in row[1:]]
    is_level = bool(row) and _spellings(row[0])[0] in _STOCK_LEVEL
    return ["", *labels] if is_level and all(labels) and len(set(labels)) < len(labels) else ()


def locate(source: str, header: Header, columns: tuple[Column, ...]) -> dict[str, dict[str, int]]:
    """The position of each column, for each stock set side by side, or else under ""."""
    if len(header.cells) > MAX_COLUMNS:
        raise InputError(f"{source} has more than {MAX_COLUMNS:,} columns. Split it.")
    if missing := missing_columns(header, columns):
        raise InputError(_describe_missing(source, header, missing[0]))
    found = _candidates(tuple(header.cells), columns) if columns else _every_column(header)
    owners = dict(enumerate(header.stocks))
    by_stock: dict[str, dict[str, int]] = {}
    for name, positions in found.items():
        for position in positions:
            own = by_stock.setdefault(owners.get(position, ""), {})
            if own.setdefault(name, position) != position:
                raise InputError(
                    f"{source}: columns {own[name] + 1} and {position + 1} could both be {name} "
                    f"({header.cells[position]!r}). Rename or remove one."
                )
    shared = by_stock.pop("", {})
    return {stock: shared | own for stock, own in by_stock.items()} or {"": shared}


def _every_column(header: Header) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, cell in enumerate(header.cells):
        found.setdefault(cell.strip() or f"column {position + 1}", []).append(position)
    return found


def _describe_missing(source: str, header: Header, column: Column) -> str:
    present = [cell.strip()[:40] for cell in header.cells if cell.strip()][:_HEADERS_QUOTED]
    if not present:
        return f"{source} is empty. It needs a header row with {column.name}."
    return (
        f"{source} has no {column.name} column (headed {' or '.join(column.headers[:3])}). "
        f"Its headers are {', '.join(map(repr, present))}. Rename one, or name it in the "
        f'section\'s settings: columns = {{ {column.name} = "its header" }}.'
    )
