from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from preprocessing.errors import InputError
from preprocessing.limits import MAX_ARTICLE_CHARACTERS
from preprocessing.text import Analyser, CompanyTagger, Exclusion, Rules, Tokeniser, analysis


def news_of(*articles):
    blank = {"headline": "", "body": "", "tickers": [], "keywords": []}
    return pd.DataFrame([{"article_id": f"a{n}"} | blank | a for n, a in enumerate(articles)])


def analyse(language, rules=None, **article):
    analyser = Analyser(Tokeniser.of(language), rules or Rules.of(language))
    return analyser.analyse(news_of(article)).iloc[0].replace({pd.NA: None, float("nan"): None})


@pytest.mark.parametrize(
    ("language", "article", "reason"),
    [
        ("ja", {"headline": "人事、架空工業"}, "personnel notice"),
        ("ja", {"headline": "（新社長）架空工業"}, "personnel notice"),
        ("ja", {"headline": "人事制度を刷新"}, None),
        (
            "ja",
            {"headline": "首相の一日", "keywords": ["政治", "首相官邸"]},
            "prime minister's diary",
        ),
        ("ja", {"headline": "今週の予定"}, "schedule"),
        ("ja", {"headline": "１０日の予定"}, "schedule"),
        ("ja", {"headline": "上場の予定に関するお知らせ"}, None),
        ("ja", {"headline": "ニュースクイズ　今週の３問"}, "quiz"),
        ("ja", {"headline": "新譜", "keywords": ["音楽"]}, "music"),
        ("ja", {"headline": "音楽事業が増益"}, None),
        (
            "ja",
            {"headline": "【動画】会見", "body": "https://example.com/v"},
            "only links or video",
        ),
        ("ja", {"headline": "【動画】会見", "body": "増配を発表した。" * 20}, None),
        ("ja", {"headline": "会見", "body": "https://example.com/v"}, None),
        ("en", {"headline": "MOVES-Bank hires a trader"}, "personnel notice"),
        ("en", {"headline": "CORRECTED-MOVES-Bank hires a trader"}, "personnel notice"),
        ("en", {"headline": "DIARY-Earnings next week"}, "schedule"),
        ("en", {"headline": "Moves in oil lift shares"}, None),
    ],
)
def test_built_in_rules(language, article, reason):
    assert analyse(language, **article)["reason"] == reason


def test_users_add_and_skip_rules():
    own = Exclusion("fund notice", headline="ETF", keyword="^定例$")
    rules = Rules.of("ja", exclude=[own], skip=["personnel notice"], boilerplate=["日本基準"])
    assert (
        analyse("ja", rules, headline="ＥＴＦの収益", keywords=["定例"])["reason"] == "fund notice"
    )
    assert analyse("ja", rules, headline="ＥＴＦの収益")["reason"] is None
    assert analyse("ja", rules, headline="人事異動")["reason"] is None
    assert analyse("ja", rules, headline="決算〔日本基準〕")["words"] == ["決算"]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Exclusion("all"), "would drop every article"),
        (lambda: Exclusion("bad", headline="(?<=a)b"), "RE2"),
        (lambda: Rules.of("ja", boilerplate=["("]), "RE2"),
        (lambda: Rules.of("ja", skip=["quizz"]), "no built-in rule 'quizz'"),
    ],
)
def test_a_bad_rule_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_a_letterhead_is_cut_at_the_title():
    body = "各位\n架空工業 広報部\n増配に関する\nお知らせ \n配当を増やす"
    words = analyse("ja", headline="増配に関するお知らせ", body=body)["words"]
    assert words == ["増配", "配当", "増やす"]


def test_wire_labels_datelines_and_notes_go():
    body = "NEW YORK March 3 (Reuters) - Profit doubled (Adds details, background)"
    tokens = analyse("en", headline="RPT-UPDATE 2-BRIEF-Lender cuts jobs", body=body)
    assert tokens["words"] == ["lender", "cut", "job", "profit", "double"]
    assert (tokens["story"], tokens["version"]) == ("Lender cuts jobs", 2)


@pytest.mark.parametrize(
    ("language", "headline"),
    [
        ("ja", "代表者の異動に関するお知らせ"),
        ("ja", "コードレス掃除機を発売"),
        ("en", "NAFTA doubts delay investment"),
        ("en", "ZORP NAMES A NEW HEAD OF ITS MID-ATLANTIC DIVISION"),
    ],
)
def test_a_headline_is_no_letterhead_or_dateline(language, headline):
    assert analyse(language, headline=headline)["story"] == headline


def test_a_sentence_is_no_contact_line():
    words = analyse("ja", body="電話会議を開く。\n電話 03-0000-0000 広報")["words"]
    assert words == ["電話", "会議", "開く"]


def test_keywords_come_first_so_that_a_word_limit_spares_them():
    tokens = analyse("ja", headline="増配", body="利益", keywords=["５Ｇ", "2024"])
    assert tokens["words"] == ["#G", "増配", "利益"]


def test_only_articles_without_tickers_are_tagged():
    tagger = CompanyTagger.of("ja", {"1111": "架空工業"})
    news = news_of(
        {"headline": "架空工業が増配"}, {"headline": "架空工業", "tickers": ["2222"]}, {}
    )
    tokens = Analyser(Tokeniser.of("ja"), Rules.of("ja"), tagger).analyse(news)
    assert tokens["tickers"].tolist() == [["1111"], ["2222"], []]


@pytest.mark.parametrize("language", ["ja", "en"])
def test_tasks_and_executors_change_nothing(monkeypatch, language):
    monkeypatch.setattr(analysis, "TASK_CHARACTERS", 40)
    monkeypatch.setattr(analysis, "MAX_TASKS_AHEAD", 1)
    news = news_of(*({"headline": "増配 profit " * n, "keywords": [f"k{n}x"]} for n in range(12)))
    analyser = Analyser(Tokeniser.of(language), Rules.of(language))
    with ThreadPoolExecutor(2) as executor:
        blocks = list(analyser.analyse_blocks([news[:5], news[5:]], executor))
    assert len(blocks) > 2
    pd.testing.assert_frame_equal(pd.concat(blocks), analyser.analyse(news))
    assert analyser.analyse(news[:0]).empty


def test_only_the_start_of_a_long_body_is_read():
    analyser = Analyser(Tokeniser.of("ja"), Rules.of("ja"), max_characters=3)
    tokens = analyser.analyse(news_of({"headline": "増配と増益", "body": "利益と損失"}))
    assert tokens["words"].tolist() == [["増配", "増益", "利益"]]


def test_an_article_past_the_limit_is_refused_by_its_id():
    with pytest.raises(InputError, match="a0 is longer than"):
        analyse("ja", headline="長", body="あ" * MAX_ARTICLE_CHARACTERS)
