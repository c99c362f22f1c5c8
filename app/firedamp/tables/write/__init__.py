"""Result tables as files."""

from firedamp.tables.write.csv_file import to_csv
from firedamp.tables.write.result_table import ResultTable
from firedamp.tables.write.workbook import to_xlsx
from firedamp_models.messages import Language, in_plain_words, is_chinese


def language_for(kind: str, language: Language) -> Language:
    """A Chinese workbook is wholly Chinese. CSV, JSON and English workbooks keep their codes."""
    return in_plain_words(language) if kind == "xlsx" and is_chinese(language) else language


def to_file(table: ResultTable, kind: str, language: Language, *others: ResultTable) -> bytes:
    """Only a workbook has room for the `others`."""
    if kind == "xlsx":
        return to_xlsx(table, *others, words=language if is_chinese(language) else None)
    return to_csv(table, for_excel=True)


__all__ = ["language_for", "to_csv", "to_file", "to_xlsx"]
