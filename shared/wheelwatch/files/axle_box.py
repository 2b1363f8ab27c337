"""Reads one axle box's channel, with the speed if the file has it."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.formats import open_contents
from wheelwatch.files.labels import (
    ACCELERATION_M_S2,
    LENGTH_M,
    SPEED_M_S,
    known_unit,
    quote,
    split_unit,
)
from wheelwatch.files.matching import find_channels
from wheelwatch.files.signals import Quantity, signals_in
from wheelwatch.records.arrays import Samples
from wheelwatch.records.axle_box import AxleBoxRecord
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import as_key, fold

_SPEED_NAMES = ("speed", "velocity", "vel", "v")
_DISTANCE_NAMES = ("position", "distance", "chainage")
_DISTANCE_M = LENGTH_M | {"km": 1e3}


@dataclass(frozen=True)
class AxleBoxChannel:
    """What the user says of a file. None stands for what is left to the file."""

    name: str
    wheel_diameter_m: float
    speed_m_s: float | None = None
    speed_channel: str | None = None
    sample_rate_hz: float | None = None
    unit: str | None = None


def read_axle_box(path: Path, wanted: AxleBoxChannel) -> tuple[AxleBoxRecord, list[str]]:
    """Return the record, and what was assumed to make it. Raises `InputError`."""
    _check(wanted)
    with open_contents(path) as contents:
        speed = _speed_channel(contents, wanted.speed_channel)
        notes, rate_hz = [], wanted.sample_rate_hz
        has_rate = rate_hz or any(each.sample_rate_hz for each in contents.channels)
        if not has_rate and speed and (rate_hz := _rate_from_distance_hz(contents, speed)):
            notes.append(f"The file states no rate; its position and speed give {rate_hz:g} Hz.")
        quantities: dict[str, Quantity] = {wanted.name: "acceleration"}
        if speed and wanted.speed_m_s is None:
            quantities[speed.name] = "speed"
        recording = signals_in(contents, quantities, rate_hz, wanted.unit)
        channel = find_channels(contents, [wanted.name])[wanted.name]

    values = recording.channels[wanted.name]
    if not wanted.unit and _unit(channel) in (None, "-"):
        unit = _unit_by_gravity(values)
        values *= ACCELERATION_M_S2[unit]
        notes.append(f"{quote(wanted.name)} states no unit, and is read as {unit}; see --unit.")
    record = AxleBoxRecord(
        values, recording.sample_rate_hz, wanted.wheel_diameter_m, wanted.speed_m_s
    )
    if speed and speed.name in recording.channels:
        record = replace(record, speed_m_s=recording.channels[speed.name])
    return record, notes


def _check(wanted: AxleBoxChannel) -> None:
    if not 0.1 <= wanted.wheel_diameter_m <= 3:
        raise InputError(
            f"the wheel's diameter is {wanted.wheel_diameter_m:g}; give it in metres, as 0.92"
        )
    if wanted.speed_m_s is not None and not 0 <= wanted.speed_m_s < math.inf:
        raise InputError(f"the speed is {3.6 * wanted.speed_m_s:g} km/h; give one from 0 up")
    if wanted.speed_m_s is not None and wanted.speed_channel:
        raise InputError("both a speed and a speed channel are given; leave one out")


def _unit(channel: Channel) -> str | None:
    stated = channel.unit or split_unit(channel.name)[1]
    return known_unit(stated) or fold(stated) if stated else None


def _speed_channel(contents: Contents, name: str | None) -> Channel | None:
    """A speed without a unit could be in any of three, so it is never used."""
    found = find_channels(contents, [name] if name else list(_SPEED_NAMES))
    speed = next((each for each in found.values() if _unit(each) in SPEED_M_S), None)
    if name and not speed:
        problem = "no unit of speed for" if found else "no channel"
        raise InputError(f"has {problem} {quote(name)}; name one such as 'speed [km/h]'")
    return speed


def _rate_from_distance_hz(contents: Contents, speed: Channel) -> float | None:
    for channel in contents.channels:
        name, _, suffix = as_key(channel.name).partition("_")
        unit_m = _DISTANCE_M.get(fold(channel.unit or suffix))
        if name in _DISTANCE_NAMES and unit_m and channel.samples > 100:
            # Over many rows, against rounding; by the median, against jumps.
            rows = channel.samples // 100
            steps_m = np.abs(np.diff(channel.read()[::rows].astype(float))) * unit_m / rows
            speeds_m_s = np.abs(speed.read()[::rows][1:]) * SPEED_M_S[_unit(speed) or ""]
            usable = (steps_m > 0) & (speeds_m_s > 0)
            if usable.any():
                return float(f"{np.median(speeds_m_s[usable] / steps_m[usable]):.4g}")
    return None


def _unit_by_gravity(values: Samples) -> str:
    """A vertical sensor that reads gravity shows its unit in its mean. Any other is in m/s2."""
    present = np.isfinite(values)
    mean = abs(float(values.mean(where=present, dtype=float))) if present.any() else 0.0
    in_g = {
        unit: mean * ACCELERATION_M_S2[unit] / ACCELERATION_M_S2["g"] for unit in ("g", "mm/s2")
    }
    return next((unit for unit, gravity in in_g.items() if abs(gravity - 1) < 0.02), "m/s2")
