"""Finds a site's sensors among a file's channels, and reconciles their units."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.labels import (
    ACCELERATION_M_S2,
    ELECTRICAL,
    UNSCALED,
    known_unit,
    quote,
    quote_all,
    split_brackets,
    split_unit,
)
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_SAMPLE_RATE_HZ
from wheelwatch.records.site import Accelerometer, Site
from wheelwatch.records.spelling import fold

_NUMBERED = re.compile(r"(?:ch|chan|channel)?[ _-]?0*([1-9]\d{0,3})")


def match_channels(contents: Contents, site: Site) -> dict[str, Channel]:
    """Return the file's channel for each of the site's that it has, in the site's order."""
    wanted = [sensor.channel for sensor in site.accelerometers]
    wanted += [sensor.channel for sensor in site.wheel_sensors]
    found = find_channels(contents, wanted)
    # Only a full name, such as `data/ch2`, says more than a position does.
    if not contents.named and all(_NUMBERED.fullmatch(fold(name)) for name in found):
        found = _by_position(contents, wanted)
    if not any(sensor.channel in found for sensor in site.accelerometers):
        raise InputError(
            f"has none of the site's accelerometers "
            f"({quote_all(sensor.channel for sensor in site.accelerometers)}), only "
            f"{quote_all(shown_names(contents.channels))}; "
            "put these names in the site file"
        )
    return found


def shown_names(channels: Sequence[Channel]) -> list[str]:
    """Return the name by which a site would call each channel: the full one only if need be."""
    uses = Counter(fold(channel.name) for channel in channels)
    return [each.name if uses[fold(each.name)] == 1 else each.full_name for each in channels]


def find_channels(contents: Contents, wanted: list[str]) -> dict[str, Channel]:
    """Return the channel for each wanted name that the file has."""
    channels, by_name = contents.channels, defaultdict(list)
    for channel in channels:
        by_name[fold(channel.name)].append(channel)
    own_names = set(by_name)
    for channel in channels:
        for alias in set(map(fold, channel.aliases)) - own_names:
            by_name[alias].append(channel)
    # `acc1_g` is acc1 in g, unless the site has an acc1_g or the file an acc1.
    file_names, site_names = set(by_name), set(map(fold, wanted))
    for channel in channels:
        if fold(channel.name) not in site_names:
            name, unit = split_unit(channel.name)
            if fold(name) not in file_names:
                by_name[fold(name)].append(replace(channel, unit=channel.unit or unit))

    found = {}
    for name in wanted:
        matches = by_name.get(fold(name), [])
        if not matches:
            # The site may give the whole heading, unit and all.
            bare, unit = split_brackets(name)
            namesakes = by_name.get(fold(bare), [])
            matches = [each for each in namesakes if fold(each.unit or "") == fold(unit or "")]
        if len(matches) > 1:
            matches = [each for each in matches if fold(each.full_name) == fold(name)] or matches
        if len(matches) > 1:
            full_names = dict.fromkeys(each.full_name for each in matches)
            remedy = "rename all but one"
            if len(full_names) > 1 and matches[0].aliases:
                remedy = f"call the one you mean by its full name: {quote_all(full_names)}"
            raise InputError(f"has {len(matches)} channels named {quote(name)}; {remedy}")
        if matches:
            found[name] = matches[0]
        elif note := contents.left_out.get(fold(name)):
            raise InputError(note)
    return found


def _by_position(contents: Contents, wanted: list[str]) -> dict[str, Channel]:
    # Beside a matrix there may be short vectors, such as of gains.
    longest = max(channel.samples for channel in contents.channels)
    channels = tuple(channel for channel in contents.channels if channel.samples == longest)
    numbers = {name: int(m[1]) for name in wanted if (m := _NUMBERED.fullmatch(fold(name)))}
    if len(set(numbers.values())) == len(wanted):
        return {name: channels[n - 1] for name, n in numbers.items() if n <= len(channels)}
    if len(channels) != len(wanted):
        raise InputError(
            f"has {len(channels)} channels without names, but the site has {len(wanted)} sensors; "
            "in the site file, call each channel by its number: ch1, ch2 and so on"
        )
    _check_order(fold(contents.remarks), wanted)
    return dict(zip(wanted, channels, strict=True))


