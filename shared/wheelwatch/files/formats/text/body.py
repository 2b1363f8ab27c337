"""Gathers the rows of a text table into one array a column."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wheelwatch.files.formats.text.layout import Heading, Layout
from wheelwatch.files.formats.text.parsing import Parser
from wheelwatch.records.arrays import BoolArray
from wheelwatch.records.errors import InputError

# Spreadsheets leave a few empty rows between blocks of data. More stand for lost samples.
_MOST_SPACER_ROWS = 5
# Room that is never written to takes no memory.
_SPARE_ROOM = 1.25
# Above this, it is quicker to copy each of a column's chunks than to let Polars join them first.
_LONG_FRAME_ROWS = 50_000


@dataclass
class Column:
    heading: Heading
    values: NDArray[Any]
    """Times in double precision, and signals in single. An empty cell is NaN."""
    is_whole: bool = True
    """True if every cell was written as an integer."""
    problem: str | None = None


def read_body(
    file: BinaryIO, layout: Layout, check_rows: Callable[[int], None]
) -> dict[int, Column]:
    """Return the columns that are not text, by index. `check_rows` can end the read by raising."""
    parser = Parser(file, layout)
    columns = {
        index: Column(heading, np.empty(0, np.float64 if heading.may_be_clock else np.float32))
        for index, heading in parser.headings.items()
    }
    has_clock = any(each.may_be_clock and each.name for each in parser.headings.values())
    rows, empty_rows = 0, []
    for read_byte, frame in parser.frames():
        if all(cells.null_count() for cells in frame.iter_columns()):
            empty = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
            if has_clock:
                frame = frame.filter(~empty)
            else:
                empty_rows.append((rows, empty.to_numpy()))
        check_rows(rows + frame.height)
        share_read = (read_byte - layout.start_byte) / layout.size_bytes
        for column, cells in zip(columns.values(), frame.iter_columns(), strict=True):
            _append(column, rows, cells, share_read)
        rows += frame.height
        if len(parser.problems) == len(columns):
            raise InputError(next(iter(parser.problems.values())))

    kept = _kept_rows(rows, empty_rows) if empty_rows else slice(None)
    for index, column in columns.items():
        column.values = column.values[:rows][kept]
        column.problem = parser.problems.get(index)
    return columns


def _append(column: Column, rows: int, cells: pl.Series, share_read: float) -> None:
    end = rows + len(cells)
    if end > len(column.values):
        larger = np.empty(int(end / share_read * _SPARE_ROOM), column.values.dtype)
        larger[:rows] = column.values[:rows]
        column.values = larger
    dtype = type(cells.dtype)
    column.is_whole &= dtype is pl.Int32 and not cells.null_count()
    # A column is text only once it has a problem, and then its values are never used.
    if dtype in (pl.Boolean, pl.String):
        cells = cells.cast(pl.Float32, strict=False)
    with np.errstate(over="ignore"):
        parts = cells.get_chunks() if len(cells) > _LONG_FRAME_ROWS else [cells]
        np.concatenate([part.to_numpy() for part in parts], out=column.values[rows:end])


def _kept_rows(rows: int, empty_rows: list[tuple[int, BoolArray]]) -> BoolArray:
    """Drop empty rows, except a long run of them, as no clock would show the gap."""
    empty = np.zeros(rows, bool)
    for start, part in empty_rows:
        empty[start : start + len(part)] = part
    runs = np.flatnonzero(np.diff(empty, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs[runs[:, 1] - runs[:, 0] > _MOST_SPACER_ROWS]:
        empty[start:stop] = start == 0 or stop == rows
    return ~empty
