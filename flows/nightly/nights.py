"""Which nights a run has to do: its own, those that were missed, and those to replay."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

import pandas as pd

from flows.errors import UserError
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


@dataclass(frozen=True)
class Agenda:
    nights: list[Night]
    """In order."""
    is_backfill: bool
    """The record has a later night, whose model and snapshot must stand."""


def agenda(
    as_of: datetime | None,
    since: date | None,
    recorded: pd.DataFrame,
    calendar: TradingCalendar,
    *,
    now: datetime,
) -> Agenda:
    """One night for each trading day that has none, then tonight.

    The gaps looked at are those from `since` on, or else those after the last recorded night.
    Tonight is left out if the record has moved past it and already covers its day.
    """
    # A cut-off in the future would claim to know news that has yet to appear.
    given = as_of if as_of and as_of <= now else None
    mode: Mode = "live" if not given else "replayed" if since else "as_of"
    tonight = Night.at(given or now.astimezone(calendar.timezone), mode, calendar)
    if since and since > tonight.as_of.date():
        raise UserError(f"--since {since} is after {tonight.as_of:%F}. Give an earlier date.")

    covered = set(recorded["date"])
    sessions = calendar.sessions(since or max(covered, default=tonight.day), tonight.as_of.date())
    earlier = (Night.at(_cut_off(day, given, calendar), "replayed", calendar) for day in sessions)
    missed = [night for night in earlier if night.day < tonight.day and night.day not in covered]
    is_backfill = bool((recorded["as_of"] > tonight.as_of).any())
    own = [] if is_backfill and tonight.day in covered else [tonight]
    return Agenda(missed + own, is_backfill)


def _cut_off(session: pd.Timestamp, given: datetime | None, calendar: TradingCalendar) -> datetime:
    """The given time of day on that session, or else the last moment before it opened."""
    opens = calendar.opens_at(session)
    if given is None:
        return opens - timedelta(microseconds=1)
    moment = datetime.combine(session.date(), given.time(), calendar.timezone)
    # A cut-off inside the session would lose the news of its close.
    if moment >= opens and calendar.last_closed(moment) < session:
        return datetime.combine(session.date(), time.max, calendar.timezone)
    return moment
