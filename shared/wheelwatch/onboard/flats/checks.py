"""Why a record cannot be judged. Each function returns the reason, or None."""

import numpy as np
from scipy.signal import find_peaks, welch

from wheelwatch.onboard.flats.stretches import RATE_HZ, Stretch
from wheelwatch.records.arrays import BoolArray, FloatArray, Samples
from wheelwatch.records.axle_box import AxleBoxRecord, TrainedRange

FEWEST_TURNS = 7
FEWEST_SAMPLES_A_TURN = 40
MOST_MISSING_SHARE = 0.2
MOST_CLIPPED_SHARE = 0.02
SHORTEST_S = 0.2
HIGHEST_M_S2 = 2e4
"""2,000 g, which is past any axle box."""

_SPEED_SLACK = 1.05
_QUIET_M_S2 = 0.3
_STRONG_M_S2 = 20.0
# From this speed a wheel all but flies over a flat, whose impact then hides in loud rolling noise.
_FLYING_M_S, _LOUD_M_S2 = 160 / 3.6, 10.0


def unfit_record(record: AxleBoxRecord, trained: TrainedRange) -> str | None:
    if record.acceleration_m_s2.size < SHORTEST_S * record.sample_rate_hz:
        return f"the record is under {SHORTEST_S:g} s long; record at least {FEWEST_TURNS} turns"
    lowest_m_s2, highest_m_s2 = _extremes(record.acceleration_m_s2)
    if lowest_m_s2 > highest_m_s2:
        return "the channel has no values; check the sensor"
    if (peak_m_s2 := max(highest_m_s2, -lowest_m_s2)) > HIGHEST_M_S2:
        return f"the channel reaches {peak_m_s2:.3g} m/s2, which no axle box does; check its unit"
    if record.speed_m_s is not None:
        lowest_m_s, highest_m_s = _extremes(np.atleast_1d(record.speed_m_s))
        fastest_m_s = max(highest_m_s, -lowest_m_s)
        if fastest_m_s > 2 * trained.speed_m_s[1]:
            return outside_speeds(trained, fastest_m_s)
    return outside_range(trained, record.wheel_diameter_m, record.sample_rate_hz)


def outside_range(trained: TrainedRange, diameter_m: float, sample_rate_hz: float) -> str | None:
    smallest_m, largest_m = trained.wheel_diameter_m
    if not smallest_m <= diameter_m <= largest_m:
        return (
            f"the wheel is {diameter_m:g} m across, but the model was trained on "
            f"{smallest_m:.3g} to {largest_m:.3g} m"
        )
    if sample_rate_hz < 0.99 * trained.lowest_sample_rate_hz:
        return (
            f"sampled at {sample_rate_hz:g} Hz, but the model needs at least "
            f"{trained.lowest_sample_rate_hz:g} Hz"
        )
    return None


def outside_speeds(trained: TrainedRange, speed_m_s: float) -> str | None:
    if _in_range(trained, np.array(speed_m_s)):
        return None
    slowest_kmh, fastest_kmh = 3.6 * np.array(trained.speed_m_s)
    return (
        f"the speed is {3.6 * speed_m_s:.3g} km/h, but the model was trained on "
        f"{slowest_kmh:.3g} to {fastest_kmh:.3g} km/h"
    )


def unfit_stretch(stretch: Stretch) -> str | None:
    if stretch.missing_share > MOST_MISSING_SHARE:
        return f"{stretch.missing_share:.0%} of the samples are missing; check the logger"
    if stretch.motion_m_s2.std() < 1e-3:
        return "the channel does not move; check the sensor and the unit"
    return None


