"""Turns blocks of a table's lines into numbers.

Polars reads a regular block straight into its types. It reads any other as text, which shows the
lines that are odd, and only those are read in Python.
"""

import math
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import BinaryIO

import numpy as np
import polars as pl

from wheelwatch.files.cells import MISSING, is_comment, parse_number, split_cells
from wheelwatch.files.formats.text.kinds import FLAGS
from wheelwatch.files.formats.text.layout import Heading, Layout
from wheelwatch.files.formats.text.stamps import is_stamp, times_of_day_s
from wheelwatch.files.labels import quote
from wheelwatch.files.line_blocks import count_lines, line_ends, read_blocks
from wheelwatch.records.errors import InputError

BLOCK_BYTES = 1 << 23
_BLOCKS_AHEAD = 2
_IRREGULAR_BYTES = 1 << 19
_PROBED_BYTES = 2000
_DOUBLE_SPACED = re.compile(rb"\r\r\n|\n\r?\n")
_PADDED = re.compile(rb"  |\t|^ | \r?$", re.MULTILINE)
# A block that starts otherwise could be taken for a compressed file.
_PLAIN_START = re.compile(rb'[-+\d\s",;]')
_MAY_BE_COMMENT = r'^\s*"?(?:#|%|//)'
_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[MARK]\d{3}$"