def _check_order(remarks: str, wanted: list[str]) -> None:
    """Refuse to go by the site's order where the file lists its sensors in another."""
    places = {
        name: match.start()
        for name in wanted
        if (match := re.search(rf"(?<![^\W_]){re.escape(fold(name))}(?![^\W_])", remarks))
    }
    listed = sorted(places, key=places.__getitem__)
    if 2 * len(listed) >= len(wanted) and listed != list(places):
        raise InputError(
            f"mentions {quote_all(listed)} in another order than the site file, but its columns "
            "have no names; name them in a header row, or in a list called channel_names"
        )


def check_together(channels: Sequence[Channel]) -> None:
    """Raise `InputError` unless the channels are sound, and were sampled at the same instants."""
    if fault := next((each.fault for each in channels if each.fault), None):
        raise InputError(fault)
    first, *others = channels
    for other in others:
        if difference := _difference(first, other):
            raise InputError(
                f"channel {quote(first.full_name)} {difference[0]} and {quote(other.full_name)} "
                f"{difference[1]}; export all channels over the same time, at the same rate"
            )


def _difference(first: Channel, other: Channel) -> tuple[str, str] | None:
    rate_hz, other_hz = first.sample_rate_hz, other.sample_rate_hz
    # Two clocks are one if they drift less than a sample apart.
    if rate_hz and other_hz and abs(other_hz / rate_hz - 1) * max(first.samples, 1000) >= 1:
        return f"is sampled at {rate_hz:.8g} Hz", f"at {other_hz:.8g} Hz"
    if first.samples != other.samples:
        return f"has {first.samples} samples", f"has {other.samples}"
    later_s = 0.0
    if first.offset_s is not None and other.offset_s is not None:
        later_s = other.offset_s - first.offset_s
    if first.started_at and other.started_at and first.started_at != other.started_at:
        later_s = (other.started_at - first.started_at).total_seconds()
    # A converter that serves several channels in turn takes them within one period.
    if abs(later_s) * (rate_hz or other_hz or MAX_SAMPLE_RATE_HZ) >= 1:
        order = ("first", "later") if later_s > 0 else ("last", "earlier")
        return f"starts {order[0]}", f"{abs(later_s):.6g} s {order[1]}"
    return None


def stated_rate_of(channels: Iterable[Channel]) -> float | None:
    """Return the rate of channels that have passed `check_together`."""
    return next((each.sample_rate_hz for each in channels if each.sample_rate_hz), None)


def start_of(channels: Iterable[Channel], contents: Contents) -> datetime | None:
    """Other groups of the file may have started at other times."""
    starts = (each.started_at for each in channels if each.started_at)
    has_own_starts = any(each.started_at for each in contents.channels)
    return next(starts, None) if has_own_starts else contents.started_at


def read_in_site_unit(channel: Channel, sensor: Accelerometer) -> NDArray[Any]:
    """Return a channel's values such that `sensor.scale` times a value is in `sensor.unit`."""
    unit = known_unit(channel.unit) if channel.unit else "-"
    scaled = abs(sensor.scale) != 1
    stated = f"channel {quote(channel.name)} is in {quote(channel.unit or '')}"
    if unit == "counts" and not scaled:
        # `raw` may also mean unfiltered.
        if not _are_whole(values := channel.read()):
            return values
        raise InputError(f"{stated}; set its scale in the site file, in {sensor.unit} per count")
    if unit in UNSCALED or (unit in ELECTRICAL and scaled):
        return channel.read()
    if unit in ELECTRICAL:
        raise InputError(
            f"{stated}; set its scale in the site file, in {sensor.unit} per {channel.unit}"
        )
    if unit not in ACCELERATION_M_S2:
        raise InputError(f"{stated}, which is not an acceleration; export it in m/s2, g or counts")

    factor = ACCELERATION_M_S2[unit] / ACCELERATION_M_S2[sensor.unit]
    values = channel.read()
    # The scale may be this very conversion, rounded as 9.81 is.
    if factor == abs(sensor.scale) or (
        scaled and math.isclose(factor, abs(sensor.scale), rel_tol=1e-3)
    ):
        return values
    if not scaled:
        with np.errstate(over="ignore"):
            return np.asarray(np.multiply(values, factor, dtype=np.result_type(values, np.float32)))
    # Loggers also head raw counts with the unit that they have once scaled.
    if unit == sensor.unit and _are_whole(values):
        return values
    raise InputError(
        f"{stated}, but the site file reads it as counts of {sensor.scale:g} {sensor.unit}; "
        "remove the scale if the values are accelerations, or else the unit from the file"
    )


def _are_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind != "f" or np.array_equal(values, np.rint(values), equal_nan=True)
