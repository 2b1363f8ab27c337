"""Cuts a record into windows, and keeps those that a model can judge."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

import numpy as np

from wheelwatch.dsp.inference import load_network
from wheelwatch.onboard.trained_range import outside_range
from wheelwatch.records.arrays import FloatArray, Samples
from wheelwatch.records.errors import InputError
from wheelwatch.records.trained_range import TrainedRange

CLIPPED_SHARE = 0.01
CLIPPED_SAMPLES = 5
STUCK_SHARE = 0.1
LARGEST_SAMPLE = 1e12

Describe = Callable[[FloatArray], FloatArray]
"""From a window of shape (channels, samples) to its features."""

_loaded = lru_cache(maxsize=16)(load_network)


def cut_windows(
    channels: Mapping[str, Samples], length: int, most: int | None = None
) -> Iterator[FloatArray]:
    """Yield windows of shape (channels, length) that cover the record, or `most` spread over it."""
    samples = min(map(len, channels.values()))
    if samples < length:
        raise InputError(
            f"the record has {samples:,} samples, and needs {length:,}; record for longer"
        )
    count = min(-(-samples // length), most or samples)
    for start in np.linspace(0, samples - length, count).round().astype(int):
        yield np.array([values[start : start + length] for values in channels.values()], float)


def flaw(window: FloatArray, channels: Mapping[str, Samples]) -> str | None:
    """Return what is wrong with a window's samples, if anything."""
    for name, values in zip(channels, window, strict=True):
        if not np.abs(values).max() < LARGEST_SAMPLE:
            return f"channel {name} has missing or impossible samples"
        changes = np.flatnonzero(np.diff(values, prepend=np.inf, append=np.inf))
        if np.diff(changes).max() > STUCK_SHARE * values.size:
            return f"channel {name} stands still; check the sensor"
        at_an_end = max(np.count_nonzero(values == end) for end in (values.min(), values.max()))
        if at_an_end > max(CLIPPED_SHARE * values.size, CLIPPED_SAMPLES):
            return f"channel {name} is clipped; record with a wider range"
    return None


def training_windows(channels: Mapping[str, Samples], length: int, most: int) -> FloatArray:
    """Return shape (windows, channels, length). Raises `InputError` if none is sound."""
    windows = list(cut_windows(channels, length, most))
    flaws = [flaw(window, channels) for window in windows]
    if all(flaws):
        raise InputError(flaws[0])
    return np.array([window for window, found in zip(windows, flaws, strict=True) if not found])


def describe_windows(
    channels: Mapping[str, Samples],
    length: int,
    describe: Describe,
    trained: TrainedRange,
    objection: Callable[[FloatArray], str | None] = lambda _: None,
) -> tuple[FloatArray, str | None]:
    """Return the features of each window that can be judged, and why any were left out.

    Raises `InputError` if most were. `objection` is a method's own check of a window's features.
    """
    rows: list[FloatArray] = []
    problems: Counter[str] = Counter()
    for window in cut_windows(channels, length):
        if problem := flaw(window, channels):
            problems[problem] += 1
            continue
        features = describe(window)
        if problem := objection(features) or outside_range(features, trained):
            problems[problem] += 1
        else:
            rows.append(features)
    if not problems:
        return np.array(rows), None
    left_out, commonest = problems.total(), problems.most_common(1)[0][0]
    if left_out > len(rows):
        raise InputError(commonest)
    return np.array(rows), f"{left_out} of {left_out + len(rows)} windows are left out: {commonest}"


def median_interval(network: bytes, features: FloatArray) -> FloatArray:
    """Return the windows' median low end, estimate and high end.

    More windows do not narrow the interval, because all share the error that their wheel brings.
    """
    outputs = _loaded(network)(features=features.astype(np.float32))
    return np.asarray(np.median(outputs, axis=0), float)


def as_sentences(*reasons: str | None) -> str | None:
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in reasons if each) or None
