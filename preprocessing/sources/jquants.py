"""The J-Quants API, version 2: daily bars, TOPIX and the list of companies."""

import json
import logging
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import urlencode

import pandas as pd

from preprocessing.errors import InputError, UnexpectedReplyError
from preprocessing.limits import MAX_PAGES
from preprocessing.sources.client import Client, Manners, Reply
from preprocessing.tickers import canonical_ticker

logger = logging.getLogger(__name__)

SOURCE = "jquants"

# A split rewrites every earlier Adj* value, so only what never changes is kept.
_BAR_NUMBERS = {
    **{"O": "open", "H": "high", "L": "low", "C": "close", "Vo": "volume"},
    **{"Va": "trading_value", "AdjFactor": "adjustment_factor"},
}
_NO_DATA = 210
_PACE_MARGIN = 1.05
_COVERED_DATES = re.compile(r"following dates: *(\d{4}-\d\d-\d\d) *~ *(\d{4}-\d\d-\d\d)?")
_MESSAGE_CHARACTERS = 200


@dataclass(frozen=True)
class Subscription:
    requests_per_minute: int
    years: int
    delay: timedelta = timedelta(0)
    has_topix: bool = True

    def span(self, today: date) -> tuple[date, date]:
        """The first and last day that it covers."""
        last = today - self.delay
        return (pd.Timestamp(last) - pd.DateOffset(years=self.years)).date(), last


PLANS = {
    "free": Subscription(5, years=2, delay=timedelta(weeks=12), has_topix=False),
    "light": Subscription(60, years=5),
    "standard": Subscription(120, years=10),
    "premium": Subscription(500, years=20),
}


class JQuants:
    """A day outside the subscription gives no rows, and narrows `first_day` and `last_day`."""

    def __init__(
        self, base_url: str, key: str, plan: Subscription, manners: Manners, today: date
    ) -> None:
        self.first_day, self.last_day = plan.span(today)
        self._base_url = base_url
        self._key = key
        pace = replace(manners, interval=_PACE_MARGIN * 60 / plan.requests_per_minute)
        self._client = Client(pace, {"x-api-key": key})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._client.__exit__()

    def covers(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day

    def bars(self, day: date) -> pd.DataFrame:
        """Every stock's unadjusted prices. A stock that did not trade has a row of NaN."""
        path = "/equities/bars/daily"
        return _frame(
            path, self._query(path, {"date": day}) or [], {"Code": "ticker"}, _BAR_NUMBERS
        )

    def companies(self, day: date) -> pd.DataFrame:
        path = "/equities/master"
        texts = {"Code": "ticker", "CoName": "name", "S33Nm": "industry"}
        return _frame(path, self._query(path, {"date": day}) or [], texts, {})

    def topix(self, start: date, end: date) -> pd.DataFrame:
        path = "/indices/bars/daily/topix"
        rows = None
        while rows is None:
            start, end = max(start, self.first_day), min(end, self.last_day)
            rows = self._query(path, {"from": start, "to": end}) if start <= end else []
        return _frame(path, rows, {}, {"C": "close"})

    def _query(self, path: str, query: dict[str, object]) -> list[Any] | None:
        """All pages of an answer, or None if it showed the subscription to be narrower."""
        rows: list[Any] = []
        keys = set()
        for _ in range(MAX_PAGES):
            reply = self._client.get(f"{self._base_url}{path}?{urlencode(query)}")
            if reply.status == _NO_DATA:
                return rows
            answer = _json_object(reply)
            message = str(answer.get("message", "")).replace(self._key, "[key]")
            if reply.status == HTTPStatus.BAD_REQUEST and self._narrow(message):
                return None
            reply.require_success(f" ({message[:_MESSAGE_CHARACTERS]})" if message else "")
            key = str(answer.get("pagination_key") or "")
            if not isinstance(answer.get("data"), list) or key in keys:
                break
            rows += answer["data"]
            if not key:
                return rows
            keys.add(key)
            query = query | {"pagination_key": key}
        raise _unexpected(path, "no data array, or pages without end")

    def _narrow(self, message: str) -> bool:
        covered = _COVERED_DATES.search(message)
        if covered is None:
            return False
        before = self.first_day, self.last_day
        self.first_day = max(self.first_day, date.fromisoformat(covered[1]))
        self.last_day = min(self.last_day, date.fromisoformat(covered[2] or str(self.last_day)))
        logger.warning("J-Quants covers %s to %s for this key.", self.first_day, self.last_day)
        return (self.first_day, self.last_day) != before


def _json_object(reply: Reply) -> dict[str, Any]:
    try:
        answer = json.loads(reply.content)
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _frame(
    path: str, rows: list[Any], texts: dict[str, str], numbers: dict[str, str]
) -> pd.DataFrame:
    try:
        frame = pd.DataFrame(
            {"date": pd.to_datetime([row["Date"] for row in rows], format="ISO8601").as_unit("us")}
            | {name: pd.array([row[key] for row in rows], "str") for key, name in texts.items()}
            | {
                name: pd.to_numeric([row[key] for row in rows]).astype(float)
                for key, name in numbers.items()
            }
        )
        if "ticker" in frame:
            frame["ticker"] = frame["ticker"].fillna("").map(canonical_ticker).astype("str")
    except KeyError as error:
        raise _unexpected(path, f"a row without {error}") from error
    except (InputError, TypeError, ValueError) as error:
        raise _unexpected(path, f"a value that cannot be read ({error})") from error
    return frame


def _unexpected(path: str, what: str) -> UnexpectedReplyError:
    return UnexpectedReplyError(
        f"J-Quants answered {path} with {what}. Check jquants.base_url; the API may have changed."
    )
