"""Tell unadjusted splits and bad values from real crashes. No later day decides what is left out.

A real move of this size happens on heavy trading and by no round ratio. A split is there at the
open, by a round ratio, on a day of ordinary trading.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from market.arrays import Flags, Floats, divide

SPLIT_RATIOS = np.array([2, 2.5, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100, 200])
NEAR, EXACT = 0.08, 0.025
"""Log distances from a ratio. A split day has an ordinary return of its own."""
THREE_FOR_TWO = 1.5
LOCKED_TRADING = 0.3
"""Under this multiple of the usual value, a stock is stuck at its daily price limit."""
BURST_PER_FOLD = 2.0
"""A real n-fold move trades at least this many times n of the usual value."""
EXACT_FOLD = 2.75
"""From here on, a move that opens and closes on a ratio is a split whatever was traded."""
UNLIKELY_FOLD, IMPOSSIBLE_FOLD = 3.0, 20.0
SUSPECT_FOLD, SUSPECT_BURST, SUSPECT_TYPICAL_MOVES = 1.25, 5.0, 20.0
"""A move this large, and so far beyond the stock's habit, may be a spin-off if few trade on it."""


@dataclass(frozen=True)
class Moves:
    """Large changes of price, one entry each."""

    close: Floats
    """The log change since the last usable close."""
    opening: Floats
    """The part of it that was there at the open; NaN without an opening price."""
    burst: Floats
    """The day's trading value over the usual; NaN where either is unknown."""
    typical: Floats
    """The stock's median absolute change."""

    @property
    def fold(self) -> Floats:
        return np.exp(np.abs(self.close))

    @property
    def lacks_burst(self) -> Flags:
        return ~(self.burst >= BURST_PER_FOLD * self.fold)

    @property
    def is_split(self) -> Flags:
        at_close, at_open = (_distance(move, SPLIT_RATIOS) for move in (self.close, self.opening))
        near = (at_close < NEAR) | ((at_open < NEAR) & (np.abs(self.close - self.opening) < NEAR))
        exact = (at_close < EXACT) & (at_open < EXACT) & (self.fold > EXACT_FOLD)
        return (near & self.lacks_burst) | exact | self._is_three_for_two

    @property
    def _is_three_for_two(self) -> Flags:
        """Real falls by a third are common, so this ratio needs all the signs at once."""
        ratio = np.array([THREE_FOR_TWO])
        round_ratio = np.maximum(_distance(self.close, ratio), _distance(self.opening, ratio))
        ordinary = self.lacks_burst & (self.burst > LOCKED_TRADING)
        return (self.close < 0) & (round_ratio < EXACT) & ordinary

    @property
    def is_bad_value(self) -> Flags:
        return (self.fold >= IMPOSSIBLE_FOLD) | ((self.fold >= UNLIKELY_FOLD) & self.lacks_burst)

    @property
    def is_suspect(self) -> Flags:
        quiet = (self.burst > LOCKED_TRADING) & (self.burst < SUSPECT_BURST)
        return (self.close < -SUSPECT_TYPICAL_MOVES * self.typical) & quiet


def find_jumps(
    change: pd.DataFrame, intraday: pd.DataFrame, value: pd.DataFrame, usual_value: pd.DataFrame
) -> pd.DataFrame:
    """The doubtful moves, as `ticker`, `date`, `problem` and `detail`.

    All arguments are days by stocks. `change` is the log change since the last close, and
    `intraday` the log of close over open.
    """
    day, stock = np.nonzero(change.abs().to_numpy() >= np.log(SUSPECT_FOLD))
    close = change.to_numpy()[day, stock]
    moves = Moves(
        close=close,
        opening=close - intraday.to_numpy()[day, stock],
        burst=divide(value.to_numpy()[day, stock], usual_value.to_numpy()[day, stock]),
        typical=change.abs().median().to_numpy()[stock],
    )
    problem = np.select(
        [moves.is_split, moves.is_bad_value, moves.is_suspect],
        ["split", "bad_jump", "suspect_move"],
        default="",
    )
    found = problem != ""
    details = list(map(_describe, moves.close[found], moves.burst[found]))
    return pd.DataFrame(
        {
            "ticker": change.columns[stock[found]],
            "date": change.index[day[found]],
            "problem": problem[found],
            "detail": pd.array(details, dtype="str"),
        }
    )


def _distance(log_move: Floats, ratios: Floats) -> Floats:
    return np.asarray(np.abs(np.abs(log_move)[:, None] - np.log(ratios)).min(axis=1))


def _describe(log_move: float, burst: float) -> str:
    trading = "" if np.isnan(burst) else f", on {burst:.1f} times the usual trading value"
    return f"The price is {np.exp(log_move):.3g} times the last close{trading}."
