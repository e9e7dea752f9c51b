"""The market's total trading value."""

import pandas as pd

from market.errors import MarketDataError
from market.trading.baseline import WINDOW
from market.trading.checks import CheckedPrices

MIN_MARKET_STOCKS = 30
"""In a smaller sum, one stock's busy day lowers every other stock's share."""
MIN_PRESENT_SHARE = 0.5
"""A day has no total if the stocks that it has usually trade less than this share of it."""


def market_total(prices: CheckedPrices, min_market_stocks: int) -> pd.Series:
    """The index's trading value or, if it has none, the sum over the stocks.

    The sum is scaled up for stocks that traded lately but lack a value on the day, by their usual
    part of it.
    """
    if prices.index_value.notna().any():
        return prices.index_value
    value = prices.trading_value
    n_stocks = int(value.count(axis=1).max())
    if n_stocks == 0:
        raise MarketDataError(
            "The prices have no trading values. Add a trading_value or a volume column."
        )
    if n_stocks < min_market_stocks:
        raise MarketDataError(
            f"The prices hold {n_stocks} stocks a day at most, too few for their sum to stand for "
            "the market's trading. Give an index file (prices.index) with a trading_value column, "
            f"or add prices until there are {min_market_stocks} stocks (they need no news). "
            "If these stocks are the whole market, lower response.min_market_stocks."
        )
    usual = value.shift().rolling(WINDOW, min_periods=1).mean()
    present = (usual.where(value.notna()).sum(axis=1) / usual.sum(axis=1)).fillna(1.0)
    total = value.sum(axis=1) / present
    return total.where((present >= MIN_PRESENT_SHARE) & (total > 0))
