"""Daily prices of stocks, and of the index."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from preprocessing.errors import InputError
from preprocessing.progress import Progress, silent
from preprocessing.readers import columns
from preprocessing.readers.places import Places, each_table
from preprocessing.tables.dates import Times, Zone, read_required_times
from preprocessing.tables.numbers import Floats, read_numbers
from preprocessing.tables.table import USUAL_STYLE, FileStyle, Table
from preprocessing.tickers import canonical_ticker, ticker_in_name

PRICE_VALUES = ["close", "adj_close", "trading_value", "open", "high", "low"]
INDEX_VALUES = ["close", "trading_value"]

_SAME_WITHIN = 1e-6  # one source's float32 is another's decimal


def read_prices(
    paths: Sequence[Path],
    zone: Zone,
    *,
    through: date | None = None,
    style: FileStyle = USUAL_STYLE,
    progress: Progress = silent,
) -> pd.DataFrame:
    """One row a stock and day, up to and including `through`, sorted by ticker and date.

    Trading value defaults to close × volume, and a stock with no adjusted close at all gets its
    close there. Zeros and gaps are passed on as they are.
    """
    places = Places()
    stock_numbers: dict[str, int] = {}
    values = [*PRICE_VALUES, "volume"]
    parts = []
    for whole in each_table(paths, columns.PRICES, style, progress):
        if "trading_value" not in whole and "volume" not in whole:
            raise InputError(
                f"{whole.source} has no trading_value or volume column. Add one, or name it in "
                'the section\'s settings: columns = { volume = "its header" }.'
            )
        table, days = _cut(whole, zone, through)
        tickers, codes = _read_tickers(table)
        numbers = [stock_numbers.setdefault(ticker, len(stock_numbers)) for ticker in tickers]
        stocks = np.array(numbers, dtype=np.int32)[codes]
        keys = {"date": days, "ticker": stocks, "place": places.add(table)}
        parts.append(keys | _read_amounts(table, values))
    prices = _pool(parts, values)
    by_number = pd.Categorical.from_codes(prices["ticker"], pd.Index(stock_numbers, dtype="str"))
    prices["ticker"] = by_number.reorder_categories(sorted(stock_numbers))
    prices = _merge_repeats(prices, ["ticker", "date"], values, places)
    prices["trading_value"] = prices["trading_value"].fillna(prices["close"] * prices["volume"])
    is_adjusted = prices.groupby("ticker")["adj_close"].transform("count") > 0
    prices["adj_close"] = prices["adj_close"].where(is_adjusted, prices["close"])
    return prices[["date", "ticker", *PRICE_VALUES]].astype({"ticker": "str"})


def read_index(
    paths: Sequence[Path],
    zone: Zone,
    *,
    through: date | None = None,
    style: FileStyle = USUAL_STYLE,
) -> pd.DataFrame:
    """The market's close and total trading value, one row a day up to `through`, in order."""
    places = Places()
    parts = []
    for whole in each_table(paths, columns.INDEX, style, silent):
        table, days = _cut(whole, zone, through)
        parts.append(
            {"date": days, "place": places.add(table)} | _read_amounts(table, INDEX_VALUES)
        )
    index = _merge_repeats(_pool(parts, INDEX_VALUES), ["date"], INDEX_VALUES, places)
    return index[["date", *INDEX_VALUES]]


def _cut(table: Table, zone: Zone, through: date | None) -> tuple[Table, Times]:
    days = read_required_times(table, "date").days(zone)
    if through is None:
        return table, days
    known = days <= np.datetime64(through, "us")
    return table.where(known), days[known]


def _read_tickers(table: Table) -> tuple[list[str], NDArray[np.int32]]:
    if "ticker" in table:
        return table.parse_distinct("ticker", canonical_ticker)
    file, sheet, title = table.names
    first_word = title.partition(" ")[0]
    clues = (
        file,
        sheet,
        first_word if first_word[:1].isdigit() else "",
        file.upper() if file.isalpha() else "",
    )
    ticker = next(filter(None, map(ticker_in_name, clues)), None)
    if ticker is None:
        raise InputError(
            f"{table.source} has no ticker column, and its name does not show one stock. "
            "Add the column, or name the file like 7203.T.csv or AAPL.csv."
        )
    return [ticker], np.zeros(len(table), dtype=np.int32)


def _read_amounts(table: Table, names: Sequence[str]) -> dict[str, Floats]:
    amounts = read_numbers(table, names)
    for name, values in amounts.items():
        table.require(~(values < 0), name, "is negative. Correct it, or leave the cell empty")
    return amounts


def _pool(parts: Sequence[dict[str, NDArray[Any]]], values: Iterable[str]) -> pd.DataFrame:
    types = {"date": "M8[us]", "ticker": "i4", "place": "i8"} | dict.fromkeys(values, "f8")
    if not parts:
        return pd.DataFrame({name: np.empty(0, kind) for name, kind in types.items()})
    pooled = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return pd.DataFrame(pooled, copy=False)


def _merge_repeats(
    rows: pd.DataFrame, key: list[str], values: list[str], places: Places
) -> pd.DataFrame:
    """Sort by `key`. Rows that share one fill each other's gaps, and must otherwise agree."""
    rows = rows.sort_values(key, kind="stable", ignore_index=True)
    repeats_last = (rows[key] == rows[key].shift()).all(axis="columns")
    if not repeats_last.any():
        return rows
    repeated = rows[repeats_last | repeats_last.shift(-1, fill_value=False)]
    groups = repeated.groupby(key)
    first = groups[values].transform("first")
    differs = (repeated[values] - first).abs() > _SAME_WITHIN * first
    if differs.any(axis=None):
        label = differs.any(axis="columns").idxmax()
        column = differs.loc[label].idxmax()
        rivals = repeated[(repeated[key] == repeated.loc[label, key]).all(axis="columns")]
        earlier, later = rivals.dropna(subset=column).iloc[0], repeated.loc[label]
        raise InputError(
            f"{places.name(earlier['place'])} and {places.name(later['place'])} give different "
            f"values of {column} for {later.get('ticker', 'the index')} on "
            f"{later['date']:%Y-%m-%d}: {earlier[column]:,.10g} and {later[column]:,.10g}. "
            "Remove the wrong row."
        )
    rows.loc[repeated.index, values] = first
    return rows[~repeats_last].reset_index(drop=True)
