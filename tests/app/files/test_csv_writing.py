import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from firedamp.tables.write.csv_file import as_text, to_csv
from firedamp.tables.write.result_table import ResultColumn, ResultTable

CELLS = st.text(',"\r\n =a煤1', max_size=5) | st.sampled_from([None, True, 1, 0.5, 2.0])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5))
def test_cells_are_quoted_as_the_standard_library_quotes_them(rows):
    headers, expected = ['a,"b"', "=c"], io.StringIO()
    csv.writer(expected).writerows(map(as_text, row) for row in [headers, *rows])
    columns = [ResultColumn(name, [row[at] for row in rows]) for at, name in enumerate(headers)]
    assert to_csv(ResultTable(columns), for_excel=False).decode() == expected.getvalue()
