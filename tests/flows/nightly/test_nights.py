from datetime import date

import pandas as pd
import pytest

from flows.config.moments import parse_moment
from flows.nightly.nights import Night, nights_to_do
from market.calendar import TradingCalendar

TOKYO = TradingCalendar("XTKS")


def night(when):
    return Night.at(parse_moment(f"2024-{when}", TOKYO.timezone), "as_of", TOKYO)


@pytest.mark.parametrize(
    ("recorded", "tonight", "since", "expected"),
    [
        ([], "11-05 18:00", None, ["11-05 18:00"]),
        (["11-05 18:00"], "11-06 08:00", None, ["11-06 08:00"]),
        (["11-05 18:00"], "11-06 18:05", None, ["11-06 18:05"]),
        # 2024-11-04 was a holiday.
        (["10-31 18:00"], "11-06 18:00", None, ["11-01 18:00", "11-05 18:00", "11-06 18:00"]),
        (["11-05 18:00"], "11-08 08:00", None, ["11-07 08:00", "11-08 08:00"]),
        # A cut-off inside a missed session would lose the news of that day's close.
        (["11-05 18:00"], "11-07 10:00", None, ["11-06 23:59", "11-07 10:00"]),
        (["11-06 18:00"], "11-07 18:00", date(2024, 11, 5), ["11-05 18:00", "11-07 18:00"]),
        (["11-05 18:00", "11-06 18:00"], "11-05 18:00", None, []),
    ],
)
def test_nights_to_do(recorded, tonight, since, expected):
    known = [night(when) for when in recorded]
    record = pd.DataFrame({"as_of": [n.as_of for n in known], "date": [n.day for n in known]})
    nights = nights_to_do(night(tonight), record, since, TOKYO)
    assert [f"{n.as_of:%m-%d %H:%M}" for n in nights] == expected
    assert all(n.mode == "replayed" for n in nights[:-1])
