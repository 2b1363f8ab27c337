"""The bowl that each axle's weight presses into the rail, and what it says of the wiring.

A rail bends most sharply under the wheel. So an accelerometer's slowest motion peaks as each axle
passes it, whatever the wheel's state, at a height that the axle's load and the speed nearly fix.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wheelwatch.dsp.compiled import compiled
from wheelwatch.records.arrays import Float32Array, FloatArray
from wheelwatch.records.axles import Axles, Motion
from wheelwatch.records.recording import Vibration

_HALF_WIDTH_M = 0.45
_MOST_AXLES = 16
_FEWEST_AXLES = 4
_STANDARD_ERRORS = 4.0
_FASTEST_M_S = 130 / 3.6
"""Beyond this, wheelsets bouncing on the rail's own unevenness can move a sensor's bowl."""
_APART_M = 0.4
_BETTER_FIT = 2.0
_AS_SHARP = 0.7
_SHARPEST_PER_M = 6e-3
"""Twice what a locomotive does to a light rail on soft ballast."""
_USUAL_PER_M = 1.4e-3
_SHALLOWER = 5.0
_SHALLOWEST_PER_M = 0.5e-3
"""Under what an empty wagon does to a heavy rail on stiff ballast."""


@dataclass(frozen=True)
class Bowls:
    """The rail's curvature at each sensor, in 1/m, with the axles at some place. No sign."""

    at_sensors: FloatArray
    """Shape (sensors, sensors): the axles are at the position that is stated for the second."""
    mirrored: FloatArray
    """Shape (sensors,): they are at the sensor if the train really ran the other way."""
    error: FloatArray
    """Shape (sensors,): the standard error of both."""
    speed_m_s: float

    @property
    def own(self) -> FloatArray:
        return self.at_sensors.diagonal()


