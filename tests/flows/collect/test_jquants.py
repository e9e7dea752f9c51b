import json
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from flows.errors import UserError
from flows.graph.inputs import COLLECTED_PRICES, COMPANIES, INDEX, PRICES
from market.calendar import TradingCalendar
from preprocessing.errors import SourceDownError, SourceRefusedError, UnexpectedReplyError
from preprocessing.sources import jquants
from tests.preprocessing.sources.server import Answer

KEY = "invented-key-123"
BARS = "/v2/equities/bars/daily"
CALENDAR = TradingCalendar("XTKS")
LAST = CALENDAR.last_closed(datetime.now(UTC)) - pd.Timedelta(days=7)
DAYS = [f"{day:%Y-%m-%d}" for day in CALENDAR.sessions(LAST - pd.Timedelta(days=30), LAST)[-6:]]


class Api:
    """The documented behaviour. 9001 splits in two on the fifth day; 130A once does not trade."""

    def __init__(self, site):
        self.first, self.published = DAYS[0], DAYS[:4]
        self.closes = {
            "90010": dict(zip(DAYS, [100, 102, 104, 106, 54, 55], strict=True)),
            "130A0": dict(zip(DAYS, [10, None, 12, 13, 14, 15], strict=True)),
        }
        site.routes |= {
            BARS: self.serve(self.bars),
            "/v2/equities/master": self.serve(self.master),
            "/v2/indices/bars/daily/topix": self.serve(self.topix),
        }

    def serve(self, rows_for):
        def answer(request):
            query = request.query
            if request.headers.get("x-api-key") != KEY:
                return Answer(json.dumps({"message": f"Bad: {request.headers['x-api-key']}"}), 403)
            if query.get("date", query.get("from")) < self.first:
                message = f"Your subscription covers the following dates: {self.first} ~ ."
                return Answer(json.dumps({"message": message}), 400)
            rows, start = rows_for(query), int(query.get("pagination_key", 0))
            more = {"pagination_key": str(start + 1)} if start + 1 < len(rows) else {}
            return json.dumps({"data": rows[start : start + 1], **more})

        return answer

    def bars(self, query):
        day = query["date"]
        return [
            {
                "Date": day,
                "Code": code,
                "AdjC": -1,
                "AdjFactor": 0.5 if (code, day) == ("90010", DAYS[4]) else 1,
            }
            | dict.fromkeys(["O", "H", "L", "C", "Vo"], closes[day])
            | {"Va": closes[day] and 7000}
            for code, closes in self.closes.items()
            if day in self.published
        ]

    def master(self, query):
        return [{"Date": query["date"], "Code": "90010", "CoName": "架空電機", "S33Nm": "電気機器"}]

    def topix(self, query):
        days = [day for day in self.published if query["from"] <= day <= query["to"]]
        return [{"Date": day, "C": 2000 + DAYS.index(day)} for day in days]


@pytest.fixture(autouse=True)
def api(desk, site, monkeypatch):
    monkeypatch.setenv("JQUANTS_API_KEY", KEY)
    monkeypatch.setitem(jquants.PLANS, "light", jquants.Subscription(600_000, years=5))
    desk.configure(
        f'[jquants]\nplan = "light"\nsince = {DAYS[0]}\nbase_url = "{site.url}/v2"\n'
        "backoff = 0\nretries = 1"
    )
    return Api(site)


def adjusted(desk, as_of=None):
    return desk.read(PRICES, as_of).query("ticker == '9001'")["adj_close"].tolist()


def test_prices_topix_and_companies_arrive_through_paging(desk):
    assert desk.collect() == {"collected_companies": 1, "collected_prices": 8, "collected_index": 4}
    quiet = desk.read(PRICES).query("ticker == '130A'")
    np.testing.assert_equal(quiet["close"].to_numpy(), [10, np.nan, 12, 13])
    np.testing.assert_equal(quiet["trading_value"].to_numpy(), [7000, np.nan, 7000, 7000])
    assert desk.read(INDEX)["close"].tolist() == [2000, 2001, 2002, 2003]
    assert desk.read(COMPANIES).to_numpy().tolist() == [["9001", "架空電機", "電気機器"]]
    assert desk.collect() == {}


