"""A run's tables as one Excel workbook, in which text stays text."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from flows.graph.declaration import Table
from flows.report.cloud import ems
from flows.report.language import Text, phrases
from flows.results import Results

MAX_CELLS = 500_000
MAX_ROWS = 1_048_575  # Excel's, less the header.
MAX_SHEET_NAME = 31
WIDEST_COLUMN = 60
# These open the workbook, and get the topic's name beside its number.
MAIN_TABLES = (
    "topics",
    "sensitivities",
    "verdicts",
    "impulse_responses",
    "industry_effects",
    "topic_words",
    "typical_articles",
)
CUT = Text(
    "Too large for a sheet: only pooled rows and the exported stocks. See the Parquet file.",
    "大きな表のため、全銘柄の行と出力対象の銘柄のみです。全体は Parquet ファイルにあります。",
)
LEFT_OUT = Text(
    "Too large for a sheet. See the Parquet file.",
    "大きな表のため省略しました。Parquet ファイルをご覧ください。",
)


def write_workbook(results: Results, path: Path) -> None:
    """A list of contents, then a sheet for each table."""
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        first_sheet = book.add_worksheet("contents")
        contents: list[tuple[str, int | None, str]] = []
        if results.settings.simulated:
            contents.append((phrases(results.language)["simulated"], None, ""))
        for name in dict.fromkeys([*MAIN_TABLES, *sorted(results.tables)]):
            n_rows = results.inputs.rows(results.tables[name])
            rows = _rows_that_fit(results, results.tables[name])
            if rows is not None:
                write_sheet(book, book.add_worksheet(name[:MAX_SHEET_NAME]), rows)
            remark = LEFT_OUT if rows is None else CUT if len(rows) < n_rows else Text("", "")
            contents.append((name, n_rows, remark.into(results.language)))
        write_sheet(book, first_sheet, pd.DataFrame(contents, columns=["table", "rows", "note"]))


def _rows_that_fit(results: Results, table: Table) -> pd.DataFrame | None:
    inputs, tickers = results.inputs, results.featured_stocks["ticker"]
    width = len(table.columns) + (len(results.topics) if table.other_columns else 0)
    if inputs.rows(table) * width <= MAX_CELLS:
        rows = inputs.read(table)
    elif table.name in MAIN_TABLES and "ticker" in table.columns:
        rows = pd.concat(
            block[block["ticker"].isna() | block["ticker"].isin(tickers)]
            for block in inputs.blocks(table)
        ).head(MAX_ROWS)
    else:
        return None
    if table.name in MAIN_TABLES:
        names = rows["topic"].map(results.topics.set_index("topic")["name"])
        rows.insert(rows.columns.get_loc("topic") + 1, "topic_name", names)
    return rows


def write_sheet(book: xlsxwriter.Workbook, sheet: Any, rows: pd.DataFrame) -> None:
    header = book.add_format({"bold": True, "bottom": 1})
    styles = []
    for place, (name, column) in enumerate(rows.items()):
        has_time = isinstance(column.dtype, pd.DatetimeTZDtype)
        styles.append(book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm" * has_time}))
        # Excel's times have no zone, so the header names it.
        title = f"{name} ({column.dt.tz})" if has_time else name
        sheet.set_column(place, place, _width(title, column))
        sheet.write_string(0, place, title, header)
    for row, values in enumerate(zip(*(_cells(c) for _, c in rows.items()), strict=True), 1):
        for place, value in enumerate(values):
            if isinstance(value, str):
                _write_text(sheet, row, place, value)
            elif isinstance(value, datetime):
                sheet.write_datetime(row, place, value.replace(tzinfo=None), styles[place])
            elif value is not None:
                sheet.write(row, place, value)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(rows.columns) - 1)


def _cells(column: pd.Series) -> Iterator[Any]:
    if pd.api.types.is_float_dtype(column):
        column = column.where(np.isfinite(column))
    for value in column.astype(object).where(column.notna(), None):
        yield " | ".join(map(str, value)) if isinstance(value, np.ndarray) else value


def _write_text(sheet: Any, row: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text)


def _width(title: str, column: pd.Series) -> int:
    is_number = pd.api.types.is_numeric_dtype(column)
    samples = [] if is_number else [str(value) for value in column.head(100)]
    digits = max(2 * ems(text) for text in (title, *samples))
    return min(max(round(digits), 8) + 2, WIDEST_COLUMN)
