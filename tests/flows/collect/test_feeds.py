import traceback
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from flows.cli.main import app
from flows.errors import UserError
from flows.graph.inputs import COLLECTED_NEWS, COLLECTED_PAGES, NEWS
from preprocessing.errors import SourceDownError, SourceError, SourceRefusedError
from preprocessing.sources import feeds
from tests.preprocessing.sources.invented import rss
from tests.preprocessing.sources.server import Answer

ITEM = {"guid": "urn:1", "title": "増配", "pubDate": "Tue, 14 Jan 2025 15:30:00 +0900"}


@pytest.fixture(autouse=True)
def _two_feeds(desk, site):
    site.routes |= {"/all": rss(ITEM), "/own": rss()}
    desk.configure(
        f'[feeds]\nurls = "{site.url}/all"\nby_ticker = {{ 90010 = "{site.url}/own" }}\n'
        "interval = 0\nretries = 0"
    )


def test_collecting_twice_adds_nothing(desk):
    assert desk.collect() == {"collected_pages": 1, "collected_news": 1}
    assert desk.collect() == {}


def test_one_article_in_two_feeds_counts_once(desk, site):
    site.routes["/own"] = rss(ITEM)
    desk.collect()
    assert desk.read(NEWS)["tickers"].tolist() == [["9001"]]


def test_a_silent_edit_is_known_only_from_when_it_was_seen(desk, site):
    desk.collect()
    before_edit = datetime.now(UTC).isoformat()
    site.routes["/all"] = rss(ITEM | {"title": "減配"})
    desk.collect()
    assert desk.record.read(COLLECTED_NEWS)["headline"].tolist() == ["増配", "減配"]
    assert desk.read(NEWS)["headline"].tolist() == ["減配"]
    assert desk.read(NEWS, before_edit)["headline"].tolist() == ["増配"]
    assert desk.read(NEWS, "2025-01-14 15:29").empty


def test_an_entry_without_a_time_dates_from_its_collection(desk, site):
    site.routes["/all"] = rss({"title": "増配"})
    start = datetime.now(UTC)
    desk.collect()
    assert start <= desk.read(NEWS)["published_at"].item() <= datetime.now(UTC)


def test_collected_news_stands_beside_the_users_files(desk):
    (desk.path.parent / "own.csv").write_text("date,title\n2025-01-06,新製品", "utf-8")
    desk.configure(desk.path.read_text() + '\n[news]\nfiles = "own.csv"')
    desk.collect()
    assert desk.read(NEWS)["headline"].tolist() == ["新製品", "増配"]


@pytest.mark.parametrize(("status", "error"), [(503, SourceDownError), (403, SourceRefusedError)])
def test_a_failing_feed_does_not_hold_up_the_next(desk, site, status, error):
    site.routes |= {"/all": Answer(status=status), "/own": rss(ITEM)}
    with pytest.raises(error, match="/all"):
        desk.collect()
    assert len(desk.read(NEWS)) == 1


def test_a_refusal_beside_an_outage_is_not_retried(desk, site):
    site.routes |= {"/all": Answer(status=503), "/own": Answer(status=403)}
    with pytest.raises(SourceRefusedError, match=r"(?s)503.*403"):
        desk.collect()


def test_parsing_again_replaces_what_a_worse_parser_read(desk, site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(feeds, "_plain", lambda detail: "garbled")
        desk.collect()
    site.requests.clear()
    assert desk.parse_again() == {"collected_news": 1}
    assert desk.parse_again() == {}
    assert not site.requests
    assert desk.read(NEWS)["headline"].tolist() == ["増配"]
    assert len(desk.record.read(COLLECTED_PAGES)) == 1
    assert desk.collect() == {}


KEY = "invented0key"
KEYED = ["/all?token=" + KEY, "/all?token=${FEED_KEY}", "/${FEED_KEY}/all"]


def keyed_feed(desk, site, monkeypatch, path, answer):
    monkeypatch.setenv("FEED_KEY", KEY)
    site.routes |= {f"/all?token={KEY}": answer, f"/{KEY}/all": answer, "/all": Answer(status=401)}
    desk.configure(f'[feeds]\nurls = "{site.url}{path}"\ninterval = 0\nretries = 1\nbackoff = 0')


@pytest.mark.parametrize("path", KEYED)
def test_a_key_is_never_stored_even_if_the_feed_repeats_it(desk, site, monkeypatch, path):
    link = f"https://a.example/1?token={KEY}"
    items = ITEM | {"guid": link, "description": f"続きは {link}"}, ITEM | {"guid": "2"}
    keyed_feed(desk, site, monkeypatch, path, rss(*items))
    assert desk.collect() == {"collected_pages": 1, "collected_news": 2}
    for table in (COLLECTED_PAGES, COLLECTED_NEWS):
        assert KEY not in str(desk.record.read(table).to_dict())
    assert desk.collect() == desk.parse_again() == {}
    monkeypatch.delenv("FEED_KEY")
    assert desk.parse_again() == {}
    desk.configure("")
    assert desk.parse_again() == {}


@pytest.mark.parametrize("path", KEYED)
@pytest.mark.parametrize(
    "answer", [Answer(status=503), Answer(status=403), Answer(delay=0.3), "no feed"]
)
def test_a_key_is_in_no_error_and_no_log(desk, site, monkeypatch, caplog, path, answer):
    caplog.set_level("DEBUG")
    keyed_feed(desk, site, monkeypatch, path, answer)
    with pytest.raises(SourceError, match="/all") as failure:
        desk.collect("feeds.timeout=0.1" if getattr(answer, "delay", 0) else "feeds.timeout=9")
    assert KEY not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_a_missing_variable_is_named_and_nothing_is_asked(desk, site):
    desk.configure(f'[feeds]\nurls = "{site.url}/all?token=${{NO_SUCH_KEY}}"')
    with pytest.raises(SourceRefusedError, match="variable NO_SUCH_KEY"):
        desk.collect()
    assert not site.requests


def test_the_command_says_what_it_stored(desk):
    first, second = (CliRunner().invoke(app, ["collect", str(desk.path)]) for _ in range(2))
    assert "collected_news" in first.output
    assert "Nothing was new" in second.output


@pytest.mark.parametrize("url", ["ftp://a.example/rss", "https://me:secret@a.example/rss"])
def test_only_web_addresses_without_passwords_are_accepted(desk, url):
    desk.configure(f'[feeds]\nurls = ["{url}"]')
    with pytest.raises(UserError, match=r"feeds\.urls") as refusal:
        desk.read(NEWS)
    assert "secret" not in str(refusal.value)
