"""Cells read from a file, which remember where they came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
Parsed = TypeVar("Parsed")

_ROWS_QUOTED = 5
_CHARACTERS_QUOTED = 60
_CELLS_TRIED_FIRST = 4  # a cast is slow to fail, since it fails for every cell


@dataclass(frozen=True)
class FileStyle:
    """What a user may say about their files. Whatever is left out is found from each file."""

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """Our name of a column to its header, or its possible headers. "" ignores the column."""
    language: str = "ja"
    encoding: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None


USUAL_STYLE = FileStyle()


@dataclass(frozen=True)
class Table:
    """Rows of one file or sheet. Columns are text unless the format stores types."""

    source: str
    cells: Mapping[str, pa.Array]
    rows: NDArray[np.int64]
    """Each row's number as a spreadsheet shows it."""
    style: FileStyle = USUAL_STYLE
    names: tuple[str, str, str] = ("", "", "")
    """The name of its file without the ending, that of its sheet, and its title."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """As written, since they may state a unit or a time zone."""
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def where(self, keep: NDArray[np.bool_]) -> Self:
        if keep.all():
            return self
        mask = pa.array(keep)
        cells = {name: column.filter(mask) for name, column in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[keep])

    def with_constant(self, column: str, text: str) -> Self:
        return replace(self, cells={**self.cells, column: self._repeat(text)})

    def _repeat(self, text: str) -> pa.Array:
        return pa.repeat(pa.scalar(text, pa.large_string()), len(self))

    def text(self, column: str) -> pa.Array:
        """The column as text without outer white space: "" where it is empty or absent."""
        if column not in self:
            return self._repeat("")
        cells = self.cells[column]
        try:
            if pa.types.is_floating(cells.type):
                # Codes and ids that pandas made floats. Arrow would spell large ones as 1e+15.
                cells = pc.if_else(pc.is_nan(cells), None, cells).cast(pa.int64())
            text = cells.cast(pa.large_string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(
                f"{self.source}: {column} holds {cells.type}, which is not text. Store it as text."
            ) from error
        return pc.utf8_trim_whitespace(text.fill_null("") if text.null_count else text)

    def parse_distinct(
        self, column: str, parse: Callable[[str], Parsed]
    ) -> tuple[list[Parsed], NDArray[np.int32]]:
        """Parse each distinct text once. Return the results, and each row's index into them.

        `parse` raises an InputError whose message goes on from the quoted text.
        """
        encoded = self.text(column).dictionary_encode()
        codes = encoded.indices.to_numpy()
        parsed: list[Parsed] = []
        failures: dict[int, str] = {}
        for code, text in enumerate(encoded.dictionary.to_pylist()):
            try:
                parsed.append(parse(text))
            except InputError as error:
                failures[code] = str(error)
        if failures:
            self.refuse(np.isin(codes, list(failures)), column, next(iter(failures.values())))
        return parsed, codes

    def require(self, good: NDArray[np.bool_], column: str, problem: str) -> None:
        if not good.all():
            self.refuse(~good, column, problem)

    def refuse(self, bad: NDArray[np.bool_], column: str, problem: str) -> NoReturn:
        """Raise an error that quotes the first bad cell and says where the others are."""
        first, *others = np.flatnonzero(bad)[: _ROWS_QUOTED + 1]
        value = self.cells[column][first].as_py()
        quoted = "" if value is None else str(value)[:_CHARACTERS_QUOTED]
        message = f"{self.source}, row {self.rows[first]}: {column} {quoted!r} {problem}."
        if others:
            listed = ", ".join(str(row) for row in self.rows[others])
            unlisted = int(bad.sum()) - 1 - len(others)
            message += f" Also row {listed}" + (f" and {unlisted:,} more." if unlisted else ".")
        raise InputError(message)


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_number(cells: pa.Array) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)


def try_cast(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """Arrow's own strict reading of text, with null for "", or None if any cell is beyond it."""
    try:
        for cells in (text[:_CELLS_TRIED_FIRST], text):
            if pc.min(pc.binary_length(cells)).as_py() == 0:
                cells = pc.if_else(pc.equal(cells, ""), None, cells)
            result = cells.cast(kind)
    except pa.ArrowInvalid:
        return None
    return result


def flags(mask: pa.Array) -> NDArray[np.bool_]:
    return np.array(mask.to_numpy(zero_copy_only=False), dtype=bool)
