"""A result workbook is the same whether its rows go through memory or a temporary folder."""

import io
import re
import tempfile
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest

from firedamp.tables.read.workbooks import Workbook
from firedamp.tables.write import to_xlsx, workbook
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR, Abandoned, Supervisor


@pytest.fixture(autouse=True, params=["small", "large", "large with no temporary folder"])
def size(request, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "temp"))
    if request.param != "small":
        monkeypatch.setattr(workbook, "CELLS_IN_MEMORY", 0)
    if request.param == "large":
        folder.mkdir()
    yield
    assert not list(Path(folder).glob("*"))


def written(cells):
    return to_xlsx(ResultTable([ResultColumn("a", cells, is_input=True)], provenance=[("k", "=1")]))


def read_back(cells):
    return (book := Workbook(written(cells))).sheet(book.names[0]).columns[0][1:]


def test_text_stays_text():
    texts = ["=1+1", "{=A1}", "http://a.example", "007", "<r><t>&</r>", " a\r\n\x01_x0041_ ", "𠮷"]
    assert read_back(texts) == texts
    with zipfile.ZipFile(io.BytesIO(written(texts))) as book:
        sheets = b"".join(book.read(name) for name in book.namelist() if "worksheets/" in name)
    assert not re.search(rb"<f[ >]", sheets)
    assert b"hyperlink" not in sheets


def test_values_keep_their_kind_unless_excel_cannot_hold_them():
    moment = datetime(2026, 3, 5, 8, 30)
    kept = [0.74, 1e-300, 3, False, date(2026, 3, 5), moment, time(8, 30), timedelta(hours=30)]
    assert read_back(kept) == kept
    odd = [None, float("nan"), float("inf"), 10**20, date(1899, 1, 1), "\udcb8"]
    texts = ["", "", "inf", str(10**20), "1899-01-01", "?"]
    assert read_back([*odd, moment.replace(tzinfo=UTC)]) == [*texts, moment]


def test_fills_failed_rows_and_verdicts_have_their_styles():
    columns = [
        ResultColumn("p", ["0.3", "", "0.5"], fills=[2], is_input=True, holds_numbers=True),
        ResultColumn("verdict", ["no_danger_indicated", "danger", None]),
    ]
    content = to_xlsx(ResultTable(columns, from_text=True, failed=[1]))
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    colours = [sheet[at].fill.fgColor.rgb[2:] for at in ("A2", "A3", "A4", "B2", "B3")]
    assert colours == ["000000", "D9D9D9", "DDE3F8", "C6EFCE", "FFC7CE"]
    assert (sheet["A4"].value, "≈" in sheet["A4"].number_format) == (0.5, True)
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.b) == ("A2", "A1:B4", True)


def test_a_cell_too_long_is_refused_by_its_row():
    assert read_back(["𠮷" * 16_383]) == ["𠮷" * 16_383]
    with pytest.raises(FiredampError, match="Row 3 of the column “a”"):
        written(["", "𠮷" * 16_384])


def test_long_work_can_be_stopped():
    class Stopping(Supervisor):
        def checkpoint(self):
            raise Abandoned

    token = SUPERVISOR.set(Stopping())
    with pytest.raises(Abandoned):
        written([None] * 70_000)
    SUPERVISOR.reset(token)
