"""Result tables as files."""

from firedamp.tables.write.csv_file import to_csv
from firedamp.tables.write.workbook import to_xlsx

__all__ = ["to_csv", "to_xlsx"]
