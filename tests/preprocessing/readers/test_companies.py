from datetime import date

import pytest

from preprocessing import FileStyle, read_companies
from preprocessing.errors import InputError

DATED = """日付,コード,銘柄名,業種
20230101,1301,旧社名,食料品
20240101,1301,新社名,-
20240101,130A,新顔,医薬品"""


def read(folder, text, **options):
    (folder / "companies.csv").write_text(text, "utf-8")
    return read_companies([folder / "companies.csv"], "Asia/Tokyo", **options)


def test_the_last_row_up_to_the_cut_counts(tmp_path):
    assert read(tmp_path, DATED).fillna("none").to_numpy().tolist() == [
        ["1301", "新社名", "none"],
        ["130A", "新顔", "医薬品"],
    ]
    assert read(tmp_path, DATED, through=date(2023, 12, 31))["name"].tolist() == ["旧社名"]


def test_the_date_can_be_ignored(tmp_path, caplog):
    text = "as_of,ticker,name\n2024-01-01,NA,Nano"
    assert read(tmp_path, text, through=date(2020, 1, 1)).empty
    assert "1 companies are dated after" in caplog.text
    undated = FileStyle(columns={"date": ""})
    assert read(tmp_path, text, through=date(2020, 1, 1), style=undated)["ticker"].item() == "NA"


def test_rows_without_a_ticker_are_reported(tmp_path, caplog):
    assert len(read(tmp_path, "name,ticker\nPrivate,\nTotal,TOT")) == 1
    assert "row 2" in caplog.text


def test_two_names_for_one_stock_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2 and .*row 3 give 7203 different"):
        read(tmp_path, "ticker,name\n7203,A\n72030,B")


@pytest.mark.parametrize(("name", "rows"), [("data_j.xls", 4451), ("EdinetcodeDlInfo.csv", 3824)])
def test_the_real_lists(shared_data, name, rows):
    companies = read_companies([shared_data / "user-files" / name], "Asia/Tokyo")
    assert len(companies) == rows
    assert companies.set_index("ticker").loc["7203", "industry"] == "輸送用機器"
    assert "-" not in set(companies["industry"])
