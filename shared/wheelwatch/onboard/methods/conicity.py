"""A wheelset's conicity, as a condition of the wheel that carries the sensor."""

import numpy as np

from wheelwatch.onboard.conicity import SHIPPED_MODEL
from wheelwatch.onboard.conicity.verdict import judge_conicity
from wheelwatch.onboard.methods.method import Method, Signals, with_condition
from wheelwatch.records.conicity import ConicityModel, ConicityRecord
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import SensorVerdict

# Conicity goes with the inverse square of the speed, so this much moves it by a tenth.
STEADY_WITHIN_SHARE = 0.05


def _judge(signals: Signals, model: ConicityModel, blank: SensorVerdict) -> SensorVerdict:
    diameter_m = signals.sensor.wheel_diameter_m
    record = ConicityRecord(
        signals.sample_rate_hz, signals.channels[0], _steady_speed_m_s(signals), diameter_m
    )
    found = judge_conicity(record, model)

    def summary(low: float, high: float) -> str:
        return f"Conicity {found.conicity:g} ({low:g} to {high:g}), limit {model.limit:g}"

    return with_condition(blank, found, found.conicity, summary)


def _steady_speed_m_s(signals: Signals) -> float:
    if signals.speeds_m_s is None:
        raise InputError("the record has no speed; check the speed channel")
    slow, usual, fast = np.nanquantile(signals.speeds_m_s, (0.05, 0.5, 0.95)).tolist()
    if max(usual - slow, fast - usual) > STEADY_WITHIN_SHARE * usual:
        raise InputError(
            f"the speed varies from {3.6 * slow:.0f} to {3.6 * fast:.0f} km/h, and must be steady"
        )
    return float(usual)


METHOD = Method(ConicityModel, SHIPPED_MODEL, _judge, needs_speed=True)