class Parser:
    """Each frame has the columns that are not text, named by index. An empty cell is null."""

    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file = file
        self._layout = layout
        self.headings = {i: each for i, each in enumerate(layout.headings) if each.kind != "text"}
        self.problems: dict[int, str] = {}
        """The first cell of a column that is not a number, as a message."""
        # Integers, and no words for a missing value, are faster to read. Assumed until it fails.
        self._is_plain = True
        self._counted = (0, 0)
        other_mark = {".": ",", ",": "."}.get(layout.decimal_mark or "")
        self._thousands = _THOUSANDS.replace("MARK", other_mark) if other_mark else None

    def frames(self) -> Iterator[tuple[int, pl.DataFrame]]:
        """Yield the table in order, each frame with the offset up to which the text is read."""
        layout = self._layout
        blocks = read_blocks(self._file, layout.start_byte, layout.end_byte, BLOCK_BYTES)
        parsed: Iterator[tuple[int, bytes, pl.DataFrame | None]]
        if layout.size_bytes <= BLOCK_BYTES:
            parsed = ((at, block, self._read_regular(block)) for at, block in blocks)
        else:
            parsed = self._read_ahead(blocks)
        for start_byte, block, frame in parsed:
            for each in self._finish(start_byte, block, frame):
                yield start_byte + len(block), each

    def _read_ahead(
        self, blocks: Iterator[tuple[int, bytes]]
    ) -> Iterator[tuple[int, bytes, pl.DataFrame | None]]:
        """Keep Polars busy while one block's values are stored and the next one is fetched."""
        with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:
            started = ((at, block, pool.submit(self._read_regular, block)) for at, block in blocks)
            waiting = deque(islice(started, _BLOCKS_AHEAD))
            while waiting:
                waiting.extend(islice(started, 1))
                start_byte, block, reading = waiting.popleft()
                yield start_byte, block, reading.result()

    def _finish(
        self, start_byte: int, block: bytes, frame: pl.DataFrame | None
    ) -> Iterator[pl.DataFrame]:
        if frame is None and self._is_plain:
            self._is_plain = False
            frame = self._read_regular(block)
        if frame is not None:
            yield frame
        elif len(block) <= _IRREGULAR_BYTES:
            yield self._with_times(self._read_irregular(block, start_byte))
        else:
            end_byte = start_byte + len(block)
            for at_byte, part in read_blocks(self._file, start_byte, end_byte, _IRREGULAR_BYTES):
                yield from self._finish(at_byte, part, self._read_regular(part))

    def _with_times(self, frame: pl.DataFrame) -> pl.DataFrame:
        for index, heading in self.headings.items():
            if heading.kind == "stamp":
                frame = frame.with_columns(times_of_day_s(frame[str(index)]))
        return frame

    def _read_regular(self, block: bytes) -> pl.DataFrame | None:
        """Return None for a block that Polars refuses, or could have misread."""
        layout = self._layout
        separator, width = layout.delimiter, layout.cells_per_row
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        if width > 1 and _DOUBLE_SPACED.search(block, 0, _PROBED_BYTES):
            block = b"\n".join(filter(None, block.splitlines()))
        if separator == " " and _PADDED.search(
            block, 0, block.find(b"\n", _PROBED_BYTES) + 1 or len(block)
        ):
            separator, block = "\x1f", _mark_ends_of_cells(block, 0x1F)
            width += block.partition(b"\n")[0].rstrip(b" \t\r").endswith(b"\x1f")
        elif separator != " ":
            block = _without_trailing_spaces(block, separator.encode())
        has_commas = layout.decimal_mark == ","
        if has_commas and separator != "," and b"." not in block:
            block, has_commas = _with_points(block), False
        skipped = 0 if _PLAIN_START.match(block) else 1
        quoted = b'"' in block
        try:
            frame = pl.read_csv(
                b"\n" + block if skipped else block,
                has_header=False,
                skip_lines=skipped,
                schema={str(index): self._type(index) for index in range(width)},
                separator=separator,
                quote_char='"' if quoted else None,
                decimal_comma=has_commas,
                null_values=None if self._is_plain else list(MISSING),
                encoding="utf8-lossy",
                credential_provider=None,
            )
        except pl.exceptions.PolarsError:
            return None
        nulls = [column.null_count() for column in frame.iter_columns()]
        wanted = [index for index in self.headings if index < width]
        is_doubtful = (
            # A blank line, a comment, or a row of empty cells.
            all(nulls[index] for index in wanted if self._type(index) is not pl.String)
            or (layout.delimiter == " " and any(nulls[: layout.cells_per_row]))
            or any(count < frame.height for count in nulls[len(layout.headings) :])
            or (self._type(0) is pl.String and _has_comment(block, frame.to_series(0)))
            # A stray quote joins lines.
            or (quoted and frame.height < line_ends(block) + (not block.endswith(b"\n")))
            or (has_commas and _has_point_in_a_number(block, frame))
        )
        if is_doubtful:
            return None
        if len(self.headings) != width or len(wanted) != width:
            unfilled = [pl.lit(None, pl.Float32).alias(str(i)) for i in self.headings if i >= width]
            frame = frame.with_columns(unfilled).select(map(str, self.headings))
        return self._with_times(frame)

    def _type(self, index: int) -> type[pl.DataType]:
        heading = self.headings.get(index)
        if heading is None or heading.kind == "stamp" or index in self.problems:
            return pl.String
        if heading.kind == "flag":
            return pl.Boolean
        if heading.may_be_clock:
            return pl.Float64
        return pl.Int32 if heading.kind == "count" and self._is_plain else pl.Float32

    def _read_irregular(self, block: bytes, start_byte: int) -> pl.DataFrame:
        layout = self._layout
        text = b"\n".join(block.splitlines()).decode(layout.encoding, "replace")
        lines = pl.Series("line", text.split("\n")).to_frame().with_row_index("row")
        # With one column, a blank line is an empty cell.
        if len(layout.headings) > 1:
            lines = lines.filter(pl.col("line").str.contains(r"\S"))
        frame = self._cast(lines)
        odd = frame["odd"].arg_true()
        rows = [
            self._read_line(line, (start_byte, row))
            for row, line in lines[odd].iter_rows()
            if not is_comment(line)
        ]
        plain = frame.filter(~pl.col("odd")).drop("odd")
        both = plain.vstack(pl.DataFrame(rows, plain.schema, orient="row"))
        return both.sort("row").drop("row")

    def _cast(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Return each line's `row`, its values, and whether it is too `odd` for them to hold."""
        layout, line = self._layout, pl.col("line")
        width = len(layout.headings)
        if layout.delimiter == " ":
            line = line.str.strip_chars().str.replace_all(r"\s+", " ")
        names = [*map(str, range(width)), "rest"]
        fields = line.str.splitn(layout.delimiter, width + 1).struct.rename_fields(names)
        cells = lines.with_columns(cells=fields).unnest("cells")
        cells = cells.with_columns(pl.col(names).str.strip_chars())
        if lines["line"].str.contains('"', literal=True).any():
            cells = cells.with_columns(pl.col(names).str.replace(r'^"([^"]*)"$', "$1"))

        odd = [
            pl.col("rest").str.strip_chars(layout.delimiter + " ") != "",
            pl.col("line").str.contains(_MAY_BE_COMMENT),
        ]
        if layout.delimiter == " ":
            odd.append(pl.col(str(min(layout.cells_per_row, width) - 1)).is_null())
        values = []
        for index, heading in self.headings.items():
            cell = pl.col(str(index))
            value = cell if heading.kind == "stamp" else _as_number(cell, heading)
            values.append(pl.when(cell != "").then(value))
            if heading.kind != "stamp" and index not in self.problems:
                odd.append((cell != "") & value.is_null())
                odd += [cell.str.contains(self._thousands)] if self._thousands else []
        is_odd = pl.any_horizontal(odd).fill_null(False)
        return cells.lazy().select("row", *values, odd=is_odd).collect()

    def _read_line(self, line: str, place: tuple[int, int]) -> list[float | str | None]:
        layout = self._layout
        cells = split_cells(line, layout.delimiter)
        # With spaces, a short row does not show which of its cells are the empty ones.
        is_short = layout.delimiter == " " and 0 < len(cells) < layout.cells_per_row
        if is_short or len(cells) > len(layout.headings):
            raise InputError(
                f"line {self._line_number(*place)}, {quote(line)}, has {len(cells)} cells for "
                f"{len(layout.headings)} columns; correct the line, with NaN for a missing value"
            )
        cells += [""] * (len(layout.headings) - len(cells))
        return [place[1], *(self._read_cell(cells[i], i, place) for i in self.headings)]

    def _read_cell(self, cell: str, index: int, place: tuple[int, int]) -> float | str | None:
        heading = self.headings[index]
        if not cell:
            return None
        if heading.kind == "stamp":
            return cell if is_stamp(cell) else "?"
        if cell in MISSING or index in self.problems:
            return math.nan
        number = parse_number(FLAGS.get(cell.lower(), cell))
        if number is None:
            problem = "is not a number; correct it, or leave the cell empty"
        elif self._thousands and re.match(self._thousands, cell):
            problem = "may be a fraction or thousands; export without thousands separators"
        else:
            return number
        self.problems[index] = (
            f"line {self._line_number(*place)}, column "
            f"{quote(heading.name) if heading.name else index + 1}: {quote(cell)} {problem}"
        )
        return math.nan

    def _line_number(self, start_byte: int, row: int) -> int:
        """Count lines only for a message, so that a clean file does not pay for it."""
        from_byte, lines = self._counted
        self._counted = (start_byte, lines + sum(count_lines(self._file, from_byte, start_byte)))
        return self._counted[1] + row + 1


def _as_number(cell: pl.Expr, heading: Heading) -> pl.Expr:
    if heading.kind == "flag":
        cell = cell.str.to_lowercase().replace(FLAGS)
    number = cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(~cell.is_in(MISSING)).then(number).otherwise(math.nan)


def _mark_ends_of_cells(block: bytes, mark: int) -> bytes:
    """Put `mark` for the first space after each cell. Polars skips those before the next."""
    codes = np.frombuffer(block, np.uint8)
    marked = bytearray(block)
    for start in range(1, len(codes), _IRREGULAR_BYTES // 4):
        part = slice(start, start + _IRREGULAR_BYTES // 4)
        here, target = codes[part], np.frombuffer(marked, np.uint8)[part]
        ends = ((here == 32) | (here == 9)) & (codes[start - 1 :][: len(here)] > 32)
        target ^= ends.view(np.uint8) * (here ^ mark)
    return bytes(marked)


def _without_trailing_spaces(block: bytes, separator: bytes) -> bytes:
    """Polars skips the spaces before a number, but not those after it."""
    for end in (separator, b"\r", b"\n"):
        for spaces in (16, 8, 4, 2, 1):
            if block.find(b" " * spaces + end, 0, _PROBED_BYTES) >= 0:
                block = block.replace(b" " * spaces + end, end)
    return block


def _with_points(block: bytes) -> bytes:
    """Polars reads points faster than commas, and this is four times as fast as `replace`."""
    codes = np.frombuffer(block, np.uint8)
    changed = (codes == ord(",")).view(np.uint8)
    changed *= ord(".") - ord(",")
    changed += codes
    return bytes(changed.data)


def _has_comment(block: bytes, first_cells: pl.Series) -> bool:
    is_possible = any(mark in block for mark in (b"#", b"%", b"/"))
    return is_possible and first_cells.str.contains(_MAY_BE_COMMENT).any()


def _has_point_in_a_number(block: bytes, frame: pl.DataFrame) -> bool:
    """Told of decimal commas, Polars still takes the 1.395 that may mean thousands."""
    if b"." not in block:
        return False
    texts = (column for column in frame.iter_columns() if column.dtype == pl.String)
    in_texts = sum(column.str.count_matches(".", literal=True).sum() for column in texts)
    return block.count(b".") > in_texts
