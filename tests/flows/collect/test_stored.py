"""A record that the first release wrote, from invented sources. Never write it again."""

import shutil
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from flows.collect.news import collect_feed, stored_revisions
from flows.collect.store import Store
from flows.graph.inputs import COMPANIES, INDEX, NEWS, NEWS_VERSIONS, PRICES
from preprocessing.sources.client import Reply
from tests.preprocessing.sources.invented import rss

FEED = "https://news.example/rss?token=invented0key"


@pytest.fixture(autouse=True)
def _stored(desk):
    shutil.copytree(Path(__file__).with_name("record_version_1"), desk.record.folder)
    desk.configure("")


def test_its_articles_open_with_every_version(desk):
    news = desk.read(NEWS)
    assert news[["article_id", "headline", "body", "tickers", "keywords"]].to_numpy().tolist() == [
        ["feed-b88178b7e5e6f6c2c15f1219", "減配", "", ["130A"], []],
        ["DGX1", "架空電機、新工場", "取引先と組む。\n来春に動かす。", ["9001"], ["設備投資"]],
    ]
    [first] = desk.read(NEWS_VERSIONS).itertuples()
    assert (first.headline, first.known_at) == ("増配", pd.Timestamp("2025-01-14 15:30+09:00"))


def test_its_prices_index_and_companies_open(desk):
    prices = desk.read(PRICES).fillna(0).groupby("ticker")["adj_close"].agg(list)
    assert prices.to_dict() == {
        "130A": [10, 0, 12, 13, 14, 15],
        "9001": [100, 102, 104, 106, 108, 110],
    }
    assert desk.read(INDEX)["close"].tolist() == list(range(2000, 2006))
    assert desk.read(COMPANIES).to_numpy().tolist() == [["9001", "架空電機", "電気機器"]]


def test_its_pages_parse_to_what_it_holds(desk):
    assert desk.parse_again() == {}


def test_a_feed_that_it_holds_by_its_whole_address_brings_nothing_twice(desk):
    content = rss({"guid": "7", "title": "減配"}).encode()
    crawler = SimpleNamespace(get=lambda url: Reply(url, 200, {}, content))
    with Store(desk.record) as store:
        revisions = stored_revisions(desk.record)
        collect_feed(crawler, FEED, ("130A",), ZoneInfo("Asia/Tokyo"), revisions, store)
    assert not store.added
