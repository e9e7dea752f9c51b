"""What each day's prices show, from that day and the one before alone."""

import numpy as np
import pandas as pd

from market.arrays import Floats, to_panels

QUOTES = ["close", "high", "low"]


def price_features(prices: pd.DataFrame, log_return: pd.DataFrame) -> Floats:
    """Days by stocks by the log close, high and low against the close before; NaN where unknown.

    `log_return` gives the days and stocks. The comparison across days goes through it, so that
    splits and dividends cancel.
    """
    rows = prices.reindex(columns=["date", "ticker", *QUOTES])
    close, high, low = (
        np.log(panel.where(np.isfinite(panel) & (panel > 0)))
        for panel in to_panels(rows, QUOTES, log_return.index, log_return.columns)
    )
    features = [log_return, log_return + high - close, log_return + low - close]
    return np.stack(features, axis=-1, dtype=np.float32)
