"""Timestamps in a text table.

Only the time of day spaces the samples, so the order of day and month does not matter to the rate.
"""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
import polars as pl

from wheelwatch.files.properties import parse_instant
from wheelwatch.records.arrays import FloatArray

_STAMP = re.compile(
    r"(?:\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}[T _]+|\d+ days? )?"
    r"(?:\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d\d?:\d\d[.,]\d+)"
    r" ?(?:Z|UTC|[A-Z]{2,3}T|[+-]\d\d(?::?\d\d)?|[AP]M)?",
    re.IGNORECASE | re.ASCII,
)
_CLOCK = r"(?:(?P<hours>[0-9]{1,2}):)?(?P<minutes>[0-9]{1,2}):(?P<seconds>[0-9]{2}(?:[.,][0-9]+)?)"
_HALF_DAY_S = 43_200


def is_stamp(cell: str) -> bool:
    return _STAMP.fullmatch(cell) is not None


def start_of(row: Sequence[str]) -> datetime | None:
    """Return the instant in a row, whose date and time may be in one cell or in two."""
    for before, cell in pairwise(["", *row]):
        if is_stamp(cell) and (start := parse_instant(cell) or parse_instant(f"{before} {cell}")):
            return start
    return None


def times_of_day_s(stamps: pl.Series) -> pl.Series:
    """Return each stamp's time of day in seconds: NaN where it has none, and null for no stamp."""
    clock = re.search(_CLOCK, stamps[0] or "") if len(stamps) and not stamps.null_count() else None
    if clock:
        # A pattern is slow, and stamps mostly differ only in their seconds.
        minutes = stamps.str.slice(0, clock.start("seconds")).rle().struct.unnest()
        seconds = stamps.str.slice(clock.start("seconds"))
        if zone := clock.string[clock.end() :]:
            seconds = seconds.str.strip_suffix(zone)
        if "," in clock["seconds"]:
            seconds = seconds.str.replace(",", ".", literal=True)
        seconds = seconds.cast(pl.Float64, strict=False)
        starts_s = _by_pattern_s(minutes["value"] + "00").to_numpy()
        if not seconds.null_count() and minutes["value"].str.ends_with(":").all():
            return seconds + pl.Series(np.repeat(starts_s, minutes["len"].to_numpy()))
    return _by_pattern_s(stamps).fill_null(math.nan).set(stamps.is_null(), None).alias(stamps.name)


def _by_pattern_s(stamps: pl.Series) -> pl.Series:
    parts = (
        stamps.str.replace_all(",", ".", literal=True).str.extract_groups(_CLOCK).struct.unnest()
    )
    hours, minutes, seconds = (part.cast(pl.Float64) for part in parts.iter_columns())
    return (hours.fill_null(0) * 60 + minutes) * 60 + seconds


def unwrap_clock_s(times_s: FloatArray) -> FloatArray:
    """Make times run on, in place, past midnight and past one o'clock on a 12-hour clock."""
    if len(times_s) and times_s[-1] < times_s[0] - _HALF_DAY_S / 2:
        row = int((times_s < times_s[0] - _HALF_DAY_S / 2).argmax())
        times_s[row:] += _HALF_DAY_S * np.rint((times_s[row - 1] - times_s[row]) / _HALF_DAY_S)
    return times_s
