"""Columns whose cells hold several items."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.tables.table import Table

_ITEM_BREAK = "\x1f"
_PHRASE_BREAK = re.compile(r"[,;|、，；｜\n]")
_QUOTED = r"""'(?:[^'\\\n]|\\['"\\nt])*'|"(?:[^"\\\n]|\\['"\\nt]|\\u[0-9a-fA-F]{4})*\""""
_QUOTED_ITEM = re.compile(_QUOTED)
_QUOTED_LIST = re.compile(rf"\[(?:\s*(?:{_QUOTED}),?)*\s*\]")


def split_phrases(cell: str) -> list[str]:
    """Split at commas and their kin, or read a list as JSON, Python or NumPy prints it."""
    if _QUOTED_LIST.fullmatch(cell) and "\0" not in cell:
        items = map(ast.literal_eval, _QUOTED_ITEM.findall(cell))
        # JSON escapes a rare character as two halves, which this joins.
        return [
            item.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for item in items
        ]
    return _PHRASE_BREAK.split(cell)


def read_lists(
    table: Table,
    column: str,
    split_text: Callable[[str], Iterable[str]],
    split_item: Callable[[str], Iterable[str]] = lambda item: [item],
) -> NDArray[np.object_]:
    """Each row's distinct items in their order, as a tuple, from lists or from text."""
    cells = table.cells.get(column)
    if cells is None or not pa.types.is_nested(cells.type):
        parsed, codes = table.parse_distinct(column, lambda text: _distinct(split_text(text)))
    else:
        joined = replace(table, cells={column: _join(table, column)})
        parsed, codes = joined.parse_distinct(
            column,
            lambda text: _distinct(
                part for item in text.split(_ITEM_BREAK) for part in split_item(item)
            ),
        )
    return np.fromiter(parsed, dtype=object, count=len(parsed))[codes]


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, items))))


def _join(table: Table, column: str) -> pa.Array:
    cells = table.cells[column]
    if not hasattr(cells, "offsets"):
        return table.text(column)
    items = replace(table, cells={column: cells.values}).text(column)
    lists = pa.LargeListArray.from_arrays(cells.offsets.cast(pa.int64()), items)
    return pc.binary_join(lists, pa.scalar(_ITEM_BREAK, items.type))
