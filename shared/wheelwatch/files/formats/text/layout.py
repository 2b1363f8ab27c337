"""Works out, from the two ends of a text file, where its table is and how it is written."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import BinaryIO

from wheelwatch.files.access import decode, encoding_of
from wheelwatch.files.cells import DELIMITERS, MISSING, is_comment, split_cells, split_row
from wheelwatch.files.columns import is_counter, is_time
from wheelwatch.files.formats.text.header import Header, find_header, is_row_of_names
from wheelwatch.files.formats.text.kinds import Kind, column_kind, kind_of
from wheelwatch.files.labels import quote, split_brackets
from wheelwatch.files.line_blocks import LONGEST_LINE_BYTES, endless_line
from wheelwatch.files.properties import Property, find_properties
from wheelwatch.records.errors import InputError

HEAD_BYTES = LONGEST_LINE_BYTES
_TAIL_BYTES = 1 << 13
_SAMPLED_ROWS = 12
_MOST_COLUMNS = 1024
# Tektronix oscilloscopes write their settings in three columns to the left of the first samples.
_MARGIN_COLUMNS = 3
_MARGIN_ROWS = 20
_MOST_ROWS_ABOVE_NAMES = 20
_PROSE = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class Heading:
    name: str
    """Empty where the file gives none."""
    unit: str | None
    kind: Kind
    may_be_clock: bool


@dataclass(frozen=True)
class Layout:
    encoding: str
    delimiter: str
    decimal_mark: str | None
    """None when the sampled rows have only whole numbers."""
    cells_per_row: int
    """As written, with any empty cells at the end."""
    headings: tuple[Heading, ...]
    named: bool
    properties: tuple[Property, ...]
    lines_above: tuple[str, ...]
    """Without the row of names, and one of units."""
    first_row: tuple[str, ...]
    start_byte: int
    end_byte: int
    head_end_byte: int
    """The end of the lines that the layout was found from."""
    head_rows: int
    rows_per_line: float
    """Under 1 where the first rows have blank lines between them."""

    @property
    def size_bytes(self) -> int:
        return self.end_byte - self.start_byte

    @property
    def expected_rows(self) -> int:
        return self.head_rows * self.size_bytes // (self.head_end_byte - self.start_byte)


@dataclass(frozen=True)
class _Sample:
    """Rows from well inside the table, as one delimiter splits them."""

    delimiter: str
    rows: list[list[str]]
    value_characters: int

    @property
    def width(self) -> int:
        return len(self.rows[0])


@dataclass(frozen=True)
class _Head:
    encoding: str
    raw_lines: list[bytes]
    lines: list[str]
    end_byte: int


def find_layout(file: BinaryIO) -> Layout:
    """Return the layout of the table in `file`, or raise `InputError`."""
    head = _read_head(file)
    lines = head.lines
    recent = list(islice(filter(_may_be_data, reversed(lines[-200:])), _SAMPLED_ROWS))
    recent = recent or lines[:_SAMPLED_ROWS]
    # Every mark that the rows lack gives the same single column, so one of them is enough.
    absent = [mark for mark in DELIMITERS[:-1] if not any(mark in line for line in recent)]
    marks = [mark for mark in DELIMITERS if mark not in absent[1:]]
    samples = [sample for mark in marks if (sample := _split_sample(recent, mark))]
    if not samples:
        raise InputError(
            f"has no rows of numbers{f' after {quote(lines[0])}' if lines else ''}; "
            "export one column per channel and one row per sample"
        )
    # The right delimiter leaves most of the text inside values. A tie, as between one column of
    # 1,5 and two columns of 1 and 5, goes to the wider table unless the header does not fit it.
    best = max(sample.value_characters for sample in samples)
    tied = sorted((s for s in samples if s.value_characters == best), key=lambda s: -s.width)
    refusals = []
    for sample in tied:
        try:
            return _lay_out(file, head, sample)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _read_head(file: BinaryIO) -> _Head:
    file.seek(0)
    data = file.read(HEAD_BYTES)
    if len(data) == HEAD_BYTES:
        whole_bytes = data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1
        if not whole_bytes:
            decode(data)  # That it is no text at all would be the better message.
            raise endless_line(0)
        data = data[:whole_bytes]
    raw_lines = data.splitlines(keepends=True)
    encoding = encoding_of(data)
    lines = decode(data, encoding).split("\n")[: len(raw_lines)]
    return _Head(encoding, raw_lines, lines, len(data))


def _may_be_data(line: str) -> bool:
    return not is_comment(line) and re.search(r"\d", line) is not None


def _split_sample(lines: Sequence[str], delimiter: str) -> _Sample | None:
    rows = defaultdict(list)
    characters: Counter[int] = Counter()
    for line in lines:
        row = split_row(line, delimiter)
        if values := [cell for cell in row if kind_of(cell) != "text"]:
            rows[len(row)].append(row)
            characters[len(row)] += len(re.sub(r"[\W_]+", "", "".join(values)))
    if not rows:
        return None
    width, count = characters.most_common(1)[0]
    return _Sample(delimiter, rows[width], count)


def _lay_out(file: BinaryIO, head: _Head, sample: _Sample) -> Layout:
    if sample.width > _MOST_COLUMNS:
        raise InputError(
            f"has {sample.width} columns, over the limit of {_MOST_COLUMNS}; "
            "export one column per channel and one row per sample"
        )
    columns = list(zip(*sample.rows, strict=True))
    kinds = [column_kind(cells) for cells in columns]
    filled = [index for index, cells in enumerate(columns) if any(cells)]
    lines, width = head.lines, filled[-1] + 1
    has_margin = filled[0] == _MARGIN_COLUMNS and bool(
        find_properties("\n".join(lines[:_MARGIN_ROWS]))
    )
    if has_margin:
        kinds[:_MARGIN_COLUMNS] = ["text"] * _MARGIN_COLUMNS
    first = _find_first_row(lines, sample, kinds[:width])
    header = find_header(lines[:first], sample.delimiter, kinds[:width])
    if not header.names and first + 1 < len(lines):
        first += _numbers_the_columns(lines[first], sample)
    for index in range(filled[0]):
        if not any(header.names[index : index + 1]):
            kinds[index] = "text"
    headings = _headings(header, kinds, width)
    if all(each.kind == "text" for each in headings):
        raise InputError("has no column of numbers; export one column per channel")

    stating = lines[: first + _MARGIN_ROWS * has_margin]
    numbers = " ".join(cell for row in sample.rows for cell in row if kind_of(cell) == "number")
    start_byte = sum(map(len, head.raw_lines[:first]))
    end_byte = _find_end(file, start_byte, sample, kinds, head.encoding)
    first_row = split_cells(lines[first], sample.delimiter)[: len(headings)]
    if has_margin:
        first_row[:_MARGIN_COLUMNS] = [""] * _MARGIN_COLUMNS
    head_rows = len(lines) - first - lines[first:].count("")
    return Layout(
        encoding=head.encoding,
        delimiter=sample.delimiter,
        decimal_mark=max(".,", key=numbers.count) if re.search("[.,]", numbers) else None,
        cells_per_row=sample.width,
        headings=headings,
        named=bool(header.names),
        properties=(*(p for line in stating for p in find_properties(line)), *header.properties),
        lines_above=tuple(line for line in stating if line not in header.lines),
        first_row=tuple(first_row),
        start_byte=start_byte,
        end_byte=end_byte,
        head_end_byte=min(head.end_byte, end_byte),
        head_rows=head_rows,
        rows_per_line=head_rows / (len(lines) - first),
    )


def _numbers_the_columns(line: str, sample: _Sample) -> bool:
    """pandas heads nameless columns with 0, 1, 2 and so on, and its index with nothing."""
    cells = [cell for cell in split_cells(line, sample.delimiter) if cell]
    return len(cells) > 2 and cells == [str(number) for number in range(len(cells))]


def _headings(header: Header, kinds: Sequence[Kind], width: int) -> tuple[Heading, ...]:
    headings: list[Heading] = []
    labels = zip_longest(header.names or [""] * width, header.units, fillvalue="")
    for index, (label, unit_cell) in enumerate(labels):
        name, unit = split_brackets(label)
        unit = unit or unit_cell.strip("[]() ") or None
        kind = kinds[index] if index < len(kinds) else "number"
        is_first = all(each.kind == "text" for each in headings)
        may_be_clock = kind != "text" and (
            kind == "stamp" or is_time(name, unit) or is_counter(name) or (is_first and not name)
        )
        headings.append(Heading(name, unit, kind, may_be_clock))
    return tuple(headings)


def _find_first_row(lines: Sequence[str], sample: _Sample, kinds: Sequence[Kind]) -> int:
    """Numbers above a new row of names, such as a list of events, are not yet the table."""
    start = 0
    while True:
        rows = (
            n for n in range(start, len(lines)) if _is_data(lines[n], sample, kinds, len(kinds))
        )
        if (first := next(rows, None)) is None:
            raise InputError("has no complete row of numbers; export one row per sample")
        # Names past the middle of a short file are its footer.
        last = min(first + _MOST_ROWS_ABOVE_NAMES, (first + len(lines)) // 2)
        names = (
            number
            for number, line in enumerate(lines[first:last], first)
            if _PROSE.search(line[:40])
            and is_row_of_names(line, sample.delimiter, kinds)
            and line not in lines[:first]
        )
        if (start := next(names, 0)) <= first:
            return first


def _is_data(line: str, sample: _Sample, kinds: Sequence[Kind], fewest_cells: int) -> bool:
    """Return whether a line is a row of samples, as neither a title nor `Gain;10;10` is."""
    row = [] if is_comment(line) else split_row(line, sample.delimiter)
    cells = [c for c, kind in zip(row, kinds, strict=False) if kind != "text" and c not in MISSING]
    if len(row) < fewest_cells or not cells:
        return False
    values = sum(kind_of(cell) != "text" for cell in cells)
    if kind_of(cells[0]) != "text":
        return 2 * values >= len(cells)
    # A spoiled first cell must be reported with the rest of the table, not skipped as a label.
    return values >= 2 and re.search(r"\d|^#", cells[0]) is not None


def _find_end(
    file: BinaryIO, start_byte: int, sample: _Sample, kinds: Sequence[Kind], encoding: str
) -> int:
    """Return where the table ends, before any footer."""
    size = end = file.seek(0, os.SEEK_END)
    file.seek(max(start_byte, size - _TAIL_BYTES))
    for raw_line in reversed(file.read().splitlines(keepends=True)[1:]):
        if _is_data(raw_line.decode(encoding, "replace").rstrip("\r\n"), sample, kinds, 1):
            break
        end -= len(raw_line)
    return end
