import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from market.errors import MarketDataError
from market.forecast.targets import NEXT_DAY
from tests.market.forecast import planted as truth
from tests.market.forecast.planted import CALENDAR, DAYS

CUT_OFF, DAY = DAYS[300], DAYS[320]
EVE = DAYS[319]
DULL_TOPIC = 3


@pytest.fixture(scope="module")
def market():
    return truth.plant()


@pytest.fixture(scope="module")
def forecaster(market):
    return market.train_through(CUT_OFF)


def forecast(forecaster, responses, *news):
    """Each piece of news is (ticker, topic, hour of the day before) and any further words."""
    articles = pd.DataFrame(
        {
            "tickers": [[ticker] for ticker, *_ in news],
            "known_at": [EVE.replace(hour=each[2]).tz_localize("Asia/Tokyo") for each in news],
            "date": [DAY if each[2] > 15 else EVE for each in news],
        }
    )
    counts = np.zeros((len(news), truth.N_WORDS), int)
    for row, (_, topic, _, *words) in zip(counts, news, strict=True):
        row[[topic, *words]] = 3
    shares = 0.02 + 0.92 * np.eye(truth.N_TOPICS)[[each[1] for each in news]]
    table = forecaster.predict(articles, sparse.csr_array(counts), shares, responses, DAY)
    return table.set_index("ticker")


@pytest.fixture(scope="module")
def calm(market):
    """Every stock has had the same history."""
    one = market.responses.query("ticker == 'S20' and date < @DAY")
    return pd.concat([one.assign(ticker=ticker) for ticker in truth.TICKERS])


def test_topics_words_and_stocks_have_their_planted_effects(forecaster, calm):
    table = forecast(
        forecaster,
        calm,
        ("S10", DULL_TOPIC, 17),
        ("S11", truth.BIG_TOPIC, 17),
        ("S12", DULL_TOPIC, 17, truth.RARE_WORD),
        ("S13", truth.OWN_TOPIC, 17),
        ("S00", truth.OWN_TOPIC, 17),
        ("S14", truth.BIG_TOPIC, 11),
    )
    lifts = table["expected_response"] - table.at["S10", "expected_response"]
    planted = {"S11": truth.BIG_LIFT, "S12": truth.WORD_LIFT, "S13": 0, "S00": truth.OWN_LIFT}
    assert lifts[list(planted)].to_dict() == pytest.approx(planted, abs=0.6)
    assert abs(lifts["S14"]) < 0.4, "news that has been traded on adds nothing to recent volume"
    assert abs(table.at["S10", "news_effect"]) < 0.4
    assert table.at["S11", "news_effect"] == pytest.approx(truth.BIG_LIFT, abs=0.5)


def test_the_top_topic_is_that_of_the_article_that_matters(forecaster, calm):
    dull = [("S10", DULL_TOPIC, 17), ("S10", DULL_TOPIC, 18), ("S11", DULL_TOPIC, 17)]
    table = forecast(forecaster, calm, *dull, ("S10", truth.BIG_TOPIC, 19))
    assert table["top_topic"].to_dict() == {"S10": truth.BIG_TOPIC, "S11": DULL_TOPIC}


def test_a_new_stock_without_history_gets_the_pooled_forecast(forecaster, calm):
    row = forecast(forecaster, calm, ("NEW", truth.BIG_TOPIC, 17)).loc["NEW"]
    assert row["lower"] < row["expected_response"] < row["upper"]
    assert row["news_effect"] == pytest.approx(truth.BIG_LIFT, abs=0.6)


def test_before_the_close_traded_news_stands_in_for_the_unseen_day(forecaster, calm):
    news = ("S10", DULL_TOPIC, 11), ("S11", truth.BIG_TOPIC, 11)
    dull, big = forecast(forecaster, calm[calm["date"] < EVE], *news)["expected_response"]
    assert big - dull == pytest.approx(truth.PERSISTENCE * truth.BIG_LIFT, abs=0.4)


@pytest.mark.parametrize("last_day_known", [True, False])
def test_intervals_cover_on_later_days_in_both_tails(forecaster, market, last_day_known):
    text = market.articles, market.counts, market.shares
    evidence, actual = NEXT_DAY.examples(*text, market.responses, DAYS[302:], CALENDAR)
    if not last_day_known:
        evidence.history[:, 0] = np.nan
    table = forecaster.model.predict(evidence)
    too_low, too_high = (actual < table["lower"]).mean(), (actual > table["upper"]).mean()
    assert max(too_low, too_high) < 0.035
    assert too_low + too_high > 0.02, "they must not cover by being wide"
    above, below = table["upper"] - table["predicted"], table["predicted"] - table["lower"]
    assert above.mean() > 1.3 * below.mean()


def test_a_night_gives_what_the_walk_forward_test_scores(forecaster, market):
    text = market.articles, market.counts, market.shares
    evidence, _ = NEXT_DAY.examples(*text, market.responses, DAYS[302:], CALENDAR)
    scored = forecaster.model.predict(evidence)[evidence.rows.date == DAY]
    closed = market.responses[market.responses["date"] < DAY]
    night = forecaster.predict(*market.text(market.articles["forecast_day"] == DAY), closed, DAY)
    assert len(night) > 3
    np.testing.assert_allclose(night[["expected_response", "lower", "upper"]], scored)


def test_no_news_gives_no_rows(forecaster, market):
    nothing = market.text(np.zeros(len(market.articles), bool))
    assert forecaster.predict(*nothing, market.responses, DAY).shape == (0, 6)


@pytest.mark.parametrize("days", [0, 6])
def test_too_little_history_is_refused(market, days):
    with pytest.raises(MarketDataError, match="Give more history"):
        market.train_through(DAYS[days])
