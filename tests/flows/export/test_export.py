from dataclasses import replace
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from flows.errors import UserError
from flows.export import workbook
from flows.export.files import FIGURES, STYLE, export_results
from flows.export.snapshot import current_results
from flows.pipeline.last_night import made_from
from flows.workfolder.cache import Result


@pytest.mark.filterwarnings("error:Glyph")
def test_figures_and_tables_are_written(demo_results, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 5000)
    monkeypatch.setitem(STYLE, "savefig.dpi", 40)
    chosen = {"stocks": ("1001", "1040"), "topic_names": {2: "$a^$ =1+1"}}
    results = replace(demo_results, settings=demo_results.settings.model_copy(update=chosen))
    written = export_results(results, tmp_path)

    assert len(written) == 2 * len(FIGURES) + 1
    for path in tmp_path.glob("*.pdf"):
        assert b"IPAexGothic" in path.read_bytes()
    sheets = pd.read_excel(
        tmp_path / "tables.xlsx", sheet_name=None, engine="openpyxl", dtype={"ticker": str}
    )
    assert "simulated" in sheets["contents"]["table"][0]
    assert "articles" not in sheets
    assert sheets["topics"]["topic_name"][2] == "$a^$ =1+1"
    published = results["sensitivities"]
    kept = published[published["ticker"].isna() | published["ticker"].isin(chosen["stocks"])]
    assert sheets["sensitivities"]["estimate"].tolist() == pytest.approx(kept["estimate"].tolist())


def test_a_run_without_curves_or_names_is_exported(sparse_results):
    assert all(draw(sparse_results).axes for draw in FIGURES)


def test_cells_keep_their_kind(tmp_path):
    texts = [
        "=1+1",
        "{=1+1}",
        "+81",
        "@x",
        "0123",
        "https://example.com",
        "<r><t>a</t></r>",
        "<r>&</r>",
    ]
    moment = pd.Timestamp("2024-01-04 15:00", tz="Asia/Tokyo")
    rows = pd.DataFrame({"text": texts, "number": float("inf"), "at": moment, "flag": True})
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"constant_memory": True}) as book:
        workbook.write_sheet(book, book.add_worksheet(), rows)
    header, *cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows()
    assert header[2].value == "at (Asia/Tokyo)"
    assert [(row[0].value, row[0].data_type) for row in cells] == [(text, "s") for text in texts]
    assert [cell.value for cell in cells[0][1:]] == [None, datetime(2024, 1, 4, 15), True]


def test_an_up_to_date_run_is_exported_as_it_stands(demo_config, demo_results):
    assert current_results(demo_config).folder == demo_results.folder


def test_a_nightly_snapshot_is_never_replaced(demo_config, demo_results, tmp_path):
    older = {key: value for key, value in demo_results.manifest.config.items() if key != "corpus"}
    fit = made_from(Result(tmp_path, demo_results.manifest.stages["fit"]), refit="")
    nightly = {
        "stages": {"fit": fit.receipt},
        "files": {"watch_list.parquet": ""},
        "config": older | {"as_of": "2024-12-26T12:00Z"},
    }
    (tmp_path / "latest").mkdir()
    demo_results.manifest.model_copy(update=nightly).write(tmp_path / "latest")
    config = demo_config.model_copy(update={"workdir": tmp_path})

    assert list(current_results(config).tables) == ["watch_list"]
    with pytest.raises(UserError, match="other settings: language"):
        current_results(config.model_copy(update={"language": "en"}))
