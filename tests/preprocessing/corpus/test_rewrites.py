from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preprocessing.corpus import REWRITE_WINDOW, drop_rewrites, find_rewrites
from tests.preprocessing.corpus.articles import articles_of

STORY = "Zorp recalls two million trucks over faulty brakes"
REWORDED = "Zorp to recall trucks as brakes fail"
LATER, NEXT_DAY = "2024-03-04 12:00", "2024-03-05 10:00"


@pytest.mark.parametrize(
    ("second", "is_rewrite"),
    [
        ({"story": STORY.upper() + "!", "at": LATER}, True),
        ({"story": REWORDED, "at": LATER, "version": 1}, True),
        ({"story": REWORDED, "at": LATER, "body_hash": 7}, True),
        ({"story": STORY, "at": NEXT_DAY, "version": 2}, True),
        ({"story": REWORDED, "at": LATER}, False),
        ({"story": REWORDED, "at": NEXT_DAY, "version": 1}, False),
        ({"story": STORY, "at": NEXT_DAY}, False),
        ({"story": STORY, "at": "2024-03-07 10:00", "version": 1}, False),
        ({"story": STORY, "tickers": ["B"], "body_hash": 7}, False),
        ({"story": "Zorp names a new finance chief", "at": LATER, "version": 1}, False),
    ],
)
def test_what_is_a_rewrite(second, is_rewrite):
    found = find_rewrites(articles_of({"story": STORY, "body_hash": 7}, second))
    assert found.to_numpy().tolist() == ([["a1", "A", "a0"]] if is_rewrite else [])


def test_like_filings_are_separate_news_but_a_marked_japanese_story_is_not():
    stories = ["自己株式の取得に関するお知らせ", "自己株式の消却に関するお知らせ"]
    assert find_rewrites(articles_of(*({"story": story} for story in stories))).empty
    update = {"story": "架空工業、通期予想を上方修正 円安で", "version": 1}
    assert len(find_rewrites(articles_of({"story": "架空工業が通期予想を上方修正"}, update))) == 1


def test_without_times_the_lowest_version_is_the_first():
    articles = drop_rewrites(articles_of(*({"story": STORY, "version": n} for n in (2, 0, 1))))
    assert articles["rewrite_of"].fillna("").tolist() == ["a1", "", "a1"]


def test_a_rewrite_stays_for_a_stock_that_is_new_to_the_story():
    second = {"story": STORY, "at": LATER, "tickers": ["A", "B"]}
    articles = drop_rewrites(articles_of({"story": STORY}, second))
    assert articles["tickers"].map(list).tolist() == [["A"], ["B"]]
    assert articles[["reason", "rewrite_of"]].isna().all(axis=None)


ROWS = st.fixed_dictionaries(
    {
        "at": st.integers(0, 120).map(lambda n: pd.Timestamp("2024-03-04") + pd.Timedelta(hours=n)),
        "story": st.sampled_from([STORY, REWORDED, "Zorp hires"]),
        "version": st.integers(0, 2),
        "tickers": st.sampled_from([["A"], ["B"], ["A", "B"]]),
    }
)


@given(st.lists(ROWS, min_size=1, max_size=12))
def test_a_verdict_needs_only_the_window_before_it(rows):
    articles = articles_of(*rows)
    article = articles.iloc[0]
    age = article["known_at"] - articles["known_at"]
    window = articles[age.between(pd.Timedelta(0), REWRITE_WINDOW)]
    whole, cut = (find_rewrites(some).query("article_id == 'a0'") for some in (articles, window))
    assert whole.to_numpy().tolist() == cut.to_numpy().tolist()


@settings(max_examples=15)
@given(st.lists(ROWS, min_size=2, max_size=6))
def test_the_earliest_version_that_matches_as_a_pair_is_named(rows):
    articles = articles_of(*(row | {"tickers": ["A"]} for row in rows))
    ordered = articles.sort_values(["known_at", "version", "article_id"])
    expected = {}
    for earlier, later in combinations(range(len(rows)), 2):
        for pair in find_rewrites(ordered.iloc[[earlier, later]]).itertuples():
            expected.setdefault(pair.article_id, pair.rewrite_of)
    found = find_rewrites(articles)
    assert dict(zip(found["article_id"], found["rewrite_of"], strict=True)) == expected
