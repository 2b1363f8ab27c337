"""From an onboard unit's recording to a verdict for each of its sensors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from wheelwatch.onboard.methods import method_named
from wheelwatch.onboard.methods.method import Signals
from wheelwatch.onboard.windows import as_sentences
from wheelwatch.records.arrays import Samples
from wheelwatch.records.errors import InputError
from wheelwatch.records.onboard import OnboardSensor, OnboardUnit
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Condition, SensorVerdict

LoadModel = Callable[[type, str], Any]
"""Returns the trained model of a type, given its SHA-256."""


def judge_recording(
    unit: OnboardUnit, recording: Recording, load: LoadModel
) -> tuple[SensorVerdict, ...]:
    """Methods need different rates, so a recording may leave out all the channels of some."""
    present = {each.method for each in unit.sensors if not _is_absent(each, recording)}
    speeds_m_s = _speeds_m_s(unit, recording)
    return tuple(
        _judge(sensor, recording, speeds_m_s, load)
        for sensor in unit.sensors
        if sensor.method in present or not present
    )


def _judge(
    sensor: OnboardSensor, recording: Recording, speeds_m_s: Samples | None, load: LoadModel
) -> SensorVerdict:
    method = method_named(sensor.method)
    model = load(method.model_type, sensor.model or "")
    blank = SensorVerdict(
        sensor.method,
        sensor.axle,
        sensor.side,
        sensor.wheel_diameter_m,
        "not_measured",
        speed_m_s=None if speeds_m_s is None else float(np.nanmean(speeds_m_s)),
        condition=Condition(sensor.method) if method.measures_condition else None,
        simulated_model=sensor.simulated_model,
    )
    factors = {each.channel: each.m_s2_per_count for each in sensor.accelerometers}
    factors |= dict.fromkeys(sensor.gyroscopes, sensor.rad_s_per_count)
    if absent := [name for name in factors if name not in recording.channels]:
        return replace(blank, reason=f"The record has no channel {', '.join(absent)}.")
    channels = tuple(_scaled(recording, *each) for each in factors.items())
    signals = Signals(sensor, recording.sample_rate_hz, channels, speeds_m_s)
    try:
        return method.judge(signals, model, blank)
    except InputError as error:
        return replace(blank, reason=as_sentences(str(error)))


def _is_absent(sensor: OnboardSensor, recording: Recording) -> bool:
    return not any(name in recording.channels for name in (*sensor.channels, *sensor.gyroscopes))


def _speeds_m_s(unit: OnboardUnit, recording: Recording) -> Samples | None:
    if unit.speed is None or unit.speed.channel not in recording.channels:
        return None
    speeds_m_s = np.abs(_scaled(recording, unit.speed.channel, unit.speed.m_s_per_count))
    # Loggers mark a lost speed with their largest number.
    speeds_m_s[~(speeds_m_s < 200)] = np.nan
    return None if np.isnan(speeds_m_s).all() else speeds_m_s


def _scaled(recording: Recording, channel: str, factor: float) -> Samples:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(np.multiply(recording.channels[channel], factor, dtype=np.float32))
