"""Moments that the user types, such as `--as-of`, read in exchange time."""

from datetime import date, datetime, time, tzinfo

from flows.errors import UserError


def exchange_timezone(exchange: str) -> tzinfo:
    from market.calendar import TradingCalendar

    return TradingCalendar(exchange).timezone


def parse_moment(when: str | date, zone: tzinfo) -> datetime:
    """A bare date is the end of that day, and a time without a zone is exchange time."""
    text = str(when).strip().replace("/", "-")
    try:
        return datetime.combine(date.fromisoformat(text), time.max, zone)
    except ValueError:
        pass
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(
            f"'{when}' is not a date or time. Write 2024-11-05 or '2024-11-05 08:30'."
        ) from None
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
