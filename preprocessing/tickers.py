"""One spelling for each stock, however a vendor or a person wrote its code."""

import re
import unicodedata
from functools import lru_cache

from preprocessing.errors import InputError

# Tokyo codes issued since 2024 may have a letter in the second or fourth place.
_TOKYO = r"[1-9][0-9A-Z][0-9][0-9A-Z]"
_TOKYO_SPELLING = re.compile(
    rf"(?:(?:TYO|TSE|JPX|XTKS): ?)?({_TOKYO})(?:0|\.0)?(?:[.:\- ](?:T|JP|JT|TYO))?(?: EQUITY)?"
)
_AMERICAN_SPELLING = re.compile(
    r"(?:\$|(?:NYSE|NASDAQ|AMEX): ?)?([A-Z][A-Z./\-]*?)(?:\.(?:US|OQ|O|N)| U[SNW](?: EQUITY)?)?"
)
_ANY_CODE = re.compile(r"[0-9A-Z^][0-9A-Z.:/&=_\-]{0,23}")
_CODE_IN_CELL = re.compile(
    rf"{_TOKYO} J[PT]\b(?: EQUITY)?|[A-Z./]+ U[SNW] EQUITY|[^\s,;|、・'\"\[\](){{}}]+"
)
_SLASH_AFTER_TOKYO_CODE = re.compile(rf"({_TOKYO}(?:0|\.T)?)/")
_GROUPED_AS_NUMBER = re.compile(r"^([1-9])[,. ](\d{3})$")  # a spreadsheet's 7,203
_TIGHT_PREFIX = re.compile(r":\s+")
_NO_STOCK = frozenset({"-", "--", "N/A", "#N/A", "なし"})
# As programs print an empty cell. In capitals, NAN is a stock.
_EMPTY_CELLS = frozenset({"nan", "NaN", "None", "null", "NULL", "\\N"})

_MARKED_IN_NAME = re.compile(
    rf"(?<![0-9A-Z])(?:({_TOKYO})[._\-](?:T|JP)|([A-Z]+(?:-[A-Z])?)[._]US)(?![0-9A-Z])"
)
_TOKYO_IN_NAME = re.compile(rf"(?<![0-9A-Z])({_TOKYO})0?(?![0-9A-Z])")
_CAPITALS_IN_NAME = re.compile(r"(?<![0-9A-Za-z])[A-Z]{1,5}(?:[.\-][A-Z])?(?![0-9A-Za-z])")
_YEAR = re.compile(r"19[89]\d|20[0-3]\d")
_NOT_CODES = frozenset(
    {"CLOSE", "DAILY", "DATA", "INDEX", "JP", "OHLC", "OHLCV", "PRICE", "QUOTE", "STOCK", "US"}
)


def _fold(text: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", text).upper().split())
    return _GROUPED_AS_NUMBER.sub(r"\1\2", folded)


@lru_cache(maxsize=1 << 16)
def canonical_ticker(text: str) -> str:
    """Return a code as every table spells it: 72030, 7203.T and ７２０３ all give 7203."""
    code = _fold(text)
    if spelling := _TOKYO_SPELLING.fullmatch(code) or _AMERICAN_SPELLING.fullmatch(code):
        code = spelling[1]
    if not _ANY_CODE.fullmatch(code):
        raise InputError("is not a stock code. Write one such as 7203, 7203.T or AAPL")
    return code


def split_tickers(cell: str) -> list[str]:
    """Return the canonical codes in a cell that may hold several, or none."""
    if cell in _EMPTY_CELLS:
        return []
    text = _SLASH_AFTER_TOKYO_CODE.sub(r"\1,", _TIGHT_PREFIX.sub(":", _fold(cell)))
    codes = _CODE_IN_CELL.findall(text)
    return [canonical_ticker(code) for code in codes if code not in _NO_STOCK]


def ticker_in_name(name: str) -> str | None:
    """Return the one stock that the name of a file or sheet stands for, if that is clear."""
    folded = _fold(name)
    codes = {tokyo or american for tokyo, american in _MARKED_IN_NAME.findall(folded)}
    if not codes:
        numbers = set(_TOKYO_IN_NAME.findall(folded))
        # 2019 is a valid code, but beside other words it is far more often a year.
        codes = {code for code in numbers if not _YEAR.fullmatch(code) or code == folded}
    if not codes:
        codes = set(_CAPITALS_IN_NAME.findall(name)) - _NOT_CODES
    return canonical_ticker(codes.pop()) if len(codes) == 1 else None
