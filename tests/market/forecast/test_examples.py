import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from market.errors import MarketDataError
from market.forecast.features import Encoder
from market.forecast.folds import plan_folds
from market.forecast.targets import NEXT_DAY, RESPONSE
from tests.market.forecast.planted import CALENDAR, DAYS

MONDAY, TUESDAY, WEDNESDAY = WEEK = pd.date_range("2023-06-05", periods=3)
RESPONSES = pd.DataFrame(
    {"ticker": "A", "date": DAYS, "abnormal_as_of": DAYS.day * 1.0, "response_as_of": -1.0}
)


def examples(target, known_at, date, counts=None):
    articles = pd.DataFrame(
        {"known_at": pd.DatetimeIndex(known_at, tz="Asia/Tokyo"), "date": date}
    ).assign(tickers=[["A"]] * len(known_at))
    counts = sparse.csr_array((len(articles), 0) if counts is None else counts)
    return target.examples(
        articles, counts, np.empty((len(articles), 0)), RESPONSES, DAYS, CALENDAR
    )


@pytest.mark.parametrize(
    ("known_at", "date", "day", "fresh", "closing"),
    [
        ("2023-06-05 08:59", MONDAY, MONDAY, 1, 0),
        ("2023-06-05 09:00", MONDAY, TUESDAY, 0, 0),
        ("2023-06-05 14:45", MONDAY, TUESDAY, 0, 1),
        ("2023-06-05 15:00", TUESDAY, TUESDAY, 1, 0),
        ("2023-06-05 23:59:59.999999", MONDAY, TUESDAY, 0, 1),
        ("2023-06-03 23:59:59.999999", MONDAY, MONDAY, 1, 0),
    ],
)
def test_an_article_forecasts_the_next_open(known_at, date, day, fresh, closing):
    evidence, actual = examples(NEXT_DAY, [known_at], [date])
    rows = evidence.rows
    assert (list(rows.date), rows.fresh.sum(), rows.closing.sum()) == ([day], fresh, closing)
    assert actual == [day.day]
    assert list(evidence.history[0]) == list(DAYS[day > DAYS].day[:-71:-1])


def test_the_response_ignores_a_text_first_known_on_a_later_day():
    evidence, actual = examples(RESPONSE, ["2023-06-05 10:00", "2023-06-07 10:00"], WEEK[:2])
    assert (list(evidence.rows.date), list(actual)) == ([MONDAY], [-1])


def test_tf_idf_agrees_with_scikit_learn():
    counts = np.random.default_rng(0).poisson(1.0, (30, 8))
    evidence, _ = examples(NEXT_DAY, DAYS[:30] + pd.Timedelta(hours=8), DAYS[:30], counts)
    text = Encoder.fit(evidence).encode(evidence).text.toarray()
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    np.testing.assert_allclose(text, np.hstack([expected, 0 * expected]))


def test_folds_tile_the_later_days_and_keep_a_gap():
    folds = plan_folds(DAYS[:103], 4)
    tested = [day for fold in folds for day in CALENDAR.sessions(fold.start, fold.end)]
    assert tested == list(DAYS[41:103])
    assert {len(CALENDAR.sessions(fold.cut_off, fold.start)) for fold in folds} == {3}
    assert plan_folds(DAYS, 2, WEDNESDAY.date())[0].cut_off == MONDAY


@pytest.mark.parametrize("start", [DAYS[0], DAYS[-3]])
def test_a_start_that_leaves_no_room_is_refused(start):
    with pytest.raises(MarketDataError, match="move the test's start"):
        plan_folds(DAYS, 2, start.date())
