"""Cut a record into stretches at one sample rate, and bring out their impacts."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, resample_poly, sosfiltfilt

from wheelwatch.records.arrays import FloatArray
from wheelwatch.records.axle_box import AxleBoxRecord

RATE_HZ = 2000
LONGEST_STRETCH_S = 30.0
BAND_HZ = (20.0, 450.0)
"""Above it an axle box mostly shows the resonances of its bearing and its bracket."""

_BAND_PASS = butter(2, BAND_HZ, "bandpass", fs=RATE_HZ, output="sos")
_HIGH_PASS = butter(2, BAND_HZ[0], "highpass", fs=RATE_HZ, output="sos")
_WHITENING_TAPS = 24
_WHITENING_FLOOR = 0.01
_ENVELOPE_SAMPLES = 7


@dataclass(frozen=True)
class Stretch:
    """The arrays are at `RATE_HZ`."""

    motion_m_s2: FloatArray
    band_m_s2: FloatArray
    envelope: FloatArray
    """Of what the recent past does not predict, in which ringing and corrugation are gone."""
    circumference_m: float
    recorded_rate_hz: float
    stated_turns_hz: FloatArray | None
    missing_share: float

    @property
    def duration_s(self) -> float:
        return self.motion_m_s2.size / RATE_HZ


def cut_into_stretches(record: AxleBoxRecord) -> Iterator[Stretch]:
    samples = record.acceleration_m_s2.size
    count = int(np.ceil(samples / record.sample_rate_hz / LONGEST_STRETCH_S))
    for start, end in pairwise(np.linspace(0, samples, count + 1).astype(int)):
        yield _stretch(record, slice(start, end))


def at_times(values: FloatArray, times_s: FloatArray) -> FloatArray:
    """Interpolate one of a stretch's arrays. Times outside it get the value at its end."""
    places = np.clip(times_s * RATE_HZ, 0, values.size - 1.001)
    before = places.astype(int)
    return np.asarray(values[before] + (places - before) * (values[before + 1] - values[before]))


def _stretch(record: AxleBoxRecord, part: slice) -> Stretch:
    recorded_m_s2 = record.acceleration_m_s2[part].astype(np.float64)
    present = np.isfinite(recorded_m_s2)
    offset_m_s2 = recorded_m_s2.mean(where=present) if present.any() else 0.0
    ratio = Fraction(RATE_HZ / record.sample_rate_hz).limit_denominator(250)
    motion_m_s2 = resample_poly(
        np.where(present, recorded_m_s2 - offset_m_s2, 0.0), ratio.numerator, ratio.denominator
    )
    circumference_m = np.pi * record.wheel_diameter_m
    speed_m_s = _stated_speed_m_s(record, part, motion_m_s2.size)
    return Stretch(
        motion_m_s2,
        sosfiltfilt(_BAND_PASS, motion_m_s2),
        _whitened_envelope(sosfiltfilt(_HIGH_PASS, motion_m_s2)),
        circumference_m,
        record.sample_rate_hz,
        None if speed_m_s is None else speed_m_s / circumference_m,
        1 - float(present.mean()),
    )


def _stated_speed_m_s(record: AxleBoxRecord, part: slice, samples: int) -> FloatArray | None:
    if not isinstance(record.speed_m_s, np.ndarray):
        return None if record.speed_m_s is None else np.full(samples, abs(record.speed_m_s), float)
    # A logger may fill in the speed less often than it samples.
    speeds_m_s = np.abs(record.speed_m_s[part])
    known = np.flatnonzero(np.isfinite(speeds_m_s))
    if not known.size:
        return None
    places = np.linspace(0, speeds_m_s.size - 1, samples)
    return np.asarray(np.interp(places, known, speeds_m_s[known]))


def _whitened_envelope(signal: FloatArray) -> FloatArray:
    products = np.array(
        [signal[lag:] @ signal[: signal.size - lag] for lag in range(_WHITENING_TAPS + 1)]
    )
    # The floor keeps the filter from raising bands that hold nothing.
    products[0] = products[0] * (1 + _WHITENING_FLOOR) + 1e-30
    predictor = solve_toeplitz(products[:-1], products[1:])
    surprise = np.convolve(signal, np.append(1, -predictor))[: signal.size]
    power = uniform_filter1d(surprise**2, _ENVELOPE_SAMPLES)
    return np.asarray(np.sqrt(np.maximum(uniform_filter1d(power, 3), 1e-12)))
