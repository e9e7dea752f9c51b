import numpy as np
import pandas as pd
import pytest

from market import MarketDataError, NewsDays, score_blocks

DAYS = pd.bdate_range("2024-03-04", periods=3)
ARTICLES = pd.DataFrame(
    {"date": DAYS[[1, 0, 1, 2, 2]], "tickers": [["B", "A"], ["B"], ["A"], [], ["B"]]},
    index=[9, 8, 7, 6, 5],
)
SHARES = np.array([[0.9, 0.1], [0.3, 0.7], [0.2, 0.8], [0.5, 0.5], [0.6, 0.4]])


def test_shares_are_summed_for_each_tagged_stock_and_day():
    news = NewsDays.of(ARTICLES, SHARES, DAYS)

    assert news.tickers[news.stock].tolist() == ["A", "B", "B", "B"]
    assert news.date.tolist() == DAYS[[1, 0, 1, 2]].tolist()
    np.testing.assert_allclose(news.shares, [[1.1, 0.9], [0.3, 0.7], [0.9, 0.1], [0.6, 0.4]])
    assert news.count_leads(np.ones(4, bool)).tolist() == [[1, 1], [2, 1]]


def test_scores_take_the_sign_of_the_days_return_and_need_one():
    returns = pd.DataFrame(
        {"ticker": list("ABBB"), "date": DAYS[[1, 0, 1, 2]], "return": [-0.1, 0.2, 0.0, np.nan]}
    )
    scores = pd.concat(score_blocks(NewsDays.of(ARTICLES, SHARES, DAYS), returns))

    assert scores["ticker"].tolist() == list("AABBBB")
    assert scores["topic"].tolist() == [0, 1] * 3
    np.testing.assert_allclose(scores["score"], [-1.1, -0.9, 0.3, 0.7, 0, 0])


def test_shares_must_match_the_articles():
    with pytest.raises(MarketDataError, match=r"5 articles.*\(4, 2\)"):
        NewsDays.of(ARTICLES, SHARES[:4], DAYS)


def test_an_article_without_a_date_is_refused():
    with pytest.raises(MarketDataError, match="the date NaT"):
        NewsDays.of(ARTICLES.assign(date=ARTICLES["date"].shift()), SHARES, DAYS)


def test_tickers_read_as_numbers_and_dates_as_objects_still_match():
    articles = ARTICLES.assign(tickers=7203, date=ARTICLES["date"].dt.date)
    returns = pd.DataFrame({"ticker": 7203, "date": DAYS.date, "return": 0.1})

    scores = pd.concat(score_blocks(NewsDays.of(articles, SHARES, DAYS), returns))

    assert scores["score"].sum() == pytest.approx(len(articles))
