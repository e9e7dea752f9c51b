"""A small market in which the evening's words, or the day's return, foretell the next day."""

import numpy as np
import pandas as pd

from market import TradingCalendar

CALENDAR = TradingCalendar("XNYS")
DAYS = CALENDAR.sessions("2023-01-03", "2023-08-31")


def plant_market(signal, n_stocks=12, seed=0):
    """Prices and messages. `signal` is "text", "prices" or None, and is right 9 times in 10."""
    rng = np.random.default_rng(seed)
    shape = len(DAYS), n_stocks
    kept = rng.choice([1, -1], shape, p=[0.9, 0.1])
    direction = kept.cumprod(axis=0) if signal == "prices" else rng.choice([1, -1], shape)
    hint = direction * kept if signal == "text" else rng.choice([1, -1], shape)
    close = 100 * np.exp((direction * rng.uniform(0.002, 0.03, shape)).cumsum(axis=0))
    tickers = np.tile([f"S{stock}" for stock in range(n_stocks)], len(DAYS))
    dates = DAYS.repeat(n_stocks)
    prices = pd.DataFrame({"date": dates, "ticker": tickers, "close": close.ravel()})
    messages = pd.DataFrame(
        {
            "known_at": (dates - pd.Timedelta(hours=3)).tz_localize(CALENDAR.timezone),
            "tickers": [[ticker] for ticker in tickers],
            "words": [
                [f"filler{rng.integers(5)}", "beats" if up > 0 else "misses"] for up in hint.ravel()
            ],
        }
    )
    return prices.assign(trading_value=1e6), messages
