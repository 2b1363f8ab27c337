"""The paper's two sets of features (section 2.4), over the last axis of an array of windows.

Its bands are stated for 1 kHz, and scale here with the sample rate. Amplitudes, energies and
kurtosis are given as logarithms, because they span decades over a life.
"""

import math
from collections.abc import Sequence

import numpy as np

from wheelwatch.records.arrays import FloatArray, Samples
from wheelwatch.records.errors import InputError
from wheelwatch.records.wear import Sensor, WearRecord

RATE_TOLERANCE = 0.02
FEWEST_WINDOW_SAMPLES = 100
# As shares of half the sample rate.
STATE_BANDS = (0.0, 0.2, 0.4, 1.0)
LIFE_BANDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)

_SHAPE = (
    "mean",
    "standard deviation",
    "RMS",
    "peak-to-peak",
    "kurtosis",
    "skewness",
    "crest factor",
)
STATE_NAMES = (*_SHAPE, "low-band energy", "mid-band energy", "high-band energy")
LIFE_NAMES = (
    *_SHAPE,
    *("highest peak", "lowest peak", "dynamic range", "energy", "root of the mean amplitude"),
    *(f"energy in band {number}" for number in range(1, len(LIFE_BANDS))),
    *("spectral centroid", "strongest line", "spectral energy"),
)
_TINY = 1e-20


def select_channels(record: WearRecord, sensor: Sensor) -> dict[str, Samples]:
    """Return the sensor's channels in order. Raises `InputError` for another sensor's record."""
    # Resampling would not do: kurtosis and the high band depend on the sensor's own filter.
    if not math.isclose(record.sample_rate_hz, sensor.sample_rate_hz, rel_tol=RATE_TOLERANCE):
        raise InputError(
            f"the record is sampled at {record.sample_rate_hz:g} Hz, and the model needs "
            f"{sensor.sample_rate_hz:g} Hz; train one for each rate"
        )
    if absent := [name for name in sensor.channels if name not in record.channels]:
        raise InputError(f"the record has no channel {', '.join(absent)}")
    return {name: record.channels[name] for name in sensor.channels}


def describe(windows: FloatArray) -> FloatArray:
    """From shape (..., channels, samples) to the state's features, then the life's."""
    return np.concatenate([state_features(windows), life_features(windows[..., 0, :])], axis=-1)


def split_features(features: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the two parts of what `describe` gives."""
    return features[..., : -len(LIFE_NAMES)], features[..., -len(LIFE_NAMES) :]


def state_features(windows: FloatArray) -> FloatArray:
    """From shape (..., channels, samples) to (..., channels * 10): 60 for an IMU."""
    found = np.stack([*_shape(windows), *_band_energies(_power(windows), STATE_BANDS)], axis=-1)
    return found.reshape(*windows.shape[:-2], -1)


def life_features(windows: FloatArray) -> FloatArray:
    """From shape (..., samples) to (..., 22)."""
    sizes, mean, power = np.abs(windows), windows.mean(axis=-1), _power(windows)
    total = power.sum(axis=-1) + _TINY
    columns = [
        *_shape(windows),
        # From the mean, so that both have a logarithm.
        _log(windows.max(axis=-1) - mean),
        _log(mean - windows.min(axis=-1)),
        # The paper does not define it. Here it is the peak over the median size.
        _log(sizes.max(axis=-1)) - _log(np.median(np.abs(windows - mean[..., None]), axis=-1)),
        _log((windows * windows).sum(axis=-1)),
        _log(np.sqrt(sizes.mean(axis=-1))),
        *_band_energies(power, LIFE_BANDS),
        power @ np.linspace(0, 1, power.shape[-1]) / total,
        _log(np.sqrt(power.max(axis=-1))),
        _log(total),
    ]
    return np.stack(columns, axis=-1)


def named(names: Sequence[str], channels: Sequence[str]) -> list[str]:
    return [f"{name} of {channel}" for channel in channels for name in names]


def _shape(windows: FloatArray) -> list[FloatArray]:
    mean = windows.mean(axis=-1)
    centred = windows - mean[..., None]
    squares = centred * centred
    variance = squares.mean(axis=-1) + _TINY
    rms = np.sqrt(variance + mean**2)
    return [
        mean,
        _log(np.sqrt(variance)),
        _log(rms),
        _log(np.ptp(windows, axis=-1)),
        _log((squares * squares).mean(axis=-1) / variance**2),
        (squares * centred).mean(axis=-1) / variance**1.5,
        _log(np.abs(windows).max(axis=-1) / rms),
    ]


def _power(windows: FloatArray) -> FloatArray:
    """Return each line's part of the variance. The mean is left out, since gravity is in it."""
    samples = windows.shape[-1]
    power = 2 * np.abs(np.fft.rfft(windows) / samples) ** 2
    power[..., 0] = 0
    power[..., -1] /= 2 - samples % 2
    return np.asarray(power)


def _band_energies(power: FloatArray, edges: Sequence[float]) -> list[FloatArray]:
    starts = np.round(np.multiply(edges[:-1], power.shape[-1] - 1)).astype(int)
    return list(np.moveaxis(_log(np.add.reduceat(power, starts, axis=-1)), -1, 0))


def _log(values: FloatArray) -> FloatArray:
    return np.asarray(np.log(values + _TINY))
