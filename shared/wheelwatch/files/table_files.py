"""Finds a table that people fill in, in a text file or a workbook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from wheelwatch.files.access import check_document_size, decode
from wheelwatch.files.cells import (
    DELIMITERS,
    MISSING,
    is_comment,
    split_cells,
    split_rows,
    uncomment,
)
from wheelwatch.files.labels import known_unit, quote, quote_all, same_unit, split_unit
from wheelwatch.files.workbooks import is_workbook, read_sheets
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import as_key, fold

_Rows = Iterable[tuple[int, list[str]]]

_HEADER_SEARCH_LINES = 100
_MOST_LINES = 200_000
_MOST_COLUMNS = 256
_LONGEST_LINE = 100_000
_UNIT = re.compile(
    r"[\[(].*[\])]|units?:?|c|km|mi(?:les)?|cycles|rev(?:olution)?s|days|h(?:ours)?|utc"
)


@dataclass(frozen=True)
class Table:
    units: dict[str, str | None]
    """For every column, by its heading without the unit: `Speed (km/h)` is `speed`."""
    rows: list[tuple[int, dict[str, str]]]
    """Each row's number and its filled cells, by the same keys."""
    sheet: str | None

    def place(self, number: int) -> str:
        return _place(self.sheet, number)

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        """Name the row in each `InputError` from the block."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.place(number)}: {error}") from error


@dataclass(frozen=True)
class _Candidate:
    """A row that could be the header."""

    sheet: str | None
    number: int
    delimiter: str
    cells: list[str]

    @property
    def keys(self) -> list[str]:
        return [as_key(split_unit(cell)[0]) for cell in self.cells]


def find_table(
    document: bytes | str, required: Sequence[str], optional: Sequence[str], example: str
) -> Table:
    """Return the table under the first row with every required key, or show `example`."""
    check_document_size(len(document))
    body: _Rows
    if isinstance(document, bytes) and is_workbook(document):
        sheets = read_sheets(document)
        header = _header_among(sheets, required, example)
        body = list(enumerate(sheets[header.sheet or ""], 1))[header.number :]
        body = [(number, row) for number, row in body if row and not is_comment(row[0])]
    else:
        lines = _split_lines(document)
        header = _choose(_splittings(lines), required, example)
        body = _text_rows(lines, header)
    if twice := [key for key in (*required, *optional) if header.keys.count(key) > 1]:
        raise InputError(
            f"{_place(header.sheet, header.number)} has two columns for {twice[0]}; keep one"
        )
    return _tabulate(header, body)


def _place(sheet: str | None, number: int) -> str:
    return f"line {number}" if sheet is None else f"sheet {quote(sheet)}, row {number}"


def _choose(candidates: Iterable[_Candidate], required: Sequence[str], example: str) -> _Candidate:
    found, fewest = "no header", len(required)
    for each in candidates:
        keys = each.keys if len(each.cells) <= _MOST_COLUMNS else []
        if not (absent := [key for key in required if key not in keys]):
            return each
        if len(absent) < fewest:
            shown = quote(each.delimiter.join(each.cells))
            found = f"{_place(each.sheet, each.number)}, {shown}, lacks {', '.join(absent)}"
            fewest = len(absent)
    raise InputError(f"{found}; head the table with {example}")


def _header_among(
    sheets: dict[str, list[list[str]]], required: Sequence[str], example: str
) -> _Candidate:
    candidates = [
        _Candidate(name, number, ",", row)
        for name, rows in sheets.items()
        for number, row in enumerate(rows[:_HEADER_SEARCH_LINES], 1)
        if len(row) <= _MOST_COLUMNS
    ]
    # A sheet with a header alone is a template.
    filled = {
        each.sheet or "": each
        for each in reversed(candidates)
        if set(required) <= set(each.keys) and any(sheets[each.sheet or ""][each.number :])
    }
    if len(filled) > 1:
        raise InputError(
            f"has such a table on sheets {quote_all(reversed(filled))}; "
            "put the rows on one sheet, and hide or delete the others"
        )
    return _choose(filled.values() or candidates, required, example)


def _split_lines(document: bytes | str) -> list[str]:
    # A spreadsheet may save a million empty rows below the table.
    text = decode(document.encode(errors="replace") if isinstance(document, str) else document)
    lines = text.rstrip(" ,;\t\n").split("\n", _MOST_LINES)
    if len(lines) > _MOST_LINES or max(map(len, lines)) > _LONGEST_LINE:
        raise InputError(
            f"is over the limit of {_MOST_LINES:,} lines, or of {_LONGEST_LINE:,} characters in "
            "one; check that it is the right file, or divide it"
        )
    return lines


def _splittings(lines: list[str]) -> Iterator[_Candidate]:
    # A comment may describe the columns, so it is the header only where no other line is.
    head = sorted(enumerate(lines[:_HEADER_SEARCH_LINES], 1), key=lambda each: is_comment(each[1]))
    for number, line in head:
        for delimiter in DELIMITERS:
            yield _Candidate(None, number, delimiter, split_cells(uncomment(line), delimiter))


def _text_rows(lines: list[str], header: _Candidate) -> _Rows:
    # Blanked, not removed, so that the line numbers hold.
    body = [
        "" if number <= header.number or is_comment(line) else line
        for number, line in enumerate(lines, 1)
    ]
    previous = 0
    for number, cells in split_rows((f"{line}\n" for line in body), header.delimiter):
        if number > previous + 1 and "".join(body[previous:number]).count('"') % 2:
            raise InputError(f"line {previous + 1} opens a quote that is never closed; close it")
        if any(cells[len(header.cells) :]):
            raise InputError(
                f"line {number} has {len(cells)} cells under {len(header.cells)} headings; "
                f"put quotes around a value that contains {header.delimiter!r}"
            )
        previous = number
        yield number, cells


def _tabulate(header: _Candidate, body: _Rows) -> Table:
    keys = header.keys
    headings = dict(zip(keys, header.cells, strict=True))
    table = Table({key: split_unit(cell)[1] for key, cell in headings.items()}, [], header.sheet)
    for number, cells in body:
        pairs = zip(keys, cells, strict=False)
        row = {key: cell for key, cell in pairs if key and cell not in MISSING}
        # A header may be repeated on each page, or merged down beside the units.
        own = {key: cell for key, cell in row.items() if cell != headings[key]}
        if not table.rows and own and all(map(_is_unit, own.values())):
            with table.at(number):
                table.units.update(_units_in(own, table.units))
        elif own:
            table.rows.append((number, row))
    return table


def _is_unit(cell: str) -> bool:
    return bool(known_unit(cell) or _UNIT.fullmatch(fold(cell)))


def _units_in(row: dict[str, str], headed: dict[str, str | None]) -> dict[str, str]:
    units = {key: cell.strip("[]() ") for key, cell in row.items() if known_unit(cell) != "-"}
    for key, unit in units.items():
        if (other := headed[key]) and not same_unit(unit, other):
            raise InputError(f"{key} is in both {quote(other)} and {quote(unit)}; keep one unit")
    return units
