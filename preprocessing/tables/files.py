"""From a path to tables with named columns, whatever the format."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from preprocessing.errors import InputError
from preprocessing.tables.delimited import read_delimited
from preprocessing.tables.header import Column, locate, with_user_headers
from preprocessing.tables.records import read_json, read_parquet
from preprocessing.tables.sheet import Sheet
from preprocessing.tables.table import USUAL_STYLE, FileStyle, Table, flags, is_text
from preprocessing.tables.workbook import read_workbook

logger = logging.getLogger(__name__)

_Format = Callable[[Path, tuple[Column, ...], FileStyle], Iterator[Sheet]]
_FORMATS: dict[str, _Format] = {
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
}
_FOOTER_ROWS = 10
_TOTAL = r"(?:(?:grand )?totals?|合計|総計|計)(?:\t[^\t]*\d[^\t]*)+"
_NOTE = r"(?:[#※*]|(?:source|note)s?\s*:|[(（]?(?:出所|出典|注))[^\t]*"
_FOOTER = re.compile(f"{_TOTAL}|{_NOTE}", re.IGNORECASE)


def read_tables(
    path: Path, columns: Sequence[Column] = (), style: FileStyle = USUAL_STYLE
) -> Iterator[Table]:
    """Read a file as one or more tables: its sheets, its stocks side by side, or its blocks.

    Tables hold the `columns` found, under their names. Given none, they hold every column
    under its own header. Titles, empty rows, repeated headers and footers are left out.
    """
    read = _FORMATS.get(path.suffix.lower())
    if read is None:
        raise InputError(f"{path} has an unknown ending. Use one of {', '.join(_FORMATS)}.")
    wanted = with_user_headers(columns, style.columns)
    try:
        for sheet in read(path, wanted, style):
            yield from _name_columns(path, sheet, wanted, style)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror or error}. Check the path and the file."
        ) from error


def _name_columns(
    path: Path, sheet: Sheet, columns: tuple[Column, ...], style: FileStyle
) -> Iterator[Table]:
    source = f"{path}, sheet {sheet.name}" if sheet.name else str(path)
    header = sheet.header
    names = (path.stem, sheet.name, header.title)
    for stock, positions in locate(source, header, columns).items():
        if not positions:
            raise InputError(f"{source} is empty. It needs a header row and rows below it.")
        cells = {name: sheet.columns[at] for name, at in positions.items()}
        headers = {name: header.cells[at] for name, at in positions.items()}
        table = Table(source, cells, sheet.rows, style, names, headers, sheet.separator)
        table = _without_footer(_without_filler(table), sheet)
        yield table.with_constant("ticker", stock) if stock else table


def _without_filler(table: Table) -> Table:
    """Leave out empty rows, and the header where joined files repeat it."""
    filler = np.ones(len(table), dtype=bool)
    for name, cells in table.cells.items():
        if is_text(cells):
            words = pa.array(["", table.headers[name].strip()], pa.large_string())
            filler &= flags(pc.is_in(table.text(name), words))
        else:
            filler &= flags(cells.is_null())
        if not filler.any():
            break
    return table.where(~filler)


def _without_footer(table: Table, sheet: Sheet) -> Table:
    """Leave out totals and notes below the last row of data, and say so."""
    if not sheet.header.n_rows:
        return table
    keep = np.ones(len(table), dtype=bool)
    for at in reversed(range(len(table))[-_FOOTER_ROWS:]):
        cells = (column[table.rows[at] - sheet.rows[0]].as_py().strip() for column in sheet.columns)
        if not _FOOTER.fullmatch("\t".join(filter(None, cells))):
            break
        logger.warning("%s, row %d is a footer and is not read.", table.source, table.rows[at])
        keep[at] = False
    return table.where(keep)
