import numpy as np
import pandas as pd
import pytest

from preprocessing import SeriesLayout, read_series
from preprocessing.errors import InputError

VALUES = [[1.5, 3], [np.nan, 4], [2, 5]]
DATES = pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"]).tolist()
LONG = "{a},{0},1.5\n{b},{0},3\n{b},{2},5\n{b},{1},4\n{a},{2},2\n"
ISO = ["2024-01-01", "2024-02-01", "2024-03-01"]


def read(tmp_path, text, **layout):
    path = tmp_path / "series.csv"
    path.write_text(text, "cp932")
    return read_series(path, SeriesLayout(**layout))


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("date,0123,7203\n2024-01-01,1.5,3\n2024-02-01,,4\n2024-03-01,2,5\n", {}),
        ("株価の推移\n\n月;7203;0123\n2024年3月;5;2\n2024年1月;3;1,5\n2024年2月;4;-\n", {}),
        ("0123,7203,Day\n1.5,3,20240101\nn/a,4,20240201\n2,5,20240301\n", {"time": "day"}),
        ("0123,Date,7203\n1.5,20240101,3\nn/a,20240201,4\n2,20240301,5\n", {}),
        ("date;0123;7203\n-;-;-\n2024-01-01;1,5;3,0\n2024-03-01;2,0;5,0\n2024-02-01;;4,0\n", {}),
        ("code,2024/1,2024/2,2024/3\n0123,1.5,,2\n7203,3,4,5\n", {"series": "code"}),
        ("code,date,close\n" + LONG.format(*ISO, a="0123", b="7203"), {}),
        ("code,date,close,\n" + LONG.format(*ISO, a="0123", b="7203").replace("\n", ",\n"), {}),
        (
            "c,d,v,note\n" + LONG.format(*ISO, a="0123", b="7203").replace("\n", ",x\n"),
            {"series": "c", "time": "d", "value": "v"},
        ),
    ],
)
def test_every_layout_gives_the_same_frame(tmp_path, text, layout):
    frame = read(tmp_path, text, **layout)
    assert frame.columns.tolist() == ["0123", "7203"]
    assert frame.index.tolist() == DATES
    np.testing.assert_array_equal(frame, VALUES)


def test_years_stay_numbers(tmp_path):
    frame = read(tmp_path, "country,year,index\n" + LONG.format(1789, 1790, 2021, a="NA", b="ZA"))
    assert frame.index.tolist() == [1789, 1790, 2021]
    assert frame.columns.tolist() == ["NA", "ZA"]


def test_case_width_and_the_order_of_columns_make_no_difference(tmp_path):
    frame = read(
        tmp_path, "v,t,s\n0.5,1,Japan\n0.6,2,JAPAN\n1,1,Peru\n2,2,Peru\n3,3,Ｐｅｒｕ\n4,3,Japan\n"
    )
    assert frame.count().to_dict() == {"Japan": 3, "Peru": 3}


@pytest.mark.parametrize("index", [pd.Index(DATES), pd.Index([1990, 1995, 1996], name="year")])
def test_a_frame_saved_by_pandas_comes_back(tmp_path, index):
    pd.DataFrame(VALUES, index, ["a", "b"]).to_parquet(tmp_path / "series.parquet")
    frame = read_series(tmp_path / "series.parquet", SeriesLayout())
    assert frame.index.tolist() == index.tolist()
    np.testing.assert_array_equal(frame, VALUES)


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        ("t,a,b\n1,1,2\n1,3,4\n", {}, "row 3: t '1' is repeated.*--series, --time and --value"),
        ("name,1,2\nJapan,1,2\nChile,3,4\n", {}, "name 'Japan' is not a date.*--series"),
        ("t,a,b\n1,1,2\n2,x,4\n", {}, "row 3: a 'x' is not a number"),
        ("t,a,b\n1,1,2\n", {"time": "day"}, "no column 'day'. Its headers are 't', 'a', 'b'"),
        ("t,a,b\n1,1,2\n", {"value": "b"}, "all three"),
        ("s,t,v\nA,1,2\nA,1,3\nA,2,3\nB,1,0\nB,2,0\n", {}, "row 3: t '1' is repeated for one s"),
        ("a,b\n0.5,1\n0.2,2\n", {}, "a looks like values"),
        ("t,a,b\n", {}, "no rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, layout, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **layout)
