"""Reads Excel and OpenDocument workbooks as rows of text."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from wheelwatch.files.labels import quote
from wheelwatch.records.errors import InputError

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_READER = Path(__file__).with_name("workbook_process.py")
_LONGEST_WAIT_S = 60


class StoredNumber(str):
    """A cell that a workbook holds as a number: it has no thousands mark, and no leading zero."""

    __slots__ = ()


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_sheets(data: bytes) -> dict[str, list[list[str]]]:
    """Return each visible sheet's rows from the first, without the empty cells at their ends."""
    try:
        # -P, because this folder's site.py would hide Python's own.
        reader = subprocess.run(
            [sys.executable, "-P", _READER],
            input=data,
            capture_output=True,
            timeout=_LONGEST_WAIT_S,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        answer = {"too_large": "spans too many cells to be read, or is damaged"}
    else:
        answer = json.loads(reader.stdout)
    if "too_large" in answer:
        raise InputError(
            f"{answer['too_large']}; delete stray cells and other sheets, or save it as CSV"
        )
    if "damaged" in answer:
        raise InputError(
            f"is not a whole workbook ({quote(answer['damaged'])}); "
            "save it again as .xlsx or CSV, without a password"
        )
    sheets: Any = answer["sheets"]
    return {name: [_as_cells(row) for row in rows] for name, rows in sheets.items()}


def _as_cells(row: list[object]) -> list[str]:
    # Excel keeps 15 digits, and hides what binary fractions add after them.
    cells = [
        StoredNumber(f"{cell:.15g}") if type(cell) in (int, float) else str(cell).strip()
        for cell in row
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells
