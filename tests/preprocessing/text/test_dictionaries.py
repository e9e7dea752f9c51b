import lzma
from pathlib import Path

import ipadic
import pytest

from preprocessing.errors import InputError
from preprocessing.text import Tokeniser, build_neologd, dictionary_entries, read_word_list

ROW = "空飛ぶクルマ,1288,1288,-2000,名詞,固有名詞,一般,*,*,*,空飛ぶ車,*,*"
OTHER_ROW = "宇宙エレベーター,1288,1288,-2000,名詞,固有名詞,一般,*,*,*,宇宙エレベーター,*,*"


def built(folder, content):
    (folder / "seed.csv.xz").write_bytes(lzma.compress(content))
    build_neologd([folder], folder / "out" / "neologd.dic")
    return folder / "out" / "neologd.dic"


def test_entries_are_cleaned_distinct_and_sorted():
    entries = dictionary_entries(
        "ja",
        names=["株式会社　ＡＢＣホールディングス", "架空工業㈱"],
        keywords=["ＡＢＣ", "増配", "増配", " ", "2024", "円", None, "長" * 101],
        user_words=["架空工業"],
    )
    assert entries.to_numpy().tolist() == [
        ["ABC", "company"],
        ["ABCホールディングス", "company"],
        ["増配", "keyword"],
        ["架空工業", "user"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_word_lists_as_people_save_them(tmp_path, encoding):
    text = "# 用語\r\n脱ガソリン \r\n\r\n#月\r\n日経平均先物"
    (tmp_path / "words.txt").write_bytes(text.encode(encoding))
    assert read_word_list(tmp_path / "words.txt", "ja") == ["脱ガソリン", "#月", "日経平均先物"]


@pytest.mark.parametrize("content", [f"{ROW}\n", f"\ufeff{ROW}\r\n\r\n{OTHER_ROW}\r\n"])
def test_seeds_give_their_base_forms_beside_the_user_dictionary(tmp_path, content):
    folder = tmp_path / 'a space, a comma and a "quote"'
    folder.mkdir()
    entries = dictionary_entries("ja", keywords=["脱ガソリン"])
    tokeniser = Tokeniser.of("ja", entries, neologd=built(folder, content.encode()))
    assert tokeniser.tokenise(["空飛ぶクルマと脱ガソリン"]) == [["空飛ぶ車", "脱ガソリン"]]


def test_a_dictionary_rebuilt_in_place_is_loaded_again(tmp_path):
    for row, word in ((ROW, "空飛ぶ車"), (OTHER_ROW, "宇宙エレベーター")):
        tokeniser = Tokeniser.of("ja", neologd=built(tmp_path, row.encode()))
        assert tokeniser.tokenise([row.split(",")[0]]) == [[word]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ROW.replace("1288,1288", ","), "line 2: its left id"),
        (ROW.replace("1288,1288", "1288,-1"), "line 2: its right id"),
        (ROW.replace("1288,1288", "1316,1288"), "line 2: its left id"),
        (ROW.replace("-2000", ""), "line 2: its cost"),
        (ROW.replace("-2000", "40000"), "line 2: its cost"),
        (f"1,{ROW}", "line 2: it has 14 fields"),
        (f"\0{ROW}", "line 2: it holds a control character"),
        (ROW.replace("空飛ぶ車", "*"), "line 2: it has no base form"),
        ("長" * 3000 + ROW, "line 2: its word is empty or it is longer"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_row_is_refused_with_its_place(tmp_path, row, message):
    with pytest.raises(InputError, match=f"seed.csv.xz, {message}"):
        built(tmp_path, f"{OTHER_ROW}\n{row}\n".encode())


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "at least one word"), (ROW.encode("cp932"), "UTF-8")]
)
def test_a_failed_build_leaves_the_earlier_dictionary(tmp_path, content, message):
    dictionary = built(tmp_path, ROW.encode())
    before = dictionary.read_bytes()
    with pytest.raises(InputError, match=message):
        built(tmp_path, content)
    assert [file.read_bytes() for file in dictionary.parent.iterdir()] == [before]


def test_a_folder_without_seeds_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither a seed file"):
        build_neologd([tmp_path], tmp_path / "neologd.dic")


def test_an_installed_dictionary_takes_the_place_of_ipadic(tmp_path):
    for file in Path(ipadic.DICDIR).iterdir():
        (tmp_path / file.name).symlink_to(file)
    entries = dictionary_entries("ja", keywords=["脱ガソリン"])
    tokeniser = Tokeniser.of("ja", entries, neologd=tmp_path)
    assert tokeniser.tokenise(["脱ガソリンが進んだ"]) == [["脱ガソリン", "進む"]]


@pytest.mark.parametrize(
    ("name", "message"), [("", "sys.dic does not exist"), ("seed.csv", "cannot load")]
)
def test_what_is_not_a_dictionary_is_refused(tmp_path, name, message):
    (tmp_path / "seed.csv").write_text(ROW * 10, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        Tokeniser.of("ja", neologd=tmp_path / name)


def test_a_real_seed(shared_data, tmp_path):
    seed = shared_data / "neologd/neologd-date-time-infreq-dict-seed.20190415.csv.xz"
    build_neologd([seed], tmp_path / "neologd.dic")
    tokeniser = Tokeniser.of("ja", neologd=tmp_path / "neologd.dic", builtin_stop_words=False)
    assert tokeniser.tokenise(["第四qの決算"]) == [["第#四半期", "決算"]]
