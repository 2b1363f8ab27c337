"""A wheel's wear, as the share of its life that is left."""

from wheelwatch.onboard.methods.method import Method, Signals, with_condition
from wheelwatch.onboard.wear import SHIPPED_MODEL
from wheelwatch.onboard.wear.verdict import judge_wear
from wheelwatch.records.result import SensorVerdict
from wheelwatch.records.wear import WearModel, WearRecord


def _judge(signals: Signals, model: WearModel, blank: SensorVerdict) -> SensorVerdict:
    channels = dict(zip(model.sensor.channels, signals.channels, strict=True))
    record = WearRecord(signals.sample_rate_hz, channels, speed_m_s=blank.speed_m_s)
    found = judge_wear(record, model)

    def summary(low: float, high: float) -> str:
        return f"Wear {found.state}, {found.life_left:.0%} of life left ({low:.0%} to {high:.0%})"

    return with_condition(blank, found, found.life_left, summary)


def _channel_counts(model: WearModel) -> tuple[int, int]:
    return len(model.sensor.accelerometers), len(model.sensor.gyroscopes)


METHOD = Method(WearModel, SHIPPED_MODEL, _judge, _channel_counts)
