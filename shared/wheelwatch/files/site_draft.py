"""Drafts a site file from a recording. What a recording cannot show is left open."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tomli_w

from wheelwatch.files.access import writing
from wheelwatch.files.description import Outline
from wheelwatch.files.labels import (
    ACCELERATION_M_S2,
    ELECTRICAL,
    UNSCALED,
    known_unit,
    quote,
    split_unit,
)
from wheelwatch.files.recordings import recording_name
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_CHANNELS, MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ

OPEN = '"?"'
"""No key that gets this value takes it, so a draft is refused until it is complete."""

# Between pulses a wheel sensor rests at one end of its range. Vibration swings about the middle.
_PEAK_RATIO, _AREA_RATIO = 4, 2
_WHEEL_NAME = re.compile(r"wheel|axle[ _-]?(?:count|detect|sensor)|treadle", re.IGNORECASE)

Shape = tuple[int, float | None]


def write_draft(outlines: Sequence[Outline], recording: Path, path: Path) -> None:
    """Write a new file. Raises `InputError` if `path` exists."""
    text = _draft(outlines, recording)
    with writing(path):
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError as error:
            raise InputError(f"{path}: exists already; name a new file") from error


def _draft(outlines: Sequence[Outline], recording: Path) -> str:
    # The most samples in all, so that neither one long channel nor many short ones decide.
    shapes: Counter[Shape] = Counter()
    for each in outlines:
        shapes[each.samples, each.sample_rate_hz] += 0 if _why_no_sensor(each) else each.samples
    shape = shapes.most_common(1)[0][0]

    accelerometers: list[str] = []
    wheel_sensors: list[str] = []
    left_out = []
    for each in outlines:
        reason = _why_no_sensor(each)
        if (each.samples, each.sample_rate_hz) != shape:
            reason = reason or "its length or rate differs from the others'"
        if len(accelerometers) + len(wheel_sensors) >= MAX_CHANNELS:
            reason = reason or f"a site has at most {MAX_CHANNELS} sensors"
        if reason:
            left_out.append(f"# Left out: {quote(each.name)}, as {reason}.\n")
        elif _is_wheel_sensor(each):
            wheel_sensors.append(_wheel_sensor(each))
        else:
            accelerometers.append(_accelerometer(each))
    if not accelerometers:
        left_out.insert(0, "# No channel looks like an accelerometer, and a site needs one.\n")
    head = (
        f"# Drafted from {quote(recording_name(recording))}. Replace every {OPEN}.\n"
        "# Each channel's kind is guessed from its unit and its shape, so check those too.\n"
        f'id = {OPEN}  # the site\'s name, such as "north-yard"\n{_rate(shape[1])}'
    )
    return "\n".join(filter(None, [head, *accelerometers, *wheel_sensors, "".join(left_out)]))


def _rate(rate_hz: float | None) -> str:
    if rate_hz is None:
        return f"sample_rate_hz = {OPEN}  # the recording states none\n"
    line = f"sample_rate_hz = {rate_hz:.10g}"
    if MIN_SAMPLE_RATE_HZ <= rate_hz <= MAX_SAMPLE_RATE_HZ:
        return f"{line}\n"
    return f"{line}  # a site needs {MIN_SAMPLE_RATE_HZ} to {MAX_SAMPLE_RATE_HZ}\n"


def _unit(outline: Outline) -> str | None:
    if outline.unit:
        return known_unit(outline.unit) or outline.unit
    # As in `acc1_g`. Any other ending, as in `rail_n`, may well be part of the name.
    suffix = known_unit(split_unit(outline.name)[1] or "")
    return suffix if suffix in ACCELERATION_M_S2 else None


def _why_no_sensor(outline: Outline) -> str | None:
    unit = _unit(outline)
    if outline.fault:
        return "it cannot be analysed"
    if np.isnan(outline.median):
        return "it has no values"
    if unit and unit not in {*ACCELERATION_M_S2, *ELECTRICAL, *UNSCALED}:
        return f"it is in {quote(outline.unit or '')}"
    if _span(outline) == 0 and unit not in ACCELERATION_M_S2 and not _is_wheel_sensor(outline):
        return "it never changes"
    return None


def _span(outline: Outline) -> float:
    return float(np.nanmax(outline.highest)) - float(np.nanmin(outline.lowest))


def _pulse_direction(outline: Outline) -> int:
    """Return 1 for pulses upwards from a resting level, -1 for downwards, and 0 for vibration."""
    rises = np.fmax(outline.highest - outline.median, 0)
    dips = np.fmax(outline.median - outline.lowest, 0)
    for direction, far, near in ((1, rises, dips), (-1, dips, rises)):
        # One impact can make the peaks lopsided, but not the whole outline.
        if far.max() > _PEAK_RATIO * near.max() and far.sum() > _AREA_RATIO * near.sum():
            return direction
    return 0


def _is_wheel_sensor(outline: Outline) -> bool:
    if _unit(outline) in ACCELERATION_M_S2:
        # One unit may be stated for the whole file, but no vibration has just two levels.
        is_switched = len(np.unique([outline.lowest, outline.highest])) == 2
        is_named = _WHEEL_NAME.search(outline.name) is not None
        return (is_switched or is_named) and _pulse_direction(outline) != 0
    if not _span(outline):
        return _WHEEL_NAME.search(outline.name) is not None
    return _pulse_direction(outline) != 0


def _channel(outline: Outline) -> str:
    name = outline.name
    if not outline.unit and _unit(outline):
        name = split_unit(name)[0]  # Only then is the ending read as the unit.
    position = f"position_m = {OPEN}  # along the track, in metres and without quotes\n"
    return tomli_w.dumps({"channel": name}) + position


def _wheel_sensor(outline: Outline) -> str:
    warning = ""
    if _pulse_direction(outline) < 0:
        warning = "# It is mostly high, but must be high only while a wheel is over it.\n"
    return f"[[wheel_sensors]]\n{warning}{_channel(outline)}"


def _accelerometer(outline: Outline) -> str:
    unit = _unit(outline)
    if unit in ACCELERATION_M_S2:
        scaling = f'unit = "{"g" if unit in ("g", "mg") else "m/s2"}"\n'
        if outline.whole_numbers and _span(outline):
            scaling += (
                f"scale = {OPEN}  # the values are whole numbers: 1, unless they are counts\n"
            )
    else:
        hint = "that unit per count, or 1 if the values are in that unit"
        if unit in ELECTRICAL:
            hint = f"that unit per {quote(outline.unit or '')}, from the sensor's sensitivity"
        scaling = f'unit = {OPEN}  # "m/s2" or "g"\nscale = {OPEN}  # {hint}\n'
    rail = f'rail = {OPEN}  # "left" or "right", facing increasing position\n'
    mount = f'mount = {OPEN}  # "rail" or "sleeper"\n'
    return f"[[accelerometers]]\n{_channel(outline)}{rail}{mount}{scaling}"
