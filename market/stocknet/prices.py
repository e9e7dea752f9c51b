"""What each day's prices show, from that day and earlier ones alone."""

import numpy as np
import pandas as pd

from market.arrays import Floats, to_panels

AVERAGE_DAYS = (5, 10, 20)


def price_features(prices: pd.DataFrame, log_return: pd.DataFrame) -> Floats:
    """Days by stocks by features, NaN where unknown. `log_return` gives the days and stocks.

    The first three are the paper's: the close, high and low against the close before. Then come
    the move from open to close, and the close against its moving averages. Every comparison
    across days goes through `log_return`, so that splits and dividends cancel.
    """
    quotes = ["close", "high", "low", "open"]
    rows = prices.reindex(columns=["date", "ticker", *quotes])
    close, high, low, opening = (
        np.log(panel.where(np.isfinite(panel) & (panel > 0)))
        for panel in to_panels(rows, quotes, log_return.index, log_return.columns)
    )
    level = log_return.cumsum()
    features = [
        log_return,
        log_return + high - close,
        log_return + low - close,
        close - opening,
        *(level - level.rolling(days, min_periods=1).mean() for days in AVERAGE_DAYS),
    ]
    return np.stack(features, axis=-1, dtype=np.float32)
