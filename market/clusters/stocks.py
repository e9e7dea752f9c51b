"""The pipeline's tables as series to group: time by ticker, with NaN in gaps."""

import pandas as pd

from market.errors import MarketDataError


def daily_series(table: pd.DataFrame, column: str, days: int | None = None) -> pd.DataFrame:
    """A column of a table by `date` and `ticker`, over the last `days` dates that have a value."""
    frame = table.pivot(index="date", columns="ticker", values=column).dropna(how="all")
    return frame.tail(days or len(frame)).dropna(how="all", axis="columns")


def price_paths(returns: pd.DataFrame, days: int | None = None) -> pd.DataFrame:
    """Each stock's running sum of log moves, from its first day in the period."""
    return daily_series(returns, "move", days).cumsum()


def impulse_curves(responses: pd.DataFrame, kind: str, topic: int | None = None) -> pd.DataFrame:
    """Each stock's response to a topic by horizon, or the mean over topics weighted by events."""
    own = responses[responses["kind"] == kind].dropna(subset=["ticker", "estimate"])
    own = own if topic is None else own[own["topic"] == topic]
    if own.empty:
        raise MarketDataError(
            f"No stock has an impulse response of its own to "
            f"{'any topic' if topic is None else f'topic {topic}'}. Choose another topic, lower "
            "projections.min_events, or group by price or trading."
        )
    own = own.assign(weighted=own["estimate"] * own["n_events"])
    sums = own.groupby(["horizon", "ticker"])[["weighted", "n_events"]].sum()
    return (sums["weighted"] / sums["n_events"]).unstack()
