"""CSV and other text exports: one column per channel."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.columns import check_length, interpret_columns, is_time, rises
from wheelwatch.files.contents import Channel, Contents, numbered_name
from wheelwatch.files.formats.text.body import Column, read_body
from wheelwatch.files.formats.text.layout import HEAD_BYTES, Heading, Layout, find_layout
from wheelwatch.files.formats.text.stamps import start_of, unwrap_clock_s
from wheelwatch.files.formats.text.stated_units import find_units, with_units
from wheelwatch.files.labels import quote
from wheelwatch.files.line_blocks import count_lines
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_DURATION_S, MIN_SAMPLE_RATE_HZ, check_recording_size

_NUMBER_AND_MORE = re.compile(r"[-+(]?\d*[.,]?\d+(?:-|\s*[^\d\s.,:/-].{0,8})?")
_FEWEST_COUNTS = 10
_PROBED_SAMPLES = 256
# A trial's rate is rough, so the exact limit is left to the check of the whole recording.
_RATE_MARGIN = 1.02


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        # The parser takes one byte a digit.
        if file.read(2) in (BOM_UTF16_LE, BOM_UTF16_BE):
            contents = _read_recoded(path)
        else:
            contents = read_contents(file)
    yield contents


def _read_recoded(path: Path) -> Contents:
    with path.open(encoding="utf-16", errors="replace") as source, TemporaryFile() as copy:
        copy.write(source.read(HEAD_BYTES).encode())
        # What is no table is refused before the rest is copied.
        find_layout(copy)
        copy.seek(0, os.SEEK_END)
        while text := source.read(HEAD_BYTES):
            copy.write(text.encode())
        return read_contents(copy)


def read_contents(file: BinaryIO) -> Contents:
    layout = find_layout(file)
    rate_hz = None
    if layout.expected_rows > MAX_DURATION_S * MIN_SAMPLE_RATE_HZ:
        rate_hz = _trial_rate_hz(file, layout)

    def check_rows(rows: int) -> None:
        check_length(rows, rate_hz and rate_hz * _RATE_MARGIN)
        check_recording_size(4 * rows * sum(each.kind != "text" for each in layout.headings))

    try:
        check_rows(layout.expected_rows)
    except InputError:
        # Counting lines is many times as fast as reading them, and takes no memory.
        for lines in accumulate(count_lines(file, layout.start_byte, layout.end_byte)):
            check_rows(int(lines * layout.rows_per_line))
    return _interpret(layout, read_body(file, layout, check_rows))


def _trial_rate_hz(file: BinaryIO, layout: Layout) -> float | None:
    """Return the rate that the first rows show."""
    with suppress(InputError):
        head = replace(layout, end_byte=layout.head_end_byte)
        for channel in _interpret(head, read_body(file, head, lambda rows: None)).channels:
            return channel.sample_rate_hz
    return None


def _interpret(layout: Layout, columns: dict[int, Column]) -> Contents:
    contents = interpret_columns(
        _list_columns(layout, columns),
        layout.properties,
        notes=[
            f"column {index + 1} is left out: it holds text, such as {quote(cell)}"
            for index, cell in enumerate(layout.first_row)
            if cell and layout.headings[index].kind == "text"
        ],
    )
    contents = replace(contents, channels=with_units(contents.channels, _stated_units(layout)))
    if contents.channels:
        disguised = _disguised_numbers(layout, contents.channels[0])
        contents = replace(contents, channels=(*contents.channels, *disguised))
    started_at = contents.started_at or start_of(layout.first_row)
    notes = contents.notes
    if not started_at and any(heading.kind == "stamp" for heading in layout.headings):
        notes += ("the stamps give no certain start; write them as 2025-03-01 12:00:00+01:00",)
    remarks = "" if layout.named else "\n".join(layout.lines_above)
    return replace(
        contents, started_at=started_at, named=layout.named, notes=notes, remarks=remarks
    )


def _stated_units(layout: Layout) -> list[str]:
    """Return the units in the lines above the table, and in a column of their own."""
    cells = zip(layout.headings, layout.first_row, strict=False)
    settings = [f"{heading.name}: {cell}" for heading, cell in cells if heading.kind == "text"]
    return [unit for line in (*layout.lines_above, *settings) for unit in find_units(line)]


def _disguised_numbers(layout: Layout, like: Channel) -> Iterator[Channel]:
    """A site that uses a column of `1.5 g` must hear why it is not read, not that it is missing."""
    for heading, cell in zip(layout.headings, layout.first_row, strict=False):
        if heading.kind == "text" and heading.name and _NUMBER_AND_MORE.fullmatch(cell):
            fault = (
                f"column {quote(heading.name)} holds text beside or among its numbers, from "
                f"{quote(cell)} on; export plain numbers, with the unit in the header"
            )
            read = partial(np.full, like.samples, np.nan, np.float32)
            yield replace(like, name=heading.name, unit=None, read=read, fault=fault)


def _list_columns(layout: Layout, columns: dict[int, Column]) -> list[Channel]:
    channels: list[Channel] = []
    stamps: list[Channel] = []
    numbered = 0
    for index, column in columns.items():
        heading, values = column.heading, column.values
        if heading.kind == "stamp":
            name = heading.name if is_time(heading.name, None) else "time"
            stamps.append(Channel(name, "s", None, len(values), 8, partial(unwrap_clock_s, values)))
            continue
        name = heading.name
        if not name and heading.may_be_clock and len(columns) > 1 and rises(values):
            name = "index" if np.array_equal(values[:3] - values[0], [0, 1, 2]) else "time"
        elif not name:
            name = numbered_name(index if layout.named else numbered)
            numbered += 1
            if not is_time(name, heading.unit):
                column.values = values = values.astype(np.float32, copy=False)
        read = partial(_checked, column)
        size = (len(values), values.itemsize)
        channels.append(Channel(name, heading.unit, None, *size, read, fault=column.problem))
    # Stamps come last, because a numeric time beside them is usually the finer one.
    return channels + stamps


def _checked(column: Column) -> NDArray[Any]:
    """Return a column's values. Faults are raised only now, so an unused column does no harm."""
    values = column.values
    if column.problem:
        raise InputError(column.problem)
    if values.dtype != np.float32:
        return values
    if not column.is_whole:
        probe = values[:: len(values) // _PROBED_SAMPLES + 1]
        if 4 * np.count_nonzero(probe == np.rint(probe)) < len(probe):
            return values
        if not (whole := values == np.rint(values)).all():
            if 2 * np.count_nonzero(whole) > len(values):
                _refuse_thousands(values[whole], values[~whole & ~np.isnan(values)], column.heading)
            return values
    # Text has no number type. Whole numbers get the one that a logger would have used.
    limits = np.iinfo(np.int16)
    fits = limits.min <= values.min(initial=0) and values.max(initial=0) <= limits.max
    return values.astype(np.int16) if fits else values


def _refuse_thousands(whole: NDArray[Any], fractional: NDArray[Any], heading: Heading) -> None:
    """Counts such as 998, 999 and 1.001 would be read with every peak a thousand times too low."""
    if (
        len(fractional)
        and np.abs(fractional).min() > 1
        and np.abs(whole).max() < 1000
        and len(np.unique(whole)) >= _FEWEST_COUNTS
        and np.allclose(fractional, fractional.round(3), rtol=3e-7, atol=0)
        and not np.allclose(fractional, fractional.round(2), rtol=3e-7, atol=0)
    ):
        raise InputError(
            f"column {quote(heading.name)} has {fractional[0]:.3f} among whole numbers, which may "
            f"mean {fractional[0] * 1000:.0f}; export it without thousands separators"
        )
