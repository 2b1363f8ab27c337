"""Find sensors whose channels are swapped, and scales that are wrong for a whole rail."""

from dataclasses import replace

from wheelwatch.records.quality import AxleCount, CheckedRecording, FaultKind, SensorFault
from wheelwatch.records.recording import Recording, Vibration
from wheelwatch.records.site import Site, WheelSensor
from wheelwatch.wayside.axles import find_axles
from wheelwatch.wayside.checks.bowl import (
    Bowls,
    faint_scales,
    impossible_scales,
    measure_bowls,
    runs_the_other_way,
    swapped_along,
)
from wheelwatch.wayside.checks.coherence import RAIL, measure_coherence, swapped_across
from wheelwatch.wayside.counting.pulses import sensor_fault


def check_wiring(
    site: Site,
    recording: Recording,
    checked: CheckedRecording,
    count: AxleCount,
) -> tuple[CheckedRecording, AxleCount]:
    """Read swapped sensors the right way round, and leave out those that cannot be put right.

    Either way, each comes with a fault.
    """
    vibration = checked.vibration
    assert vibration is not None
    bowls = _bowls(site, vibration, count)
    if bowls and runs_the_other_way(vibration, bowls, _mirror_m(site)):
        count = _counted_in_reverse(site, recording)
        bowls = _bowls(site, vibration, count)
    pairs = swapped_along(vibration, bowls) if bowls else []
    if not pairs and (coherence := measure_coherence(vibration, checked.train_s, RAIL)) is not None:
        pairs = swapped_across(vibration, coherence)
    scales = impossible_scales(vibration, bowls) if bowls else {}
    names = [sensor.channel for sensor in vibration.sensors]
    if not pairs and not scales:
        # These stay in use: they may still show a flat, though too short, and there are no others.
        faint = faint_scales(vibration, bowls) if bowls else {}
        doubts = (_scale_fault(names[row], times) for row, times in faint.items())
        return replace(checked, faults=(*checked.faults, *doubts)), count

    partners = {row: other for pair in pairs for row, other in (pair, pair[::-1])}
    faults = {
        row: _fault(names[row], "swapped", f"seems to be swapped with {names[other]}")
        for row, other in partners.items()
    }
    faults |= {row: _scale_fault(names[row], times) for row, times in scales.items()}
    # With more than one pair it is not certain which sensor is where.
    mended = partners if len(pairs) == 1 and not scales else {}
    kept = [row for row in range(len(names)) if row in mended or row not in faults]
    sources = [mended.get(row, row) for row in kept]
    sound = Vibration(
        vibration.sample_rate_hz,
        tuple(vibration.sensors[row] for row in kept),
        vibration.acceleration_m_s2[sources],
        vibration.clip_m_s2[sources],
    )
    all_faults = (*checked.faults, *(faults[row] for row in sorted(faults)))
    return replace(checked, vibration=sound if kept else None, faults=all_faults), count


def _fault(channel: str, kind: FaultKind, what: str) -> SensorFault:
    return SensorFault(channel, kind, f"Accelerometer {channel} {what}.")


def _scale_fault(channel: str, times: float) -> SensorFault:
    what = f"reads about {float(f'{times:.1g}'):g} times what the train's weight explains"
    return _fault(channel, "mis_scaled", what)


def _bowls(site: Site, vibration: Vibration, count: AxleCount) -> Bowls | None:
    if count.axles is None or count.axles.motion is None:
        return None
    return measure_bowls(vibration, count.axles, count.axles.motion, _mirror_m(site))


def _outermost(site: Site) -> tuple[WheelSensor, WheelSensor]:
    ordered = sorted(site.wheel_sensors, key=lambda sensor: sensor.position_m)
    return ordered[0], ordered[-1]


def _mirror_m(site: Site) -> float:
    return sum(sensor.position_m for sensor in _outermost(site)) / 2


def _counted_in_reverse(site: Site, recording: Recording) -> AxleCount:
    first, last = _outermost(site)
    places_m = {first: last.position_m, last: first.position_m}
    sensors = [replace(s, position_m=places_m.get(s, s.position_m)) for s in site.wheel_sensors]
    count = find_axles(replace(site, wheel_sensors=tuple(sensors)), recording)
    what = "seems to be swapped with {}, so the direction was reversed; confirm each wheel's side"
    faults = [
        sensor_fault(one, "swapped", what.format(other.channel))
        for one, other in ((first, last), (last, first))
    ]
    return AxleCount(count.axles, (*faults, *count.faults))
