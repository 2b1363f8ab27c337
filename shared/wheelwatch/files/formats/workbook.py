"""A recording that was saved from a spreadsheet: its longest sheet, read as a text export is."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO, StringIO
from pathlib import Path

from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.text import read_contents
from wheelwatch.files.labels import quote, quote_all
from wheelwatch.files.workbooks import read_sheets
from wheelwatch.records.errors import InputError

_LARGEST_BYTES = 50_000_000
# Excel cuts a longer file off here when it opens it.
_EXCEL_ROWS = (65_536, 1_048_576)


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"is a workbook of over {_LARGEST_BYTES // 10**6} MB; save it as CSV")
    sheets = read_sheets(path.read_bytes())
    most_rows = max(map(len, sheets.values()), default=0)
    names = [name for name, rows in sheets.items() if 2 * len(rows) > most_rows]
    if len(names) != 1:
        raise InputError(
            f"has {len(names)} sheets that could be the recording ({quote_all(names)}); "
            "save the one that is as CSV"
        )
    if most_rows in _EXCEL_ROWS:
        raise InputError(
            f"fills all {most_rows:,} rows of its sheet, so its end may be cut off; "
            "use the logger's own file"
        )
    rows, text = sheets[names[0]], StringIO()
    width = max(map(len, rows))
    csv.writer(text, delimiter="\t").writerows(row + [""] * (width - len(row)) for row in rows)
    contents = read_contents(BytesIO(text.getvalue().encode(errors="replace")))
    notes = [f"only sheet {quote(names[0])} is read"] if len(sheets) > 1 else []
    yield replace(contents, notes=(*contents.notes, *notes))
