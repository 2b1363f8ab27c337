"""LabVIEW measurement files: text in segments, each under a header of its own.

`lvm_read.read` loads a pickle that lies beside the file, whatever its arguments, and holds a Python
object for each value. So only its parser is used, on a block of rows at a time.
"""

import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from lvm_read import read_lines
from numpy.typing import NDArray

from wheelwatch.files.access import encoding_of
from wheelwatch.files.cells import parse_number
from wheelwatch.files.columns import check_length, is_counter
from wheelwatch.files.contents import Contents, numbered_name
from wheelwatch.files.formats.batch import Batch, Column
from wheelwatch.files.formats.findings import EMPTY, Clock, Findings, check_entries, why_not_time
from wheelwatch.files.formats.tree.nodes import MOST_COLUMNS
from wheelwatch.files.labels import split_brackets
from wheelwatch.files.line_blocks import LONGEST_LINE_BYTES, line_ends, read_blocks
from wheelwatch.files.properties import parse_instant
from wheelwatch.records.errors import InputError

_BLOCK_CHARACTERS = 1 << 20
_TIME = "X_Value"
_MOST_HEADER_LINES = 20
# The clock that stamps each segment is the computer's, which ticks up to this far apart.
_STAMP_TOLERANCE_S = 0.02


@dataclass
class _Segment:
    header: dict[str, list[str]]
    """Each line's cells, by its first. They line up with the columns."""
    blocks: list[list[NDArray[Any]]] = field(default_factory=list)
    """Rows, as one array a column."""

    @property
    def rows(self) -> int:
        return sum(len(block[0]) for block in self.blocks)

    def stated(self, key: str, column: int) -> str:
        """Where each channel has a time column, its header cells may stand above either."""
        cells = self.header.get(key, []) + [""] * (column + 1)
        beside_time = column > 1 and self.header[_TIME][column - 1] == _TIME
        return (cells[column] or (cells[column - 1] if beside_time else "")).strip()

    def number(self, key: str, column: int) -> float:
        return float(self.stated(key, column).replace(",", ".") or "nan")

    def started_at(self, column: int) -> datetime | None:
        instant = parse_instant(f"{self.stated('Date', column)} {self.stated('Time', column)}")
        # A waveform with no start of its own counts from LabVIEW's epoch, 1904.
        return instant if instant and instant.year > 1970 else None


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as raw:
        head = raw.read(LONGEST_LINE_BYTES).rpartition(b"\n")[0]
        _check_length(raw, head)
    with path.open(encoding=encoding_of(head), errors="replace") as file:
        segments = [each for each in list(_read_segments(file)) if each.blocks]
    if not segments:
        raise InputError("has no rows under an X_Value line; export it again, with its headers")
    first, findings = segments[0], Findings()
    names = first.header[_TIME]
    if any(each.header[_TIME] != names for each in segments):
        raise InputError("has segments with different channels; save each in a file of its own")
    time_column = 0
    for index, label in enumerate(names):
        if label == _TIME:
            time_column = index
        elif label != "Comment":
            _add(findings, segments, index, time_column)
    yield findings.contents()


def _check_length(file: BinaryIO, head: bytes) -> None:
    """Counting lines is many times as fast as parsing them."""
    stated = re.search(rb"\nDelta_X([\t,])(.*)", head)
    cells = stated[2].split(stated[1]) if stated else []
    steps_s = [parse_number(cell.decode(errors="replace").strip()) or 1 for cell in cells]
    # Delta_X has six decimals, and is 1 for values that are no waveform.
    step_s = min(steps_s, default=1) - 5e-7
    rows = 0
    for _, block in read_blocks(file, 0, file.seek(0, os.SEEK_END), _BLOCK_CHARACTERS):
        rows += line_ends(block) - _MOST_HEADER_LINES * block.count(b"***End_of_Header***")
        check_length(rows, 1 / step_s if 0 < step_s < 0.5 else None)


def _add(findings: Findings, segments: list[_Segment], index: int, time_column: int) -> None:
    first, last = segments[0], segments[-1]
    name, unit = split_brackets(first.header[_TIME][index] or numbered_name(index - 1))
    reason = why_not_time(first.stated("X_Dimension", index))
    reason = reason or why_not_time(first.stated("X_Unit_Label", index))
    if reason or first.number("Samples", index) == 0:
        findings.leave_out([name], reason or EMPTY)
        return
    # A channel with fewer samples than another leaves the rest of its rows empty.
    counts = (first.number("Samples", each) for each in range(1, len(first.header[_TIME])))
    padded = any(count > first.number("Samples", index) for count in counts)
    batch = Batch(partial(_blocks, segments, index if padded else None))
    rows = sum(len(block) for (block,) in batch.blocks([index]))
    if not rows:
        findings.leave_out([name], EMPTY)
        return
    unit = first.stated("Y_Unit_Label", index) or unit
    signal = Column(batch, index, rows, np.dtype("f4")).as_signal(name, unit)
    offset_s, step_s = first.number("X0", index), first.number("Delta_X", index)
    if origin := first.started_at(index):
        signal = replace(signal, started_at=origin + timedelta(seconds=_small(offset_s)))
    if last.rows < (stated_rows := last.number("Samples", index)):
        fault = f"is cut short, with {last.rows} of {stated_rows:g} rows; copy it again"
        signal = replace(signal, fault=fault)

    # A single time column is sure to be right only for the first channel.
    times = Column(batch, time_column, rows, np.dtype("f8"))
    same_step = first.stated("Delta_X", index) == first.stated("Delta_X", time_column + 1)
    if same_step and not np.isnan(times.head()[0]):
        if first.number("Samples", index) == 1 and _is_uneven(times.exact()):
            fault = f"column {_TIME!r} is uneven, as a loop timed it; record it as a waveform"
            findings.add([replace(signal, fault=fault)], None, [])
        else:
            findings.add([signal], Clock(_TIME, "s", times), [])
        return
    if not _follow_on(segments, index, step_s):
        fault = f"has {len(segments)} segments with pauses between them; save each on its own"
        signal = replace(signal, fault=fault)
    # LabVIEW writes an interval of 1 for values that are no waveform.
    interval = [] if step_s == 1 or math.isnan(step_s) else [first.stated("Delta_X", index)]
    findings.add([signal], None, [("Delta_X", each) for each in interval])


