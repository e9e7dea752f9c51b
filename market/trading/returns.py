"""Daily returns against the market."""

import pandas as pd

from market.arrays import to_table
from market.errors import MarketDataError
from market.trading.checks import CheckedPrices
from market.trading.total import MIN_MARKET_STOCKS


def relative_returns(
    prices: CheckedPrices, *, min_market_stocks: int = MIN_MARKET_STOCKS
) -> pd.DataFrame:
    """`ticker`, `date` and `return`: the log return less the index's, null where unusable.

    Where the index has no return, the mean over the stocks stands in, if there are enough of them.
    Each stock has a row for every trading day from its first return to its last.
    """
    own = prices.log_return
    average = own.mean(axis=1).where(own.count(axis=1) >= min_market_stocks)
    relative = own.sub(prices.index_return.fillna(average), axis=0)
    if own.notna().any(axis=None) and relative.isna().all(axis=None):
        raise MarketDataError(
            f"The index has no closes for the days of the prices, and {own.shape[1]} stocks are "
            "too few to stand for the market. Give an index file (prices.index) for those days."
        )
    return to_table(own.ffill().notna() & own.bfill().notna(), {"return": relative})
