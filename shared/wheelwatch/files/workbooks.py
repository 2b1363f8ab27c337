"""Reads Excel and OpenDocument workbooks as rows of text."""

from pathlib import Path
from tempfile import NamedTemporaryFile

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREADABLE = (
    "is not a whole workbook, or spans too many cells ({cause}); "
    "delete stray cells, and save it again as .xlsx or CSV, without a password"
)


class StoredNumber(str):
    """A cell that a workbook holds as a number: it has no thousands mark, and no leading zero."""

    __slots__ = ()


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_sheets(data: bytes) -> dict[str, list[list[str]]]:
    """Return each visible sheet's rows from the first, without the empty cells at their ends."""
    from wheelwatch.files.formats.isolation.client import read_isolated  # Loads NumPy.

    with NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        sheets = read_isolated(f"{__package__}.sheets", Path(file.name), _UNREADABLE)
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
