"""Numbers as people write them: 1,234.5, 1.234,5, 79.15M, ¥3,204, １２億円, (5)."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from preprocessing.errors import InputError
from preprocessing.tables.table import DecimalMark, Table, flags, is_text

Floats = NDArray[np.float64]

_EXPONENTS = {"k": 3, "m": 6, "b": 9, "t": 12, "千": 3, "万": 4, "百万": 6, "億": 8, "兆": 12}
_WORD_EXPONENTS = {"thousand": 3, "000": 3, "million": 6, "mn": 6, "billion": 9, "bn": 9}
_STATED_UNIT = re.compile(
    r"(百万|[千万億兆])[円株]|\b(thousand|000|million|mn|billion|bn)s?\b", re.IGNORECASE
)
_MISSING = frozenset(
    {"", "-", "--", "---", "—", "―", "ー", ".", "na", "n/a", "nan", "null", "none"}
    | {"#n/a", "#n/a n/a", "#value!", "#div/0!", "#num!", "#ref!", "#name?", "#null!"}
)
_CURRENCY = r"(?:[¥\\$€£]|jpy|usd|yen|円|株|shares)?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+−▲△]?) ?{_CURRENCY} ?(?P<digits>[\d.,' ]*\d\.?)(?:e(?P<power>[-+]?\d{{1,3}}))?"
    rf" ?(?P<unit>{'|'.join(_EXPONENTS)})? ?{_CURRENCY}(?P<minus>-?)",
    re.ASCII,
)
_DIGITS: dict[DecimalMark, str] = {
    ".": r"(?:[1-9]\d{0,2}(?:[,' ]\d{3})+|\d*)(?:\.\d*)?",
    ",": r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d*)(?:,\d*)?",
}
_VALID_DIGITS = {mark: re.compile(pattern) for mark, pattern in _DIGITS.items()}
_GROUPING = re.compile(r"[^\d.]")
_ONLY_COMMA_FITS = r"^\D*(?:\d+,(?:\d\d?|\d{4,})|(?:0|\d{4,}),\d+|\d+(?:\.\d{3})+,\d+)(?:[^\d.,]|$)"
_ONLY_POINT_FITS = r"\.(?:\d\d?|\d{4,})(?:[^\d.,]|$)|(?:^0|\d{4})\.|,\d{3}[.,]"
_TWO_POINTS = r"^\D*\d+(?:\.\d{3}){2,}"
_PLAINLY_GROUPED = r"^(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?$"


def unit_multiplier(note: str) -> float:
    """The multiplier that a header's note states, such as a million for 百万円."""
    unit = _STATED_UNIT.search(note)
    return 10.0 ** (_EXPONENTS | _WORD_EXPONENTS)[(unit[1] or unit[2]).lower()] if unit else 1.0


def parse_number(text: str, decimal: DecimalMark = ".") -> float:
    """Read one number. A blank, a dash, n/a or a spreadsheet's error mark gives NaN."""
    folded = unicodedata.normalize("NFKC", text).strip().lower()
    if folded in _MISSING:
        return np.nan
    bracketed = folded.startswith("(") and folded.endswith(")")
    number = _NUMBER.fullmatch(folded[1:-1] if bracketed else folded)
    if number is None or not _VALID_DIGITS[decimal].fullmatch(number["digits"]):
        raise InputError("is not a number. Correct it, or leave the cell empty")
    digits = (
        number["digits"].replace(".", "").replace(",", ".") if decimal == "," else number["digits"]
    )
    # Scaling in the exponent is exact where multiplying is not: 79.15M is 79,150,000.
    power = int(number["power"] or 0) + _EXPONENTS.get(number["unit"], 0)
    value = float(f"{_GROUPING.sub('', digits)}e{power}")
    return -value if bracketed or number["minus"] or number["sign"] not in "+" else value


def read_numbers(table: Table, columns: Sequence[str]) -> dict[str, Floats]:
    """Read columns that share one decimal mark. Empty cells and absent columns give NaN."""
    written = [name for name in columns if name in table and is_text(table.cells[name])]
    plain = {name: _cast(table.cells[name]) for name in columns if name in table}
    is_plain = table.separator != ";" and all(plain[name] is not None for name in written)
    decimal = table.style.decimal or ("." if is_plain else _decimal_mark(table, written))
    numbers = {}
    for name in columns:
        values = plain.get(name, np.full(len(table), np.nan))
        if values is None or (decimal == "," and name in written):
            values = _parse_column(table, name, decimal)
        table.require(~np.isinf(values), name, "is infinite. Correct it, or leave the cell empty")
        numbers[name] = values * table.units.get(name, 1.0)
    return numbers


def _cast(cells: pa.Array) -> Floats | None:
    try:
        if is_text(cells):
            # A cast that fails is slow, so let a few cells fail first.
            cells[:8].cast(pa.float64())
        floats = cells.cast(pa.float64(), safe=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return np.asarray(floats.to_numpy(zero_copy_only=False))


def _parse_column(table: Table, column: str, decimal: DecimalMark) -> Floats:
    """Arrow reads the plain cells, which leaves few for Python."""
    text = table.text(column)
    values = np.empty(len(table))
    plain = np.zeros(len(table), dtype=bool)
    if decimal == ".":
        plain = flags(pc.match_substring_regex(text, _PLAINLY_GROUPED))
        values[plain] = _cast(pc.replace_substring(text.filter(plain), ",", ""))
    if not plain.all():
        rest = table.where(~plain)
        parsed, codes = rest.parse_distinct(column, lambda cell: parse_number(cell, decimal))
        values[~plain] = np.array(parsed)[codes]
    return values


def _decimal_mark(table: Table, columns: Sequence[str]) -> DecimalMark:
    """The mark that the cells prove. Where both fit, semicolons alone cast doubt on the point."""
    if not columns:
        return "."
    cells = pa.concat_arrays([table.text(name) for name in columns])

    def matching(pattern: str) -> NDArray[np.bool_]:
        return flags(pc.match_substring_regex(cells, pattern))

    comma_proven = matching(f"{_ONLY_COMMA_FITS}|{_TWO_POINTS}").any()
    if not comma_proven and table.separator != ";":
        return "."
    if matching(_ONLY_POINT_FITS).any():
        return "."
    # One mistyped 3,20 among 3,204 and 3,188 must not divide them all by a thousand.
    if comma_proven and (table.separator == ";" or not matching(r"^[1-9]\d{0,2},\d{3}$").any()):
        return ","
    for name, unclear in zip(columns, np.split(matching(r"\d[.,]\d"), len(columns)), strict=True):
        table.require(
            ~unclear,
            name,
            'could have a decimal point or a decimal comma. Set decimal = "." or decimal = ","',
        )
    return "."
