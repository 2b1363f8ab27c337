"""The alerts that a result calls for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from wheelwatch.records.consist import ConsistVehicle, Wheel
from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Alert, Result, SensorVerdict, millimetres
from wheelwatch.records.site import Side
from wheelwatch.rules.books import RuleBook, shipped_book
from wheelwatch.rules.commissioning import may_alert
from wheelwatch.rules.identity import named_wheels, vehicles_by_axle
from wheelwatch.rules.judging import judge
from wheelwatch.rules.scope import Circumstances

WHOLE_TRAIN_ACTION = "The train is unlike the site's healthy traffic: have its wheels inspected."

SIMULATED_MODEL = "The onboard model knows only simulated wheels."
_UNKNOWN_VEHICLE = ConsistVehicle(None, 0)


def with_alerts(result: Result, book: RuleBook) -> Result:
    """Return the result as the book judges it, given its consist."""
    raised: list[Alert] = []
    withheld: list[Alert] = []
    for alert, finding in zip_longest(alerts_for(result, book), result.wheels):
        if alert is not None:
            allowed = may_alert(result.site_state, alert.level, finding)
            (raised if allowed else withheld).append(alert)
    return replace(result, alerts=tuple(raised), withheld=tuple(withheld), rule_book_id=book.id)


def alerts_for(result: Result, book: RuleBook | None = None) -> tuple[Alert, ...]:
    """Return one alert for each finding, and then for each condition that calls for one.

    A defect that names no wheel gives one for the train.
    """
    if result.passage_id is None or result.status != "defect":
        return ()
    if not result.wheels and not result.onboard:
        # The whole-passage detector gives no length, so it cannot justify more than a watch.
        alert_id = content_id(result.passage_id, None, None, "watch")
        return (Alert(alert_id, result.passage_id, result.site_id, "watch", WHOLE_TRAIN_ACTION),)
    vehicles, wheels = vehicles_by_axle(result), named_wheels(result)
    on_findings = tuple(
        _on_wheel(
            result,
            each,
            book or shipped_book(),
            vehicles.get(each.axle or 0, _UNKNOWN_VEHICLE),
            wheels.get((each.axle, each.side)) if each.axle and each.side else None,
        )
        for each in result.wheels
    )
    return (*on_findings, *_on_conditions(result, wheels))


def judged_findings(result: Result) -> list[tuple[WheelFinding | None, Alert | None, bool]]:
    """Return each finding with its alert, and whether that is withheld. None is the whole train."""
    alerts = {
        (place_in_train(each), each.time_s): (each, withheld)
        for group, withheld in ((result.withheld, True), (result.alerts, False))
        for each in group
        if each.condition is None
    }
    if not result.wheels:
        return [(None, *each) for each in alerts.values()]
    found = (alerts.get((place_in_train(each), each.time_s)) for each in result.wheels)
    return [
        (wheel, *judged) if judged else (wheel, None, False)
        for wheel, judged in zip(result.wheels, found, strict=True)
    ]


def alert_of(verdict: SensorVerdict, result: Result) -> Alert | None:
    """Return the alert, raised or withheld, on one of the result's onboard verdicts."""
    own = (verdict.axle, verdict.side, verdict.condition)
    alerts = (*result.alerts, *result.withheld)
    return next((each for each in alerts if (each.axle, each.side, each.condition) == own), None)


def place_in_train(found: Alert | WheelFinding) -> tuple[int | str | None, str | None]:
    """Return what tells one wheel of a passage from another. Twice None is the whole train."""
    if found.rail is None:
        return None, None
    if isinstance(found, Alert) and found.condition:
        return found.axle, f"{found.side} {found.condition.name}"
    # Without an axle or a side, only rail and time can.
    axle = found.axle if found.axle is not None else f"{found.time_s:.3f} s"
    return axle, found.side or f"{found.rail} rail"


def _on_wheel(
    result: Result,
    finding: WheelFinding,
    book: RuleBook,
    vehicle: ConsistVehicle,
    wheel: Wheel | None,
) -> Alert:
    assert result.passage_id is not None
    sensor = next((each for each in result.onboard if each.finding == finding), None)
    diameter_m = sensor.wheel_diameter_m if sensor else vehicle.wheel_diameter_m
    known = Circumstances(
        diameter_m and millimetres(diameter_m),
        result.consist.temperature_c if result.consist else None,
        vehicle.vehicle_class,
    )
    verdict = judge(finding, book, known)
    return Alert(
        id=content_id(result.passage_id, *place_in_train(finding), verdict.level),
        passage_id=result.passage_id,
        site_id=result.site_id,
        axle=finding.axle,
        side=finding.side,
        rail=finding.rail,
        time_s=finding.time_s,
        length_m=finding.flats[0].length_m if finding.flats else None,
        vehicle=vehicle.number,
        wheel=wheel,
        **vars(replace(verdict, action=_qualified(verdict.action, sensor))),
    )


def _qualified(action: str, sensor: SensorVerdict | None) -> str:
    """Whoever acts on an alert may read nothing else, and should know what it rests on."""
    return f"{action} {SIMULATED_MODEL}" if sensor and sensor.simulated_model else action


def _on_conditions(result: Result, wheels: Mapping[tuple[int, Side], Wheel]) -> Iterator[Alert]:
    assert result.passage_id is not None
    for each in result.onboard:
        if (condition := each.condition) and condition.level and condition.action:
            wheel = wheels[each.axle, each.side]
            yield Alert(
                content_id(
                    result.passage_id, each.axle, each.side, condition.name, condition.level
                ),
                result.passage_id,
                result.site_id,
                condition.level,
                _qualified(condition.action, each),
                each.axle,
                each.side,
                rail=each.side,
                vehicle=wheel.vehicle,
                wheel=wheel,
                condition=condition,
            )
