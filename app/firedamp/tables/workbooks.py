"""xls and xlsx files, measured before they are unpacked."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from firedamp import ceilings
from firedamp.tables.sheets import ZIP, Cell, Corner, Sheet, check_size
from firedamp_models.messages import FiredampError

UNCALCULATED = "#UNCALCULATED"
_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]{0,99}>')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d+)"[^>/]{0,99}>', re.DOTALL)
# Programs that write formulas seldom compute them, and calamine reads such a cell as empty.
_BARE_FORMULA = re.compile(
    rb' r="([A-Z]+)(\d+)"'
    rb'(?![^>]{0,99}t="str")[^>/]{0,99}><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(content: bytes) -> list[Sheet]:
    try:
        bare_formulas = _survey(content) if content.startswith(ZIP) else {}
        return list(_sheets(CalamineWorkbook.from_filelike(io.BytesIO(content)), bare_formulas))
    except (FiredampError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is no Exception
        raise FiredampError("broken_workbook", cause=str(error)) from error


def _sheets(workbook: CalamineWorkbook, bare_formulas: dict[str, list[Corner]]) -> Iterator[Sheet]:
    cells = 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        height, width = (last + 1 for last in sheet.end or (-1, -1))
        check_size(height, width)
        if (cells := cells + height * width) > ceilings.CELLS:
            raise FiredampError("too_many_cells", most=ceilings.CELLS)
        rows: list[list[Cell]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row in rows:
            if CellError in map(type, row):
                row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for down, across in bare_formulas.get(about.name, ()):
            if down < height and across < width:
                rows[down][across] = UNCALCULATED
        hidden = about.visible != SheetVisibleEnum.Visible
        yield Sheet(about.name, rows, sheet.merged_cell_ranges, hidden)


def _survey(content: bytes) -> dict[str, list[Corner]]:
    """Refuse what would not fit in memory, and find each sheet's uncalculated formulas."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > ceilings.UNPACKED_BYTES:
            raise FiredampError("unpacks_too_large", most=ceilings.UNPACKED_BYTES)
        # Every member is read, as that also fails one that understates its size.
        found = {PurePosixPath(name).name: _scan(archive, name) for name in archive.namelist()}
        if not any(found.values()):
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        return {
            sheet.attrib["name"]: found[parts[link]]
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id")
        }


def _scan(archive: zipfile.ZipFile, name: str) -> list[Corner]:
    """calamine allocates a sheet's whole rectangle, so one far cell can cost gigabytes."""
    bare, height, width, tail = [], 0, 0, b""
    with archive.open(name) as member:
        while block := member.read(ceilings.MIB):
            text, tail = tail + block, block[-1000:]
            if "worksheets/" in name and (letters := set(_FILLED_COLUMN.findall(text))):
                last = _LAST_FILLED_ROW.match(text)  # rows are stored in order
                width = max(width, *map(_column_number, letters))
                height = max(height, int(last[1]) if last else 0)
                check_size(height, width)
                if b"<f" in text:
                    found = _BARE_FORMULA.findall(text)
                    bare += [(int(number) - 1, _column_number(at) - 1) for at, number in found]
    return bare


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[:5][::-1]))
