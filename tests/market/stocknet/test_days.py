"""What a prediction is given, and how it is scored. None of this needs PyTorch."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, log_loss, matthews_corrcoef

from market.stocknet.days import StockDays
from market.stocknet.messages import PADDING, Messages
from market.stocknet.scoring import score
from tests.market.stocknet.planted import CALENDAR, DAYS, plant_market


def file_messages(moments, words, **limits):
    known_at = pd.to_datetime(moments, utc=True, format="ISO8601")
    messages = pd.DataFrame({"known_at": known_at, "words": words})
    messages["tickers"] = [["A", "unpriced"]] * len(messages)
    return Messages.of(messages, DAYS, pd.Index(["A"]), CALENDAR.timezone, **limits)


@pytest.mark.parametrize(
    ("moment", "day"),
    [
        ("2023-03-01 10:00-05:00", "2023-03-02"),
        ("2023-03-01 16:05-05:00", "2023-03-02"),  # after the close
        ("2023-03-02 04:59+00:00", "2023-03-02"),  # still the day before in New York
        ("2023-03-02 00:00-05:00", "2023-03-03"),  # the day itself, however early
        ("2023-03-04 12:00-05:00", "2023-03-06"),  # Saturday
        ("2023-05-26 18:00-04:00", "2023-05-30"),  # before a long weekend
    ],
)
def test_a_message_counts_for_the_next_trading_day(moment, day):
    assert DAYS[file_messages([moment], [["word"]]).cell].tolist() == [pd.Timestamp(day)]


@given(st.integers(0, 200 * 24 * 60))
def test_a_message_goes_to_the_first_trading_day_that_begins_after_it(minutes):
    moment = pd.Timestamp("2023-01-04", tz="UTC") + pd.Timedelta(minutes=minutes)
    [cell] = file_messages([moment], [["word"]]).cell
    before, start = DAYS[[cell - 1, cell]].tz_localize(CALENDAR.timezone)
    assert before <= moment < start


def test_a_day_keeps_the_start_of_its_latest_distinct_messages():
    words = [["old"], ["a", "b", "c"], ["d"], ["d"], []]
    moments = [f"2023-03-01 1{hour}:00" for hour in range(5)]
    kept = file_messages(moments, words, max_words=2, max_messages=2)
    assert [kept.lexicon[row[row != PADDING]].tolist() for row in kept.words] == [["a", "b"], ["d"]]


def test_a_cell_holds_the_prices_of_the_day_before_and_a_split_is_no_fall():
    close = np.array([100, 102, 103, 103.1, 103.1 / 5, 21])
    prices = pd.DataFrame({"date": DAYS[:6], "ticker": "S0", "close": close, "high": close * 1.01})
    data = StockDays.of(prices.assign(trading_value=1e6), plant_market(None)[1], CALENDAR)
    assert data.days.equals(DAYS[:7])
    assert data.features[2, :2] == pytest.approx(np.log([1.02, 1.02 * 1.01]))
    rows = data.describe(np.arange(1, 7))
    assert rows["rose"].tolist() == [True, True, pd.NA, pd.NA, True, pd.NA]
    assert data.windows(np.array([1]), 3).tolist() == [[0, 0, 1]]


def test_scores_equal_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    probability = rng.random(900)
    rose = rng.random(900) < probability
    found = score(pd.Series(np.arange(900) % 30), rose, probability)
    assert found.mcc == pytest.approx(matthews_corrcoef(rose, probability > 0.5))
    assert found.accuracy == pytest.approx(accuracy_score(rose, probability > 0.5))
    assert found.log_loss == pytest.approx(log_loss(rose, probability))
    assert 0 < found.mcc_lower < found.mcc < found.mcc_upper
    assert np.isnan(score(pd.Series(np.arange(900) % 19), rose, probability).mcc_lower)


def test_chance_is_seldom_called_skill_when_stocks_move_together():
    rng = np.random.default_rng(0)
    dates, outside = pd.Series(np.arange(40).repeat(50)), 0
    for _ in range(300):
        rose, call = (rng.normal(size=(2, 40)).repeat(50, 1) + rng.normal(size=(2, 2000))) > 0
        found = score(dates, rose, call.astype(float))
        outside += not found.mcc_lower < 0 < found.mcc_upper
    assert 0.02 < outside / 300 < 0.08
