"""The spectrum of a wheelset's weaving, over the conicity that each wavelength would mean.

On that axis the peak stays in place as speed and wheel size change. The paper does not say what
its network takes.
"""

import numpy as np

from wheelwatch.records.arrays import FloatArray, Samples
from wheelwatch.records.conicity import ConicityRecord
from wheelwatch.records.errors import InputError

WINDOW_S = 20.0
HALF_GAUGE_M = 0.75
"""From the middle of a standard-gauge track to a wheel's contact point."""
BANDS = 56
EDGES = np.geomspace(0.012, 2.0, BANDS + 1)
CENTRES = np.sqrt(EDGES[:-1] * EDGES[1:])
NAMES = (*["weaving at one wavelength"] * BANDS, "level of vibration", "speed", "prominence")
# Below it a window is shorter than two of the longest waves.
SLOWEST_M_S = 5.0
# For the shortest wave. The noise floor is taken above it, and must clear the logger's filter.
_USABLE_PER_SAMPLE_RATE = 0.3
_TAPERED_SHARE = 0.15
_PEAK_LINES = 8
# Noise alone seldom gets this far, even in the few lines of a slow window.
LEAST_PROMINENCE = 4.0


def klingel_wavelength_m(conicity: FloatArray, wheel_diameter_m: float) -> FloatArray:
    """Return the wavelength at which a free wheelset with conical wheels weaves."""
    return np.asarray(2 * np.pi * np.sqrt(HALF_GAUGE_M * wheel_diameter_m / 2 / conicity))


def window_samples(record: ConicityRecord) -> int:
    """Raises `InputError` for a record that is too short, too slow or too coarse."""
    if not record.speed_m_s >= SLOWEST_M_S:
        raise InputError(
            f"the speed is {record.speed_m_s * 3.6:.0f} km/h, under {SLOWEST_M_S * 3.6:g} km/h"
        )
    needed_hz = _edges_hz(record)[-1] / _USABLE_PER_SAMPLE_RATE
    if not record.sample_rate_hz >= needed_hz:
        raise InputError(
            f"the record is sampled at {record.sample_rate_hz:g} Hz, and this speed needs "
            f"{np.ceil(needed_hz):g} Hz"
        )
    samples = round(WINDOW_S * record.sample_rate_hz)
    if record.lateral_m_s2.size < samples:
        duration_s = record.lateral_m_s2.size / record.sample_rate_hz
        raise InputError(f"the record lasts {duration_s:g} s, and needs {WINDOW_S:g} s")
    return samples


def describe(window: Samples, record: ConicityRecord) -> FloatArray:
    """Return the logarithms of each band's share of power, their sum, speed and prominence."""
    values = window[0]
    # A short taper keeps most of the few waves that a slow window holds.
    from_an_end = 0.5 - np.abs(np.linspace(-0.5, 0.5, values.size))
    taper = np.sin(np.pi / 2 * np.minimum(from_an_end / _TAPERED_SHARE, 1)) ** 2
    power = np.abs(np.fft.rfft((values - values.mean()) * taper) / values.size) ** 2
    upper_edges_hz = (np.arange(power.size) + 0.5) * record.sample_rate_hz / values.size
    edges_hz = _edges_hz(record)
    bands = np.diff(np.interp(edges_hz, upper_edges_hz, power.cumsum())) + 1e-20
    first, last = np.searchsorted(upper_edges_hz, edges_hz[[0, -1]])
    peak = np.convolve(power[first:last], np.ones(_PEAK_LINES), "valid").max() / _PEAK_LINES
    # The floor is taken over waves too short for weaving. Noise has a median of ln 2 of its mean.
    floor = np.median(power[last * 3 // 4 : last * 3 // 2]) / np.log(2)
    whole = [bands.sum(), record.speed_m_s, (peak + 1e-20) / (floor + 1e-20)]
    return np.asarray(np.log(np.concatenate([bands / bands.sum(), whole])))


def drowned(features: FloatArray) -> str | None:
    """Return a reason if the window could be noise alone, as from a loose cable."""
    if features[-1] >= np.log(LEAST_PROMINENCE):
        return None
    return "no weaving stands out from the noise; check the sensor, or record at a higher speed"


def klingel_conicity(features: FloatArray) -> FloatArray:
    """Return each row's plain estimate: Klingel's formula, at the smoothed spectrum's peak."""
    places = np.arange(BANDS)
    smoothing = np.exp(-0.5 * ((places[:, None] - places) / 2) ** 2)
    return np.asarray(CENTRES[(np.exp(features[:, :BANDS]) @ smoothing).argmax(axis=1)])


def _edges_hz(record: ConicityRecord) -> FloatArray:
    return record.speed_m_s / klingel_wavelength_m(EDGES, record.wheel_diameter_m)
