from datetime import date

import pandas as pd
import pytest

from market.calendar import TradingCalendar
from preprocessing.corpus import (
    Universe,
    drop_short,
    keep_dates,
    keep_stocks,
    require_articles,
    trading_days,
)
from preprocessing.errors import InputError
from tests.preprocessing.corpus.articles import articles_of

TOKYO = TradingCalendar("XTKS")
ARTICLES = articles_of(
    {"tickers": ["B", "X"]},
    {"tickers": ["B", "C"]},
    {"tickers": ["A", "X"]},
    {"tickers": ["X"]},
    {"tickers": []},
    {"tickers": ["C"], "reason": "quiz"},
)


@pytest.mark.parametrize(
    ("universe", "expected"),
    [
        (Universe(), ["B", "A", "C"]),
        (Universe(top=2), ["B", "A"]),
        (Universe(tickers=["C", "D"]), ["C"]),
    ],
)
def test_the_universe_has_prices_and_goes_by_articles_in_play(universe, expected):
    assert universe.choose(ARTICLES, priced=["A", "B", "C", "D"]) == expected


@pytest.mark.parametrize(
    ("universe", "articles", "message"),
    [
        (Universe(), ARTICLES, "no ticker in common: the first has X, B, .* the second 7203"),
        (Universe(tickers=["6502"]), ARTICLES, "without prices: 6502"),
        (Universe(), ARTICLES[4:], "No article has a ticker"),
        (Universe(), ARTICLES[5:], r"No article is left of 1. Dropped: quiz \(1\). Loosen"),
        (Universe(), ARTICLES[:0], "There is no article"),
    ],
)
def test_an_empty_universe_is_explained(universe, articles, message):
    with pytest.raises(InputError, match=message):
        universe.choose(articles, priced=["7203"])


def test_each_article_keeps_its_first_reason():
    articles = drop_short(keep_stocks(ARTICLES, ["A", "B"]), [3, 2, 5], min_words=3)
    assert articles["reason"].fillna("").tolist() == [
        "",
        "too few words",
        "",
        "outside the universe",
        "no ticker",
        "quiz",
    ]
    assert articles["tickers"].map(list).tolist()[:3] == [["B"], ["B"], ["A"]]


def test_the_cure_is_for_the_step_that_emptied_the_corpus():
    with pytest.raises(InputError, match=r"too few words \(3\).*lower min_articles"):
        require_articles(drop_short(keep_stocks(ARTICLES, ["A", "B"]), [0, 0, 0], min_words=1))


def test_the_dates_are_inclusive_and_in_exchange_time():
    times = ["2024-03-03 23:59", "2024-03-04 00:00", "2024-03-05 23:59", "2024-03-06 00:00"]
    articles = articles_of(*({"at": at} for at in times))
    kept = keep_dates(articles, TOKYO, date(2024, 3, 4), date(2024, 3, 5))["reason"].isna()
    assert kept.tolist() == [False, True, True, False]
    assert keep_dates(articles, TOKYO, None, None)["reason"].isna().all()


@pytest.mark.parametrize(
    ("updated", "known", "day"),
    [
        (None, "2024-03-04 10:00", "2024-03-04"),
        ("2024-03-04 15:00", "2024-03-04 15:00", "2024-03-05"),
        ("2024-03-06 00:00", "2024-03-06 23:59:59", "2024-03-06"),
        ("2024-03-01 10:00", "2024-03-04 10:00", "2024-03-04"),
    ],
)
def test_alignment_by_the_last_update(updated, known, day):
    stamps = {
        name: pd.to_datetime(pd.Series([at])).dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC")
        for name, at in (("updated_at", updated), ("known_at", known))
    }
    articles = articles_of({}).assign(**stamps)
    assert trading_days(articles, TOKYO, "updated").tolist() == [pd.Timestamp(day)]
    assert trading_days(articles, TOKYO).tolist() == [pd.Timestamp("2024-03-04")]
