import csv
import io
import subprocess
import sys
from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firedamp import read_table
from firedamp.tables.read import csv_cells
from firedamp.tables.read.encoded import Cells, plain_numbers
from firedamp_models.messages import FiredampError

PIECES = [",", ",", "\n", "\r\n", '"', '""', " ", "1.5", "煤", "\0", "\ufeff", '"a,\nb"']
ODD = ["", "未测", "1e3", " 7", "-0.5", "-", "13-1", "①", "５", "inf", "1.", "9" * 400, "007"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.integers(1, 3))
def test_text_splits_as_the_standard_library_splits_it(pieces, usual_width):
    text, rows = '"a"\n' + "".join(pieces), []
    try:
        rows.extend(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True, strict=True))
    except csv.Error:
        with pytest.raises(FiredampError, match=f"Row {len(rows) + 1} cannot"):
            csv_cells.split(text.encode(), ",", usual_width)
        return
    expected = list(zip_longest(*rows, fillvalue=""))
    columns, _ = csv_cells.split(text.encode(), ",", usual_width)
    assert list(map(tuple, columns[: len(expected)])) == expected
    assert not any(map(any, columns[len(expected) :]))


def test_plain_rows_keep_their_spaces():
    columns, lengths = csv_cells.split(b"a, b\n 1,2 \n", ",", 2)
    assert (list(map(list, columns)), lengths) == ([["a", " 1"], [" b", "2 "]], None)


@pytest.mark.parametrize("title", ["", "title\n"])
@pytest.mark.parametrize("distinct", [7, csv_cells.MANY_ROWS])
def test_a_long_column_reads_as_a_short_one_does(distinct, title):
    typed = [*ODD, *(f"{row % distinct / 7 - 50}" for row in range(csv_cells.MANY_ROWS)), *ODD]
    text = title + "".join(f'"{cell}",x\n' for cell in typed)
    cells = csv_cells.split(text.encode(), ",", 2)[0][0].take(slice(bool(title), None))
    assert list(cells) == [cells[row] for row in range(len(cells))] == typed
    np.testing.assert_array_equal(cells.numbers, plain_numbers(typed))
    assert set(cells.texts) == {"", "未测", "-", "13-1", "①", "５", "inf", "9" * 400}
    assert np.flatnonzero(cells.holding({"未测"})).tolist() == [1, len(typed) - len(ODD) + 1]


def test_a_bad_cell_among_many_numbers_is_named_by_its_row(tmp_path):
    rows = "".join(f"{300 + row / 100},甲\n" for row in range(csv_cells.MANY_ROWS))
    (path := tmp_path / "long.csv").write_text(f"台账\n埋深,煤层\n{rows}>900,乙\n", "utf-8")
    with pytest.warns(UserWarning, match=f"row {csv_cells.MANY_ROWS + 3}, column A"):
        frame = read_table(path)
    assert (frame.depth_m.count(), frame.depth_m[150]) == (csv_cells.MANY_ROWS, 301.5)
    assert frame["煤层"].tolist()[-2:] == ["甲", "乙"]


def test_true_and_one_are_two_cells():
    cells = Cells.of([True, 1.0, "1", True])
    assert list(map(type, cells)) == [bool, float, str, bool]
    np.testing.assert_array_equal(cells.numbers, [np.nan, 1, 1, np.nan])


def test_only_the_rows_that_are_left_give_values():
    cells = Cells.of(["header", "a", "b", "a"]).take(slice(1, None)).blanked([1])
    assert (list(cells), cells.values, cells.texts) == (["a", "", "a"], ["a", ""], ["a", ""])


def test_reading_loads_no_more_than_it_needs():
    script = """
import sys
from firedamp.tables.read.csv_cells import MANY_ROWS, split
for rows in (5, MANY_ROWS):
    list(split(("title\\n" + "".join(f"{row},a\\n" for row in range(rows))).encode(), ",", 2)[0][0])
    print(*{"pandas", "pyarrow.compute"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == "\npyarrow.compute\n"
    )


@pytest.mark.parametrize(
    ("typed", "name"),
    [("补3", "补3"), ("补３", "补3"), ("补\u30003", "补 3"), ("补3\t", "补3"), ("'-3", "-3")],
)
def test_a_name_among_clean_ones_is_cleaned_as_it_is_alone(tmp_path, typed, name):
    (path := tmp_path / "holes.csv").write_text(f"孔号,埋深\n补1,500\n{typed},510\n", "utf-8")
    assert list(read_table(path).iloc[:, 0]) == ["补1", name]
