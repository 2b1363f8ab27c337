"""Gives each column of a tree its clock, rate and start, and leaves out spectra."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.cells import parse_number
from wheelwatch.files.columns import is_frequency, rises
from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.formats.batch import Batch, Column
from wheelwatch.files.formats.findings import (
    SPECTRUM,
    Clock,
    Findings,
    aliases_of,
    check_entries,
    why_not_time,
)
from wheelwatch.files.formats.tree.facts import Scope, key_of, role_of
from wheelwatch.files.formats.tree.leaves import Leaf, find_leaves
from wheelwatch.files.formats.tree.nodes import Group
from wheelwatch.files.labels import TIME_S, known_unit, split_unit
from wheelwatch.files.properties import (
    Property,
    is_interval_label,
    is_rate_label,
    parse_instant,
    stated_start,
)
from wheelwatch.records.spelling import fold

_SPECTRUM_WORD = re.compile(
    r"(?<![a-z])(?:a?psd|[pg]xx|fft|frf|spectr(?:um|a|ogram)|autopower|coherence)(?![a-z])"
)
_TIME_WORD = re.compile(r"(?:^|_)(?:t|times?|timestamps?)(?=_|$)", re.IGNORECASE)
# The years 2001 to 2096, as Unix times and as MATLAB's serial days.
_UNIX_RANGE_S = (1e9, 4e9)
_SERIAL_DAY_OF_1970 = 719_529
_DAY_S = 86_400

Place = tuple[tuple[str, ...], int]
"""A group, and a number of samples."""


def find_contents(root: Group) -> Contents:
    findings = Findings()
    leaves = list(find_leaves(root, findings))
    check_entries(len(leaves))
    for leaf in [each for each in leaves if each.name == "T" and each.is_clock]:
        if not _never_falls(leaf.column.head()):
            findings.leave_out(leaf.path, "it is named as a time, but falls; rename it")
            leaves.remove(leaf)
    own_clocks = _pair_clocks(leaves)
    paired = set(own_clocks.values())
    signals = [each for each in leaves if not each.is_clock and each not in paired]
    clocks = _by_place([each for each in leaves if each.is_clock and each not in paired], signals)
    frequencies = _by_place([each for each in signals if _is_frequency_axis(each)], signals)

    tables: dict[tuple[Leaf | None, Place, tuple[Property, ...]], list[Channel]] = defaultdict(list)
    for leaf in signals:
        times = [own_clocks[leaf]] if leaf in own_clocks else _nearest(clocks, leaf)
        if reason := _why_left_out(leaf, not times and bool(_nearest(frequencies, leaf))):
            findings.leave_out(leaf.path, reason)
            continue
        # Beside timestamps, a time in numbers is usually the finer one.
        clock = min(times, key=lambda each: each.column.dtype.kind == "M", default=None)
        place = (clock.home if clock else leaf.home, leaf.column.samples)
        tables[clock, place, _rate_of(leaf.scope)].append(_signal(leaf, times, clock))
    for (clock, _, properties), channels in tables.items():
        findings.add(channels, _clock(clock) if clock else None, properties)

    lengths = {leaf.column.samples for leaf in signals}
    for leaf in leaves:
        if leaf.is_clock and leaf.column.samples not in lengths:
            reason = f"it has {leaf.column.samples} times, and no channel has as many samples"
            findings.leave_out(leaf.path, reason)
    # Short vectors, such as of gains, do not take a matrix's columns out of their order.
    longest = [each for each in signals if each.column.samples == max(lengths)]
    by_position = all(each.numbered for each in longest) and len({e.home for e in longest}) == 1
    if not by_position:
        return findings.contents()
    texts = (text for facts in longest[0].scope.levels for each in facts.values() for text in each)
    return replace(findings.contents(), named=False, remarks="\n".join(texts))


def _pair_clocks(leaves: list[Leaf]) -> dict[Leaf, Leaf]:
    """Return the clock of each column that has its own, as `acc1` has in `time_acc1`."""
    by_name = {(each.home, each.column.samples, key_of(each.name)): each for each in leaves}
    pairs = {}
    for leaf in leaves:
        rest = key_of(_TIME_WORD.sub("", leaf.name, count=1))
        for name in (rest, f"{rest}data", f"{rest}values") if rest else ():
            signal = by_name.get((leaf.home, leaf.column.samples, name))
            if signal and rest != key_of(leaf.name) and _never_falls(leaf.column.head()):
                pairs[signal] = leaf
    return pairs


def _never_falls(values: NDArray[Any]) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _by_place(axes: list[Leaf], signals: list[Leaf]) -> dict[Place, list[Leaf]]:
    """An axis serves its group and those within. In a group without signals, it serves the next."""
    homes = {each.home[:depth] for each in signals for depth in range(len(each.home) + 1)}
    places = defaultdict(list)
    for axis in axes:
        home = axis.home
        while home and home not in homes:
            home = home[:-1]
        places[home, axis.column.samples].append(axis)
    return places


def _nearest(places: dict[Place, list[Leaf]], leaf: Leaf) -> list[Leaf]:
    homes = (leaf.home[:depth] for depth in range(len(leaf.home), -1, -1))
    return next((axes for home in homes if (axes := places.get((home, leaf.column.samples)))), [])


def _is_frequency_axis(leaf: Leaf) -> bool:
    return is_frequency(leaf.name, leaf.unit) and rises(leaf.column.head())


def _why_left_out(leaf: Leaf, over_frequency: bool) -> str | None:
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join((*leaf.path, leaf.name))))
    by_name = _SPECTRUM_WORD.search(words) and "time" not in words
    if over_frequency or by_name or re.search(r"/\W*(?:sqrt\W*)?hz", fold(leaf.unit or "")):
        return SPECTRUM
    reasons = (why_not_time(value) for _, value in leaf.scope.stated("abscissa"))
    # `x_unit` and `domain` have other uses too, so only a frequency there counts.
    return SPECTRUM if SPECTRUM in reasons else None


def _time_unit(scope: Scope) -> str | None:
    units = (value for _, value in scope.stated("abscissa") if known_unit(value) in TIME_S)
    return next(units, None)


def _rate_of(scope: Scope) -> tuple[Property, ...]:
    """Return the stated rate or interval, under labels that `properties` knows."""
    found = []
    for label, value in scope.stated("rate", "interval"):
        is_rate = role_of(label) == "rate"
        unit = split_unit(label)[1] or (None if is_rate else _time_unit(scope))
        # `ts` is also a timestamp, and `interval` the time between two recordings.
        vague = not is_rate and not is_interval_label(label) and not unit
        if vague and key_of(label) in ("ts", "interval") and not (parse_number(value) or 1) < 1:
            continue
        if unit != split_unit(label)[1] or not (is_rate_label(label) or is_interval_label(label)):
            label = ("fs" if is_rate else "dt") + (f" [{unit}]" if unit else "")
        found.append((label, value))
    return tuple(found)


def _signal(leaf: Leaf, times: list[Leaf], clock: Leaf | None) -> Channel:
    aliases = aliases_of((*leaf.path[:-1], leaf.name)) + aliases_of(leaf.path)
    if leaf.path[-1:] != (leaf.name,) and leaf.path[-2:-1] == (leaf.name,):
        aliases = aliases_of(leaf.path[:-1]) + aliases_of(leaf.path)
    aliases += tuple(value for _, value in leaf.scope.nearest(1).stated("name"))
    channel = leaf.column.as_signal(leaf.name, leaf.unit, tuple(dict.fromkeys(aliases)))
    starts = leaf.scope.stated("start")
    for stamps in times:
        if stamps is not clock and stamps.column.dtype.kind == "M":
            starts.append(("start", str(stamps.column.head()[0])))
    for label, text in starts:
        if (number := parse_number(text)) is None:
            started_at = parse_instant(text) or stated_start([(label, text)])
            channel = replace(channel, started_at=channel.started_at or started_at)
        elif unix_s := _unix_time_s(number):
            channel = replace(channel, started_at=datetime.fromtimestamp(unix_s, UTC))
        elif np.isfinite(number):
            channel = replace(channel, offset_s=number)
    return channel


def _unix_time_s(number: float) -> float | None:
    readings_s = (number, number / 1e3, number / 1e6, number / 1e9, _days_as_unix_s(number))
    return next((each for each in readings_s if _UNIX_RANGE_S[0] < each < _UNIX_RANGE_S[1]), None)


def _days_as_unix_s(days: Any) -> Any:
    return (days - _SERIAL_DAY_OF_1970) * _DAY_S


def _clock(leaf: Leaf) -> Clock:
    column = leaf.column
    unit, _, since = (leaf.unit or _time_unit(leaf.scope) or "").partition(" since ")
    origin = parse_instant(since) or parse_instant(f"{since} 00:00")
    if not unit and column.dtype == np.float64 and _are_serial_days(column.head()):

        def blocks(keys: list[Any]) -> Iterator[list[NDArray[Any]]]:
            return ([_days_as_unix_s(days)] for (days,) in leaf.column.batch.blocks(keys))

        column, unit = Column(Batch(blocks), column.key, column.samples, column.dtype), "s"
    return Clock(leaf.name, unit or None, column, origin)


def _are_serial_days(times: NDArray[Any]) -> bool:
    """In seconds or less, a step this short would be a rate above the highest."""
    earliest_s, latest_s = _UNIX_RANGE_S
    step = (times[-1] - times[0]) / len(times)
    return bool(earliest_s < _days_as_unix_s(times[0]) < latest_s and step < 1 / _DAY_S)