def test_a_split_makes_no_false_return_and_changes_no_earlier_row(desk, api, site):
    desk.collect()
    before = desk.read(PRICES)
    api.published = DAYS
    site.requests.clear()
    desk.collect()
    assert DAYS[0] not in {request.query.get("date") for request in site.requests}
    assert adjusted(desk) == [100, 102, 104, 106, 108, 110]
    pd.testing.assert_frame_equal(desk.read(PRICES, DAYS[3]), before)


def test_a_correction_is_kept_beside_the_old_row_and_known_from_when_it_was_seen(desk, api):
    desk.collect()
    earlier = datetime.now(UTC).isoformat()
    api.closes["90010"][DAYS[3]] = 107
    assert desk.collect() == {"collected_prices": 1}
    assert (adjusted(desk, earlier)[-1], adjusted(desk)[-1]) == (106, 107)


@pytest.mark.parametrize("first_collected", [DAYS[0], DAYS[2]])
def test_collected_days_continue_the_users_adjusted_series(desk, api, first_collected):
    rows = f"date,close,adj close,volume\n{DAYS[0]},100,50,1\n{DAYS[1]},102,51,1"
    (desk.path.parent / "9001.csv").write_text(rows)
    desk.configure(desk.path.read_text() + '\n[prices]\nfiles = "9001.csv"')
    api.published = DAYS
    desk.collect(f"jquants.since={first_collected}")
    assert adjusted(desk) == [50, 51, 52, 53, 54, 55]


def test_dates_are_clamped_to_what_the_key_covers(desk, api, site):
    api.first = DAYS[2]
    desk.collect("jquants.since=1990-01-01")
    assert adjusted(desk) == [104, 106]
    assert sum(request.query.get("date", "9") < DAYS[2] for request in site.requests) == 1


def test_requests_keep_to_the_plans_rate(desk, site):
    desk.collect("jquants.plan=premium", f"jquants.since={DAYS[-1]}")
    assert min(b.at - a.at for a, b in pairwise(site.requests)) >= 60 / 500


def test_the_free_plan_ends_twelve_weeks_ago():
    first, last = jquants.PLANS["free"].span(datetime(2025, 3, 26).date())
    assert (str(first), str(last)) == ("2023-01-01", "2025-01-01")


def test_an_outage_between_pages_stores_no_half_day_and_the_next_run_resumes(desk, site):
    serve = site.routes[BARS]
    site.routes[BARS] = [serve, serve, Answer(status=429), serve, Answer(status=500)]
    with pytest.raises(SourceDownError):
        desk.collect()
    assert len(desk.record.read(COLLECTED_PRICES)) == 2
    site.routes[BARS] = serve
    desk.collect()
    assert len(desk.record.read(COLLECTED_PRICES)) == 8


def test_no_data_is_no_error(desk, site):
    site.routes[BARS] = Answer(status=210)
    assert "collected_prices" not in desk.collect()


@pytest.mark.parametrize(
    "reply",
    [
        "<html>",
        '{"daily_quotes": []}',
        '{"data": [{"Date": "2025-01-06"}]}',
        '{"data": [3]}',
        '{"data": [], "pagination_key": "same"}',
    ],
)
def test_a_changed_reply_is_an_error(desk, site, reply):
    site.routes[BARS] = reply
    with pytest.raises(UnexpectedReplyError):
        desk.collect()


def test_a_bad_key_is_tried_once_and_never_shown(desk, site, monkeypatch):
    monkeypatch.setenv("JQUANTS_API_KEY", "wrong-key-456")
    with pytest.raises(SourceRefusedError, match="403") as refusal:
        desk.collect()
    assert len(site.requests) == 1
    assert "wrong-key-456" not in str(refusal.value)


def test_without_a_key_nothing_is_asked(desk, site, monkeypatch):
    monkeypatch.delenv("JQUANTS_API_KEY")
    with pytest.raises(SourceRefusedError, match="JQUANTS_API_KEY"):
        desk.collect()
    assert not site.requests


def test_the_key_never_travels_in_clear(desk):
    desk.configure('[jquants]\nbase_url = "http://api.example/v2"')
    with pytest.raises(UserError, match="unencrypted"):
        desk.read(PRICES)
