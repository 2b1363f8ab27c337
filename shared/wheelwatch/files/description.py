"""Describes a recording without a site, and at any sample rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.formats import open_contents
from wheelwatch.files.labels import quote_all
from wheelwatch.files.matching import shown_names
from wheelwatch.records.arrays import FloatArray
from wheelwatch.records.limits import check_recording_size

# A larger file is described from its header alone, so that describing is always quick.
_LARGEST_SCANNED_BYTES = 100_000_000
_STRETCHES = 1500
_LOOKED_AT = 100_000


@dataclass(frozen=True)
class ChannelDescription:
    """None stands for what the file does not state, and for the values of a very large file."""

    name: str
    unit: str | None
    sample_rate_hz: float | None
    samples: int
    missing: int | None = None
    lowest: float | None = None
    highest: float | None = None


@dataclass(frozen=True)
class FileDescription:
    channels: tuple[ChannelDescription, ...]
    started_at: datetime | None
    notes: tuple[str, ...]


def describe_file(path: Path | str) -> FileDescription:
    """Return what is understood of a file. Raises `InputError`."""
    with open_contents(Path(path)) as contents:
        channels = contents.channels
        scan = sum(channel.size_bytes for channel in channels) <= _LARGEST_SCANNED_BYTES
        values = _each_values(channels) if scan else [None] * len(channels)
        described = tuple(map(_describe, shown_names(channels), channels, values))
        return FileDescription(described, contents.started_at, contents.notes + _faults(contents))


@dataclass(frozen=True)
class Outline:
    """A channel's extremes in short stretches. Plain thinning would lose the impacts."""

    name: str
    unit: str | None
    sample_rate_hz: float | None
    samples: int
    starts: NDArray[np.int64]
    """The first sample of each stretch."""
    lowest: FloatArray
    highest: FloatArray
    """NaN where all of a stretch is missing."""
    gaps: NDArray[np.bool_]
    median: float
    whole_numbers: bool
    fault: str | None


def outline_file(path: Path | str) -> list[Outline]:
    """Return each channel's outline. Raises `InputError`."""
    with open_contents(Path(path)) as contents:
        channels = contents.channels
        return list(map(_outline, shown_names(channels), channels, _each_values(channels)))


def _outline(name: str, channel: Channel, values: NDArray[Any]) -> Outline:
    starts = np.unique(np.arange(_STRETCHES) * len(values) // _STRETCHES)[: len(values)]
    present = np.isfinite(values)
    gaps = ~np.logical_and.reduceat(present, starts)
    if gaps.any():
        values = np.where(present, values, np.nan)
    lowest, highest = (_bounded(end.reduceat(values, starts)) for end in (np.fmin, np.fmax))
    some = _bounded(values[:: len(values) // _LOOKED_AT + 1])
    some = some[~np.isnan(some)]
    return Outline(
        *(name, channel.unit, channel.sample_rate_hz, channel.samples),
        *(starts, lowest, highest, gaps),
        median=float(np.median(some)) if len(some) else np.nan,
        whole_numbers=np.array_equal(some, np.rint(some)),
        fault=channel.fault,
    )


def _bounded(values: NDArray[Any]) -> FloatArray:
    """So that sums of a damaged file's values do not overflow."""
    return values.astype(float).clip(-1e100, 1e100)


def _each_values(channels: tuple[Channel, ...]) -> Iterator[NDArray[Any]]:
    check_recording_size(sum(channel.size_bytes for channel in channels))
    for channel in channels:
        channel.reserve()
    return (channel.read() for channel in channels)


def _describe(name: str, channel: Channel, values: NDArray[Any] | None) -> ChannelDescription:
    stated = (name, channel.unit, channel.sample_rate_hz, channel.samples)
    if values is None:
        return ChannelDescription(*stated)
    values = values[np.isfinite(values)]
    # By way of text, so that single precision shows as 0.3 and not as 0.30000001192.
    ends = [float(str(end + 0)) for end in (values.min(), values.max())] if len(values) else []
    return ChannelDescription(*stated, channel.samples - len(values), *ends)


def _faults(contents: Contents) -> tuple[str, ...]:
    names: dict[str, list[str]] = {}
    for name, channel in zip(shown_names(contents.channels), contents.channels, strict=True):
        if channel.fault:
            names.setdefault(channel.fault, []).append(name)
    return tuple(f"{quote_all(each)} cannot be analysed: {fault}" for fault, each in names.items())