def cannot_be_cleared(
    stretch: Stretch, turns_hz: FloatArray | None, trained: TrainedRange
) -> str | None:
    """Why finding nothing would not show that the wheel is sound."""
    if _is_sensor_noise(stretch):
        return "the channel holds only faint, even noise, as at a standstill; check the sensor"
    if turns_hz is None:
        # With no impact at all, two turns at the lowest speed are enough.
        turns = FEWEST_TURNS if _strong_impacts(stretch) else 2
        needed_s = turns * stretch.circumference_m / trained.speed_m_s[0]
        if stretch.duration_s < needed_s:
            return f"the signal does not show the speed; give it, or record over {needed_s:.0f} s"
        return None
    speeds_m_s = turns_hz * stretch.circumference_m
    usable = _in_range(trained, speeds_m_s)
    turns = turns_hz.sum(where=usable) / RATE_HZ
    if turns < FEWEST_TURNS:
        short = f"the wheel turns {turns:.1f} times; record at least {FEWEST_TURNS} turns"
        return outside_speeds(trained, float(np.median(speeds_m_s))) or short
    needed_hz = FEWEST_SAMPLES_A_TURN * np.quantile(turns_hz[usable], 0.25)
    if stretch.recorded_rate_hz < needed_hz:
        return (
            f"sampled at {stretch.recorded_rate_hz:g} Hz, but this speed needs {needed_hz:.0f} Hz"
        )
    is_fast = np.quantile(speeds_m_s[usable], 0.25) > _FLYING_M_S
    if is_fast and np.median(np.abs(stretch.band_m_s2)) > _LOUD_M_S2:
        return "the rolling noise could hide a flat at this speed; record below 160 km/h"
    return None


def unexplained_impacts(
    stretch: Stretch, turns_hz: FloatArray | None, trained: TrainedRange
) -> str | None:
    """Joints come at most every fourth turn, so more impacts may be a flat that was lost."""
    slow_hz = 2 * trained.speed_m_s[0] / stretch.circumference_m
    turns = stretch.duration_s * (slow_hz if turns_hz is None else float(turns_hz.mean()))
    if _strong_impacts(stretch) < max(0.7 * turns, FEWEST_TURNS):
        return None
    return "strong impacts come as often as a flat's, but keep no step with the wheel"


def clipped_share(values: Samples) -> float:
    """Return the share of samples at a sensor's limit, where they pile up as at no true peak."""
    lowest, highest = _extremes(values)
    if not lowest < highest:
        return 0.0
    margin, clipped = 0.02 * (highest - lowest), 0
    for limit, inner in (
        (lowest, _extremes(values, values != lowest)[0]),
        (highest, _extremes(values, values != highest)[1]),
    ):
        ties = np.count_nonzero(values == limit)
        near = np.count_nonzero(
            (values >= inner - margin) & (values <= inner + margin) & (values != limit)
        )
        clipped += int(ties) if ties >= 4 and ties > near else 0
    return clipped / int(np.count_nonzero(np.isfinite(values)))


def _extremes(values: Samples, among: BoolArray | bool = True) -> tuple[float, float]:
    """Return the lowest and highest finite value, without a copy of what may be a long record."""
    kept = np.isfinite(values) & among
    return float(values.min(where=kept, initial=np.inf)), float(
        values.max(where=kept, initial=-np.inf)
    )


def _in_range(trained: TrainedRange, speeds_m_s: FloatArray) -> BoolArray:
    slowest_m_s, fastest_m_s = trained.speed_m_s
    return (speeds_m_s >= slowest_m_s / _SPEED_SLACK) & (speeds_m_s <= fastest_m_s * _SPEED_SLACK)


def _is_sensor_noise(stretch: Stretch) -> bool:
    if stretch.motion_m_s2.std() > _QUIET_M_S2:
        return False
    frequencies_hz, power = welch(
        stretch.motion_m_s2, RATE_HZ, "hann", stretch.motion_m_s2.size // 2
    )
    edges = np.searchsorted(frequencies_hz, [0.3, 5, 20, 60, 200])
    levels = np.add.reduceat(power, edges)[:-1] / np.maximum(np.diff(edges), 1)
    return bool(levels.max() < 2 * levels[-1])


def _strong_impacts(stretch: Stretch) -> int:
    least_m_s2 = max(_STRONG_M_S2, 12 * float(np.median(np.abs(stretch.band_m_s2))))
    return len(find_peaks(np.abs(stretch.band_m_s2), least_m_s2, distance=RATE_HZ // 20)[0])
