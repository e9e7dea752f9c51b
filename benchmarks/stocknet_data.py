"""The StockNet data set, with its paper's split. The two direction benchmarks share it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.harness import shared_data
from market.calendar import TradingCalendar
from market.stocknet.days import StockDays

FILLER = {"URL", "AT_USER", "rt"}


@dataclass(frozen=True)
class Split:
    data: StockDays
    training: np.ndarray
    development: np.ndarray
    test: np.ndarray


def load() -> Split:
    folder = shared_data() / "stocknet"
    prices = pd.read_parquet(folder / "prices.parquet").astype({"date": "M8[us]"})
    prices["trading_value"] = prices["close"] * prices["volume"]
    tweets = pd.read_parquet(folder / "tweets.parquet").dropna(subset="tokens")
    words = [
        [word for word in tokens if word not in FILLER and any(map(str.isalpha, word))]
        for tokens in tweets["tokens"]
    ]
    messages = tweets.assign(known_at=tweets["created_at"], words=words)
    data = StockDays.of(prices, messages, TradingCalendar("XNYS"))
    periods = [
        ("2014-01-01", "2015-07-31"),
        ("2015-08-01", "2015-09-30"),
        ("2015-10-01", "2015-12-31"),
    ]
    return Split(data, *(data.targets(data.between(*period)) for period in periods))
