"""Which nights a run has to do: its own, those that were missed, and those to replay."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal

import pandas as pd

from market.calendar import TradingCalendar

Mode = Literal["live", "as_of", "replayed"]


@dataclass(frozen=True)
class Night:
    as_of: datetime
    day: pd.Timestamp
    """The trading day that it forecasts: the first to open after `as_of`."""
    mode: Mode

    @classmethod
    def at(cls, as_of: datetime, mode: Mode, calendar: TradingCalendar) -> "Night":
        return cls(as_of, calendar.next_open_day(pd.Series([as_of])).iloc[0], mode)


def nights_to_do(
    tonight: Night, recorded: pd.DataFrame, since: date | None, calendar: TradingCalendar
) -> list[Night]:
    """In order: one night for each trading day that has none, then tonight.

    The gaps looked at are those from `since` on, or else those after the last recorded night.
    Tonight is left out if the record has moved past it and already covers its day.
    """
    covered = set(recorded["date"])
    is_past = bool((recorded["as_of"] > tonight.as_of).any())
    own = [] if is_past and tonight.day in covered else [tonight]
    first = since or max(covered, default=tonight.day)
    earlier = (
        Night.at(_cut_off(session, tonight.as_of, calendar), "replayed", calendar)
        for session in calendar.sessions(first, tonight.as_of.date())
    )
    return [
        night for night in earlier if night.day < tonight.day and night.day not in covered
    ] + own


def _cut_off(session: pd.Timestamp, tonight: datetime, calendar: TradingCalendar) -> datetime:
    """Tonight's time of day on that session, or the day's end if the market was open then."""
    moment = datetime.combine(session.date(), tonight.time(), calendar.timezone)
    has_opened = calendar.next_open_day(pd.Series([moment])).iloc[0] > session
    if has_opened and calendar.last_closed(moment) < session:
        return datetime.combine(session.date(), time.max, calendar.timezone)
    return moment
