"""What a passage adds to the history of its wheels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from wheelwatch.records.cases import Reading
from wheelwatch.records.consist import Wheel
from wheelwatch.records.result import Condition, Result, urgency
from wheelwatch.rules.alerts import alert_of, judged_findings, place_in_train
from wheelwatch.rules.identity import named_wheels

_BEFORE_CONDITION = "#"


class WheelKey(NamedTuple):
    """What a history is filed under."""

    holder: str
    """The vehicle's number or, for a wheel that cannot be named, the passage's id."""
    place: str

    @property
    def condition(self) -> str | None:
        """Each of a wheel's conditions has a history apart from that of its defects."""
        return self.place.partition(_BEFORE_CONDITION)[2] or None

    def of_condition(self, condition: Condition | None) -> "WheelKey":
        if condition is None:
            return self
        return WheelKey(self.holder, f"{self.place}{_BEFORE_CONDITION}{condition.name}")


def key_of_wheel(wheel: Wheel) -> WheelKey:
    return WheelKey(wheel.vehicle, f"{wheel.axle}/{wheel.side}/{wheel.twin_axle or ''}")


def wheel_of_key(key: WheelKey) -> Wheel:
    axle, side, twin = key.place.partition(_BEFORE_CONDITION)[0].split("/")
    return Wheel(
        key.holder, int(axle), "left" if side == "left" else "right", int(twin or 0) or None
    )


def key_of(reading: Reading) -> WheelKey:
    if reading.wheel is not None:
        return key_of_wheel(reading.wheel).of_condition(reading.condition)
    assert reading.alert is not None
    place = "{}/{}".format(*place_in_train(reading.alert))
    return WheelKey(reading.passage_id, place).of_condition(reading.condition)


def alerts_on(reading: Reading) -> bool:
    return reading.alert is not None and not reading.withheld


def readings_of(results: Sequence[Result], passed_at: datetime) -> dict[WheelKey, Reading]:
    """Return one reading a wheel. Where models disagree the worst counts, whichever came first."""
    readings = (each for result in results for each in _readings(result, passed_at))
    return {key_of(each): each for each in sorted(readings, key=_gravity)}


def _gravity(reading: Reading) -> tuple[bool, int, float, bool, str]:
    alert = reading.alert
    level, length_m = (urgency(alert.level), alert.length_m or 0) if alert else (-1, 0)
    return alerts_on(reading), level, length_m, reading.checked, reading.model_id


def _readings(result: Result, passed_at: datetime) -> Iterator[Reading]:
    assert result.passage_id is not None
    blank = Reading(result.passage_id, result.site_id, result.model_id, passed_at, None)
    # Without its time, a passage cannot be put before or after a repair.
    dated = result.started_at is not None
    if result.onboard:
        yield from _onboard_readings(result, blank, dated)
        return
    for finding, alert, withheld in judged_findings(result):
        if alert is not None:
            yield replace(
                blank,
                wheel=alert.wheel if dated else None,
                axle=alert.axle,
                side=alert.side,
                finding=finding,
                alert=alert,
                withheld=withheld,
            )
    # A defect that is not pinned to one wheel could be on any.
    pinned = bool(result.wheels) and all(each.axle and each.side for each in result.wheels)
    checked = result.status == "clear" or (pinned and not result.reason)
    for (axle, side), wheel in named_wheels(result).items() if dated else ():
        yield replace(blank, wheel=wheel, axle=axle, side=side, checked=checked)


def _onboard_readings(result: Result, blank: Reading, dated: bool) -> Iterator[Reading]:
    """Yield one for each sensor. The vehicle's other wheels were not looked at."""
    wheels = named_wheels(result)
    for verdict in result.onboard:
        alert = alert_of(verdict, result)
        if dated or alert:
            yield replace(
                blank,
                wheel=wheels[verdict.axle, verdict.side] if dated else None,
                axle=verdict.axle,
                side=verdict.side,
                checked=verdict.status in ("clear", "defect"),
                finding=verdict.finding,
                alert=alert,
                withheld=alert in result.withheld,
                condition=verdict.condition,
                reason=verdict.reason,
                onboard=True,
            )
