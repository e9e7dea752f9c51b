"""Collected rows, which keep every version, as the tables of one moment."""

from datetime import date, datetime

import pandas as pd

from preprocessing.readers.prices import PRICE_VALUES

_STOCK_DAY = ["ticker", "date"]


def versions_at(
    rows: pd.DataFrame, key: list[str], through: date | None, as_of: datetime | None
) -> pd.DataFrame:
    """For each key up to `through`, the last version collected by `as_of`, or else the first.

    History is collected long after it was traded, but a correction is known only once seen.
    """
    if through is not None:
        rows = rows[rows["date"] <= pd.Timestamp(through)]
    if as_of is not None:
        rows = rows[(rows["collected_at"] <= as_of) | ~rows.duplicated(key)]
    return rows.drop_duplicates(key, keep="last").sort_values(key, ignore_index=True)


def join_prices(own: pd.DataFrame, bars: pd.DataFrame) -> pd.DataFrame:
    """The user's prices, and collected `bars` on the days they lack, as one adjusted series.

    Bars are adjusted forwards from their first day, so a split changes no earlier row.
    """
    if bars.empty:
        return own
    factors = bars["adjustment_factor"].where(lambda factor: factor > 0, 1.0)
    bars = bars.assign(shrinkage=factors.groupby(bars["ticker"]).cumprod())
    bars["adj_close"] = bars["close"] / bars["shrinkage"]
    if own.empty:
        return bars[own.columns]
    both = own.merge(bars, "outer", on=_STOCK_DAY, suffixes=("", "_bar"), sort=True)
    stocks = both["ticker"]
    # The two series may be adjusted to different days. Where they meet, scale ours to the user's.
    shrinkage = both["shrinkage"].groupby(stocks).ffill().fillna(1.0)
    ours = both["adj_close_bar"].fillna(both["close"] / shrinkage)
    scale = (both["adj_close"] / ours).where((ours > 0) & (both["adj_close"] > 0))
    both["adj_close_bar"] *= scale.groupby(stocks).ffill().groupby(stocks).bfill().fillna(1.0)
    is_own = both["close"].notna()
    for name in PRICE_VALUES:
        both[name] = both[name].where(is_own, both[f"{name}_bar"])
    return both[own.columns]
