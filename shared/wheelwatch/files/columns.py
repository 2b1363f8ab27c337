"""Tells a file's channels from the columns that give its time and its sample rate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel, Contents, SpectrumError
from wheelwatch.files.labels import FREQUENCY_HZ, TIME_S, known_unit, quote, split_unit
from wheelwatch.files.properties import (
    Property,
    is_rate_label,
    same_rate,
    stated_rate_hz,
    stated_start,
)
from wheelwatch.files.timebase import Timebase, fit_timebase
from wheelwatch.records.arrays import FloatArray
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_DURATION_S, MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ
from wheelwatch.records.spelling import as_key

_TIME = re.compile(
    r"(?:(?:rel|relative|abs|absolute|elapsed|unix|epoch|utc|date|sample)_?)?"
    r"(?:t|times?|time_?stamps?|elapsed|epoch|seconds|milliseconds|x_value|zeit|tid|temps|tiempo"
    r"|tempo)(?:_utc)?"
)
_COUNTER = re.compile(r"(?:sample|row|scan|record)s?(?:_?(?:no|nr|number|index))?|index|unnamed:_0")
_FREQUENCY = re.compile(r"f|f?k?hz|fr[eé]q\w*")
# Unix times of 2001 to 2096. No clock that counts from a recording's start gets this far.
_EPOCH_RANGE_S = (1e9, 4e9)


def is_time(name: str, unit: str | None) -> bool:
    return _matches(_TIME, name) or known_unit(unit or "") in TIME_S


def is_frequency(name: str, unit: str | None) -> bool:
    return _matches(_FREQUENCY, name) or known_unit(unit or "") in FREQUENCY_HZ


def rises(values: NDArray[Any]) -> bool:
    """Return whether a column without a name counts upwards, which no signal does."""
    rising = np.count_nonzero(values[1:] > values[:-1])
    return bool(rising >= 2 and rising > 100 * np.count_nonzero(values[1:] < values[:-1]))


def is_counter(name: str) -> bool:
    return _matches(_COUNTER, name)


@lru_cache(maxsize=1024)
def _matches(pattern: re.Pattern[str], label: str) -> bool:
    return pattern.fullmatch(as_key(split_unit(label)[0])) is not None


def interpret_columns(
    columns: Sequence[Channel], properties: Sequence[Property], notes: Sequence[str] = ()
) -> Contents:
    """Return the channels among `columns`, with their rate, and NaN where the clock jumps."""
    properties, notes = list(properties), list(notes)
    channels, times, counters = [], [], []
    for column in columns:
        if is_time(column.name, column.unit):
            times.append(column)
        elif is_counter(column.name):
            counters.append(column)
        elif is_rate_label(column.name):
            properties += _constant(column)
        else:
            channels.append(column)
    if not times:
        _refuse_spectrum(channels)
    rate_hz, started_at = stated_rate_hz(properties), stated_start(properties)

    # A counter gives no rate, but shows lost samples as well as a time does.
    if clock := next(iter(times or counters), None):
        values, unit = _read_clock(clock, rate_hz)
        try:
            timebase = fit_timebase(values)
        except InputError as error:
            raise InputError(f"column {quote(clock.name)} {error}") from error
        channels = [_spread(channel, clock, timebase) for channel in channels]
        if len(timebase.gap_rows):
            notes.append(
                f"{quote(clock.name)} jumps over {timebase.samples - clock.samples} samples, "
                f"first in data row {timebase.gap_rows[0] + 1}"
            )
        if times and len(values):
            unit_s = _unit_s(clock.name, unit, float(values[0]), timebase.rate, rate_hz)
            if unit_s is None:
                unit_s = 1.0
                notes.append(f"{quote(clock.name)} is read as seconds; if in ms, name it time_ms")
            if timebase.rate:
                rate_hz = _agreed_rate_hz(clock.name, timebase.rate / unit_s, rate_hz)
            started_at = started_at or _epoch_instant(float(values[0]) * unit_s)
    channels = [replace(channel, sample_rate_hz=rate_hz) for channel in channels]
    return Contents(tuple(channels), started_at, notes=tuple(notes))


def check_length(samples: int, rate_hz: float | None) -> None:
    """Refuse more samples than any recording at this rate, or at an unknown one, may have."""
    if samples > MAX_DURATION_S * max(rate_hz or MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ):
        raise InputError(
            f"has {samples:,} samples or more, over the limit of {MAX_DURATION_S // 60} minutes; "
            "cut it to one train"
        )


def _read_numbers(column: Channel, rate_hz: float | None = None) -> NDArray[Any]:
    """Read a column that is needed before the recording's shape can be checked."""
    check_length(column.samples, rate_hz)
    return column.read()


def _constant(column: Channel) -> list[Property]:
    """Return what a column states that repeats one value, or gives it in one row only."""
    values = _read_numbers(column)
    ends = [float(end.reduce(values)) for end in (np.fmin, np.fmax)] if len(values) else []
    return [(column.name, f"{end:.7g} {column.unit or ''}") for end in ends if not np.isnan(end)]


def _refuse_spectrum(channels: Sequence[Channel]) -> None:
    for channel in channels:
        if is_frequency(channel.name, channel.unit):
            # A two-sided spectrum goes on with its negative frequencies.
            values = _read_numbers(channel)[: max(channel.samples // 2, 2)]
            if (values[1:] > values[:-1]).all():
                raise SpectrumError(
                    f"is a spectrum, as it runs over {quote(channel.name)}; export the time history"
                )


def _read_clock(clock: Channel, rate_hz: float | None) -> tuple[FloatArray, str | None]:
    values = _read_numbers(clock, rate_hz)
    if values.dtype.kind == "M":
        return (values.astype("M8[ns]") - np.datetime64(0, "ns")) / np.timedelta64(1, "s"), "s"
    unit = clock.unit or split_unit(clock.name)[1] or known_unit(clock.name)
    return values.astype(np.float64, copy=False), unit


def _unit_s(
    name: str, unit: str | None, first: float, rate: float | None, stated_hz: float | None
) -> float | None:
    """Return the seconds in one unit of a time column, or None if nothing in the file shows it."""
    if unit and known_unit(unit) != "-":
        if (standard := known_unit(unit)) not in TIME_S:
            raise InputError(f"column {quote(name)} is in {quote(unit)}; use {', '.join(TIME_S)}")
        return TIME_S[standard]
    for unit_s in (1.0, 1e-3, 1e-6, 1e-9):
        if _epoch_instant(first * unit_s) or (
            rate and stated_hz and same_rate(rate / unit_s, stated_hz)
        ):
            return unit_s
    return None


def _epoch_instant(time_s: float) -> datetime | None:
    earliest_s, latest_s = _EPOCH_RANGE_S
    return datetime.fromtimestamp(time_s, UTC) if earliest_s <= time_s <= latest_s else None


def _agreed_rate_hz(name: str, measured_hz: float, stated_hz: float | None) -> float:
    if stated_hz and not same_rate(measured_hz, stated_hz):
        raise InputError(
            f"states {stated_hz:g} Hz, but column {quote(name)} steps at {measured_hz:g} Hz; "
            "correct or remove one of them"
        )
    return stated_hz or float(f"{measured_hz:.12g}")


def _spread(channel: Channel, clock: Channel, timebase: Timebase) -> Channel:
    if channel.samples != clock.samples or not len(timebase.gap_rows):
        return channel
    return replace(
        channel,
        samples=timebase.samples,
        bytes_per_sample=max(channel.bytes_per_sample, 4),
        read=lambda: timebase.spread(channel.read()),
    )