def _is_uneven(times_s: NDArray[Any]) -> bool:
    """Samples that a loop took late are not lost ones, as a jump in a converter's clock shows."""
    steps_s = np.diff(times_s)
    return len(steps_s) > 1 and bool(np.ptp(steps_s) > np.median(steps_s))


def _small(offset_s: float) -> float:
    """X0 is an offset, unless it is the start itself in seconds since 1904."""
    return offset_s if abs(offset_s) < 1e8 else 0.0


def _follow_on(segments: list[_Segment], index: int, step_s: float) -> bool:
    for before, after in pairwise(segments):
        earlier, later = before.started_at(index), after.started_at(index)
        elapsed_s = (later - earlier).total_seconds() if earlier and later else 0.0
        offset_s = after.number("X0", index) - before.number("X0", index)
        # Delta_X has six decimals.
        tolerance_s = _STAMP_TOLERANCE_S + 5e-7 * before.rows
        readings_s = [each for each in (elapsed_s, offset_s, elapsed_s + offset_s) if each]
        if readings_s and all(abs(s - before.rows * step_s) > tolerance_s for s in readings_s):
            return False
    return True


def _blocks(
    segments: list[_Segment], filled: int | None, columns: list[int]
) -> Iterator[list[NDArray[Any]]]:
    """Yield all rows, or those in which the column `filled` has a value."""
    for block in (block for segment in segments for block in segment.blocks):
        rows = slice(None) if filled is None else ~np.isnan(block[filled])
        yield [block[index][rows] for index in columns]


def _read_segments(lines: Iterable[str]) -> Iterator[_Segment]:
    separator, special = "\t", False
    header: dict[str, list[str]] = {}
    segment: _Segment | None = None
    rows: list[str] = []
    size = 0
    for line in lines:
        if segment and (line[0] in "0123456789-" or line[0] == separator) and not special:
            if line.strip(f"{separator} \n"):
                rows.append(line)
                size += len(line)
            if size < _BLOCK_CHARACTERS:
                continue
            line = ""
        if segment and rows:
            segment.blocks.append(_parse(rows, segment.header[_TIME], separator))
            rows, size = [], 0
        if line.startswith("Separator,"):
            separator = ","
        cells = [cell.strip(" \0\n") for cell in line.split(separator)]
        if cells[0] in ("***Start_Special***", "***End_Special***"):
            special = "Start" in cells[0]
        elif cells[0] == _TIME and not special:
            if len(cells) > MOST_COLUMNS:
                raise InputError(f"has over {MOST_COLUMNS} columns; export only those needed")
            while not cells[-1]:
                cells.pop()
            # The file's own date, above the first `Channels`, is not that of a channel.
            own = header if "Channels" in header else {}
            yield (segment := _Segment(own | {_TIME: cells}))
            header = {}
        elif cells[0] and not special:
            if segment and cells[0] not in ("Notes", "Channels") and not header and _is_row(cells):
                raise InputError(f"has {cells[0][:20]!r} in place of a time; export it again")
            header = {} if cells[0] == "Channels" else header
            header[cells[0]], segment = cells, None
            check_entries(len(header))
    if segment and rows:
        _check_last_row(rows, separator)
        segment.blocks.append(_parse(rows, segment.header[_TIME], separator))
    if header or special:
        raise InputError("is cut short in a header, or is not an LVM file; copy it again")


def _is_row(cells: list[str]) -> bool:
    return (
        len(cells) > 1 and all(cell[:1] in "-0123456789" for cell in cells[1:]) and bool(cells[1])
    )


def _check_last_row(rows: list[str], separator: str) -> None:
    """LabVIEW ends every row, and gives a column's numbers equally many decimals."""

    def form(row: str) -> tuple[int, int]:
        cells = row.strip("\n").split(separator)
        return len(cells), len(cells[-1].lstrip("-0123456789"))

    if not rows[-1].endswith("\n") and form(rows[-1]) < form(rows[max(len(rows) - 2, 0)]):
        raise InputError("is cut short in its last row; copy it again")


def _parse(rows: list[str], names: list[str], separator: str) -> list[NDArray[Any]]:
    width = len(names)
    if separator != ",":
        rows = "".join(rows).replace(",", ".").split("\n")[: len(rows)]
    heading = ["\n", f"Channels{separator}{width - 1}\n", separator.join([_TIME] * width)]
    table = read_lines(heading + rows, separator)[0]["data"]
    table = np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=np.nan)
    exact = [name == _TIME or is_counter(name) for name in names]
    return [
        # A column that is empty all the way, as Comment is, takes no memory.
        np.broadcast_to(np.nan, len(values))
        if np.isnan(values).all()
        else values.astype("f8" if is_exact else "f4")
        for values, is_exact in zip(table.T, exact, strict=True)
    ]
