"""From a passage's vibration to the features that the site has chosen."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from wheelwatch.dsp.features import FEATURE_METHODS
from wheelwatch.dsp.features.signals import NO_NEIGHBOUR, Signals
from wheelwatch.dsp.lowpass import lowpass_blocks, usable_cutoff_hz
from wheelwatch.records.arrays import FloatArray
from wheelwatch.records.baseline import PassageFeatures
from wheelwatch.records.errors import InputError
from wheelwatch.records.methods import DEFAULT_METHODS, WholePassageMethods
from wheelwatch.records.recording import Vibration
from wheelwatch.records.site import Accelerometer

PAPERS_SAMPLE_RATE_HZ = 10_000.0
FEWEST_SAMPLES = 400


def extract_passage_features(
    vibration: Vibration,
    speed_m_s: float | None,
    methods: WholePassageMethods = DEFAULT_METHODS,
    installed: Sequence[Accelerometer] = (),
) -> PassageFeatures:
    """Return each sensor's features after the low-pass filter.

    `installed` is all the site's sensors, if some may be out of use. A silent sensor is left out,
    and so are all of them if the recording is too short to fit.
    """
    if methods.features not in FEATURE_METHODS:
        raise InputError(f"the features {methods.features!r} are unknown; upgrade wheelwatch")
    rate_hz = vibration.sample_rate_hz
    signals = filtered_signals(vibration, methods, installed)
    if signals is None:
        return PassageFeatures((), rate_hz, speed_m_s, np.empty((0, 0)))
    features = FEATURE_METHODS[methods.features](signals)
    live = features.any(axis=1) & np.isfinite(features).all(axis=1)
    channels = tuple(sensor.channel for sensor in compress(vibration.sensors, live.flat))
    return PassageFeatures(channels, rate_hz, speed_m_s, features[live])


def filtered_signals(
    vibration: Vibration, methods: WholePassageMethods, installed: Sequence[Accelerometer] = ()
) -> Signals | None:
    """Return None if there is no sensor, or too few samples to fit."""
    rate_hz, signals = vibration.sample_rate_hz, vibration.acceleration_m_s2
    step = thinning_step(rate_hz)
    if not vibration.sensors or signals.shape[1] < FEWEST_SAMPLES * step:
        return None
    cutoff_hz = usable_cutoff_hz(methods.cutoff_hz, rate_hz / step)

    def read_blocks() -> Iterator[FloatArray]:
        return lowpass_blocks(signals, rate_hz, cutoff_hz, step)

    rows = {sensor.channel: row for row, sensor in enumerate(vibration.sensors)}
    # From all that are installed: another input would give features that no baseline knows.
    neighbours = [_neighbour(each, installed or vibration.sensors) for each in vibration.sensors]
    return Signals(
        read_blocks=read_blocks,
        samples=-(-signals.shape[1] // step),
        sample_rate_hz=rate_hz / step,
        cutoff_hz=cutoff_hz,
        order=methods.order,
        neighbours=np.array([rows.get(each, NO_NEIGHBOUR) for each in neighbours]),
    )


def thinning_step(sample_rate_hz: float) -> int:
    """At 50 kHz, 40 samples would span barely one period at the cutoff, so thin to about 10 kHz."""
    return max(1, int(sample_rate_hz / PAPERS_SAMPLE_RATE_HZ + 0.6))


def only_channels(features: PassageFeatures, channels: Sequence[str]) -> PassageFeatures:
    """Return the features of those of `channels` that the passage has."""
    kept = tuple(name for name in channels if name in features.channels)
    rows = features.coefficients[[features.channels.index(name) for name in kept]]
    return PassageFeatures(kept, features.sample_rate_hz, features.speed_m_s, rows)


def _neighbour(sensor: Accelerometer, sensors: Sequence[Accelerometer]) -> str:
    """Return the nearest sensor's channel, on the same kind of mount and rail if there is one."""

    def remoteness(other: Accelerometer) -> tuple[bool, bool, float]:
        apart_m = round(abs(other.position_m - sensor.position_m), 3)
        return other.mount != sensor.mount, other.rail != sensor.rail, apart_m

    others = [each for each in sensors if each.channel != sensor.channel]
    return min(others, key=remoteness).channel if others else ""
