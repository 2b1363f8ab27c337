"""Reads a workbook's visible sheets. It runs in the reading process: see `formats.isolation`.

Calamine allocates a sheet's whole span at once, and ends the process if that fails, so a file of
5 kB could otherwise stop the console.
"""

import re
from contextlib import suppress
from datetime import timedelta
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from wheelwatch.records.errors import InputError

_MOST_CELLS = 2_000_000
_MOST_UNPACKED_BYTES = 100_000_000
_REMEDY = "delete stray cells and other sheets, or save it as CSV"
_TOO_MANY_CELLS = f"spans more than {_MOST_CELLS:,} cells; {_REMEDY}"
_UNCALCULATED = "#NO RESULT: open the workbook and save it"
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"[^<>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v>([^<]*)</v>)?</c>'
)


def read(path: Path) -> dict[str, list[list[Any]]]:
    """Return each sheet's rows from the first. A cell is text, a number or a truth value."""
    try:
        return _read(path.read_bytes())
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise InputError(_TOO_MANY_CELLS) from error
        raise


def _read(data: bytes) -> dict[str, list[list[Any]]]:
    uncalculated = _check_archive(ZipFile(BytesIO(data))) if is_zipfile(BytesIO(data)) else {}
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    sheets, cells = {}, 0
    for each in book.sheets_metadata:
        if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(each.name)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > _MOST_CELLS:
                raise InputError(_TOO_MANY_CELLS)
            sheets[each.name] = _rows(sheet, uncalculated.get(each.name, []))
    return sheets


def _rows(sheet: CalamineSheet, uncalculated: list[tuple[int, int]]) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, column in uncalculated:
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = _UNCALCULATED
    # A value merged down holds for each row that has anything of its own.
    is_used = [any(cell != "" for cell in row) for row in rows]
    with suppress(MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            for row in range(top + 1, min(bottom + 1, len(rows))):
                if is_used[row] and column < len(rows[row]):
                    rows[row][column] = rows[top][column]
    return [list(map(_plain, row)) for row in rows]


def _check_archive(archive: ZipFile) -> dict[str, list[tuple[int, int]]]:
    """Return each sheet's formulas that have no result, as programs other than Excel save them."""
    if sum(each.file_size for each in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise InputError(f"unpacks to more than {_MOST_UNPACKED_BYTES // 10**6} MB; {_REMEDY}")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    book = archive.read("xl/workbook.xml")
    stand_ins = (b"", b"0") if b'fullCalcOnLoad="1"' in book else (b"",)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {each.get("Id"): PurePosixPath("/xl", each.get("Target", "")) for each in links}
    found = {}
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        found[sheet.get("name", "")] = [
            (int(match[2]) - 1, _column_index(match[1]))
            for match in _FORMULA.finditer(archive.read(str(parts[link])[1:]))
            # Empty text is a result, where a program that calculates has saved it.
            if (match[3] or b"") in stand_ins and (len(stand_ins) > 1 or b'"str"' not in match[0])
        ]
    return found


def _column_index(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))) - 1


def _plain(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, timedelta):
        return str(cell).replace(",", "")
    return cell if isinstance(cell, int | float) else str(cell)