def measure_bowls(
    vibration: Vibration, axles: Axles, motion: Motion, mirror_m: float
) -> Bowls | None:
    """`mirror_m` is the middle of the wheel sensors. None with too few axles in the recording."""
    positions_m = np.array([float(sensor.position_m) for sensor in vibration.sensors])
    places_m, place_of = np.unique([positions_m, 2 * mirror_m - positions_m], return_inverse=True)
    chosen = slice(None, None, -(-axles.crossing_times_s.size // _MOST_AXLES))
    speeds_m_s, rate_hz = motion.speeds_m_s[chosen, None], vibration.sample_rate_hz
    travel_m = motion.direction * (places_m - axles.position_m)
    centres = (axles.crossing_times_s[chosen, None] + travel_m / speeds_m_s) * rate_hz
    halves = np.maximum(_HALF_WIDTH_M / speeds_m_s * rate_hz, 2)
    last = vibration.acceleration_m_s2.shape[1] - 2
    whole = ((centres > halves + 1) & (centres + halves < last)).all(axis=1)
    count = np.count_nonzero(whole)
    if count < _FEWEST_AXLES:
        return None
    means_m_s2 = _smooth_means(vibration.acceleration_m_s2, centres[whole], halves[whole, 0])
    # Quartiles over the axles, because a flat's impact swamps the bowl of its own.
    ordered = np.sort(means_m_s2 / speeds_m_s[whole, :, None] ** 2, axis=0)
    curvatures = np.abs(ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    spreads = (ordered[-1 - count // 4] - ordered[count // 4]).mean(axis=1)
    stated, mirrored = place_of.reshape(2, -1)
    rows = np.arange(positions_m.size)
    error, speed_m_s = spreads / np.sqrt(count), float(speeds_m_s.max())
    return Bowls(curvatures[:, stated], curvatures[rows, mirrored], error, speed_m_s)


@compiled
def _smooth_means(signals: Float32Array, centres: FloatArray, halves: FloatArray) -> FloatArray:
    """Return means under a bell around each of `centres`. Shape (axles, sensors, places)."""
    means = np.empty((len(centres), len(signals), centres.shape[1]))
    for axle in range(len(centres)):
        half = int(halves[axle])
        bell = np.empty(2 * half + 1, np.float32)
        for at in range(bell.size):
            bell[at] = (1 - ((at - half) / (half + 1)) ** 2) ** 2
        bell /= bell.sum()
        for sensor in range(len(signals)):
            for place in range(centres.shape[1]):
                samples = signals[sensor, int(centres[axle, place]) - half :]
                total = np.float32(0)
                for at in range(bell.size):
                    total += bell[at] * samples[at]
                means[axle, sensor, place] = total
    return means


def runs_the_other_way(vibration: Vibration, bowls: Bowls, mirror_m: float) -> bool:
    """Say whether nearly all sensors feel the axles in the reverse of the wheel sensors' order."""
    telling = np.array([2 * abs(s.position_m - mirror_m) > _APART_M for s in vibration.sensors])
    there, here, error = bowls.mirrored[telling], bowls.own[telling], bowls.error[telling]
    # Two accelerometers that changed places would explain fewer than three.
    return bool(
        (there > here).sum() >= max(3, 0.7 * there.size)
        and there.sum() > _BETTER_FIT * here.sum()
        and there.sum() > _STANDARD_ERRORS * np.sqrt((error**2).sum())
    )


def swapped_along(vibration: Vibration, bowls: Bowls) -> list[tuple[int, int]]:
    """Return the pairs of sensors of which each feels the axles at the other's position."""
    if bowls.speed_m_s > _FASTEST_M_S:
        return []
    sensors = vibration.sensors
    least = np.maximum(_BETTER_FIT * bowls.own, _STANDARD_ERRORS * bowls.error)
    elsewhere = bowls.at_sensors > least[:, None]
    if not elsewhere.any():
        return []
    elsewhere &= bowls.at_sensors > _AS_SHARP * np.median(bowls.own)
    elsewhere &= bowls.at_sensors >= 0.9 * bowls.at_sensors.max(axis=1, keepdims=True)
    pairs = [
        (one, other)
        for one, other in combinations(np.flatnonzero(elsewhere.any(axis=1)).tolist(), 2)
        if elsewhere[one, other]
        and elsewhere[other, one]
        and abs(sensors[one].position_m - sensors[other].position_m) > _APART_M
    ]
    # Where sensors that are in place also feel the axles elsewhere, the bowls prove nothing.
    blurred = bowls.own < _AS_SHARP * bowls.at_sensors.max(axis=1)
    return [] if np.delete(blurred, [row for pair in pairs for row in pair]).any() else pairs


def impossible_scales(vibration: Vibration, bowls: Bowls) -> dict[int, float]:
    """Return about how many times too much each sensor reads, where a whole rail's are wrong."""
    if bowls.own.max() < min(_SHARPEST_PER_M, _SHALLOWER * bowls.own.min()):
        return {}
    on_rail = np.array([sensor.mount == "rail" for sensor in vibration.sensors])
    rails = np.array([sensor.rail for sensor in vibration.sensors])
    least = bowls.own - 2 * bowls.error
    most = bowls.at_sensors.max(axis=1) + _STANDARD_ERRORS * bowls.error
    groups = [np.flatnonzero(on_rail & (rails == rail)) for rail in sorted(set(rails[on_rail]))]
    sharp = [rows for rows in groups if 2 * (least[rows] > _SHARPEST_PER_M).sum() > rows.size]
    if sharp:
        return {int(row): bowls.own[rows].mean() / _USUAL_PER_M for rows in sharp for row in rows}
    # A sensor's high-pass filter also flattens the bowl, so only the other rail can prove it low.
    return {
        int(row): bowls.own[rows].mean() / bowls.own[others].mean()
        for rows, others in zip(groups, groups[::-1], strict=True)
        if _SHALLOWER * most[rows].mean() < bowls.own[others].mean() and least[others].mean() > 0
        for row in rows
    }


def faint_scales(vibration: Vibration, bowls: Bowls) -> dict[int, float]:
    """Return about what share of the truth the rails' sensors read, if all read far too low."""
    rows = [row for row, sensor in enumerate(vibration.sensors) if sensor.mount == "rail"]
    if not rows:
        return {}
    own, deepest = bowls.own[rows].mean(), bowls.at_sensors[rows].max(axis=1).mean()
    # A high-pass filter also flattens the bowl, but moves its peak away from the axle.
    is_in_place = own > _AS_SHARP * deepest and own > 2 * bowls.error[rows].mean()
    is_shallow = deepest + 2 * bowls.error[rows].mean() < _SHALLOWEST_PER_M
    return dict.fromkeys(rows, own / _USUAL_PER_M) if is_in_place and is_shallow else {}
