"""Reads named channels of a vehicle's recording, which has no site file."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from wheelwatch.files.contents import Channel, Contents, with_notes
from wheelwatch.files.formats import open_contents
from wheelwatch.files.labels import (
    ACCELERATION_M_S2,
    ANGULAR_RATE_RAD_S,
    SPEED_M_S,
    known_unit,
    quote,
    quote_all,
    split_unit,
)
from wheelwatch.files.matching import (
    check_together,
    find_channels,
    shown_names,
    start_of,
    stated_rate_of,
)
from wheelwatch.files.properties import same_rate
from wheelwatch.records.arrays import Samples
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_DURATION_S, MAX_SAMPLE_RATE_HZ, check_recording_size
from wheelwatch.records.recording import Recording

Quantity = Literal["acceleration", "angular_rate", "speed"]

MIN_SAMPLE_RATE_HZ = 10
_FACTORS: dict[Quantity, dict[str, float]] = {
    "acceleration": ACCELERATION_M_S2,
    "angular_rate": ANGULAR_RATE_RAD_S,
    "speed": SPEED_M_S,
}


def read_signals(
    path: Path,
    wanted: Mapping[str, Quantity],
    sample_rate_hz: float | None = None,
    unit: str | None = None,
    optional: Collection[str] = (),
) -> Recording:
    """Return the wanted channels under the wanted names, in SI units. Missing samples are NaN.

    `sample_rate_hz`, and `unit` for accelerations, stand in for what the file does not state.
    Other values without a unit are taken to be in SI units. Raises `InputError`.
    """
    with open_contents(path) as contents:
        return signals_in(contents, wanted, sample_rate_hz, unit, optional)


def signals_in(
    contents: Contents,
    wanted: Mapping[str, Quantity],
    sample_rate_hz: float | None = None,
    unit: str | None = None,
    optional: Collection[str] = (),
) -> Recording:
    """Do as `read_signals` does, with a file that is open."""
    if unit is not None and known_unit(unit) not in ACCELERATION_M_S2:
        raise InputError(f"the unit is {quote(unit)}; use one of {', '.join(ACCELERATION_M_S2)}")
    found = find_channels(contents, list(wanted))
    if absent := [name for name in wanted if name not in found and name not in optional]:
        names = quote_all(shown_names(contents.channels))
        problem = f"has no channel {quote_all(absent)}, only {names}; name one of these"
        raise with_notes(problem, contents)
    rate_hz = _shared_rate_hz(list(found.values()), sample_rate_hz)
    for channel in found.values():
        channel.reserve()
    channels = {
        name: _in_si(channel, wanted[name], unit if wanted[name] == "acceleration" else None)
        for name, channel in found.items()
    }
    return Recording(rate_hz, channels, start_of(found.values(), contents))


def _shared_rate_hz(channels: list[Channel], given_hz: float | None) -> float:
    first = channels[0]
    check_together(channels)
    rate_hz = stated_rate_of(channels) or given_hz
    if rate_hz is None:
        raise InputError("states no sample rate; add a time column, or give --sample-rate-hz")
    if given_hz is not None and not same_rate(rate_hz, given_hz):
        raise InputError(f"is sampled at {rate_hz:g} Hz, not at the {given_hz:g} Hz given")
    if not MIN_SAMPLE_RATE_HZ <= rate_hz <= MAX_SAMPLE_RATE_HZ:
        raise InputError(
            f"sampled at {rate_hz:g} Hz, outside {MIN_SAMPLE_RATE_HZ} to {MAX_SAMPLE_RATE_HZ} Hz; "
            "check the stated rate and the unit of the time column"
        )
    if not 0 < first.samples <= MAX_DURATION_S * rate_hz:
        raise InputError(
            f"lasts {first.samples / rate_hz / 60:.1f} minutes; "
            f"give a recording of up to {MAX_DURATION_S // 60} minutes"
        )
    check_recording_size(sum(each.size_bytes for each in channels))
    return rate_hz


def _in_si(channel: Channel, quantity: Quantity, given: str | None) -> Samples:
    factors = _FACTORS[quantity]
    suffix = known_unit(split_unit(channel.name)[1] or "")
    stated = known_unit(channel.unit) or channel.unit if channel.unit else None
    if stated in (None, "-"):
        stated = suffix if suffix in factors else None
    given = known_unit(given) if given else None
    if stated and stated not in factors:
        raise InputError(
            f"channel {quote(channel.name)} is in {quote(stated)}, which is no unit of "
            f"{quantity.replace('_', ' ')}; export it in {' or '.join(factors)}"
        )
    if stated and given and stated != given:
        raise InputError(f"channel {quote(channel.name)} is in {stated}, not in the {given} given")
    factor = factors.get(stated or given or "", 1.0)
    with np.errstate(over="ignore"):
        return np.asarray(np.multiply(channel.read(), factor, dtype=np.float32))
