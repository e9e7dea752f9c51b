import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preprocessing.text.cleaning import clean
from preprocessing.text.mecab.library import MAX_PIECE_CHARACTERS, pieces


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ＮＥＣ　５Ｇ（ｶﾞｽ）", "NEC 5G(ガス)"),
        ("10〜20%、4－6月期、1000000円", "10〜20%、4-6月期、1000000円"),
        ("詳細はhttps://example.com/a?b=1を参照", "詳細は を参照"),
        ("連絡 ir@example.co.jp まで", "連絡 まで"),
        ("前\0後", "前 後"),
        ("増\u200b配", "増配"),
        ("一\r\n二\n \n\n三", "一\n二\n\n三"),
        (None, ""),
    ],
)
def test_clean(text, expected):
    assert clean([text]).to_pylist() == [expected]


@given(st.text())
def test_no_control_character_or_run_of_spaces_is_left(text):
    (cleaned,) = clean([text]).to_pylist()
    assert "  " not in cleaned
    assert not any(unicodedata.category(c) == "Cc" for c in cleaned.replace("\n", ""))


@given(st.lists(st.tuples(st.sampled_from("あ。\n"), st.integers(1, 5000)), max_size=6))
def test_pieces_are_short_and_lose_nothing(runs):
    text = "".join(character * length for character, length in runs)
    assert "".join(pieces(text)) == text
    assert all(len(piece) <= MAX_PIECE_CHARACTERS for piece in pieces(text))


def test_pieces_end_with_sentences():
    assert all(piece.endswith("。") for piece in pieces("配当を増やす。" * 2000))
