"""A passage's findings as people read them: named, judged and worst first."""

from dataclasses import dataclass

from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.result import Alert, Level, Result, millimetres
from wheelwatch.rules.alerts import judged_findings

RATINGS = {
    "stop": "Stop",
    "repair": "Repair",
    "watch": "Watch",
    "not_measured": "Not measured",
    "degraded": "Degraded",
    "clear": "Clear",
}
"""A passage's worst alert level, or else its status. Worst first."""

_DEFECTS = {
    "flat": "Flat",
    "polygon": "Polygonal wheel",
    "rough": "Rough tread",
    "unknown": "Unidentified defect",
}


@dataclass(frozen=True)
class FlaggedWheel:
    finding: WheelFinding
    alert: Alert | None
    withheld: bool = False
    index: int = 0
    """Its place among the result's `wheels`."""

    @property
    def level(self) -> Level:
        return self.alert.level if self.alert else "watch"

    @property
    def name(self) -> str:
        wheel = self.finding
        place = f"{wheel.side} side" if wheel.side else f"{wheel.rail} rail"
        if wheel.axle is None:
            return f"{place.capitalize()} at {wheel.time_s:.2f} s"
        return f"Axle {wheel.axle}, {place}"

    @property
    def length_mm(self) -> float:
        return millimetres(self.finding.flats[0].length_m) if self.finding.flats else 0.0

    @property
    def defect(self) -> str:
        wheel = self.finding
        name = _DEFECTS[wheel.defect]
        if wheel.flats:
            return f"{name} of {'at least ' if wheel.clipped else ''}{self.length_mm} mm"
        return f"{name} of order {wheel.polygon_order}" if wheel.polygon_order else name


def rank(rating: str) -> int:
    """Return 0 for the worst rating."""
    return list(RATINGS).index(rating)


def rating_of(result: Result) -> str:
    if result.status != "defect":
        return result.status
    levels = (alert.level for alert in (*result.alerts, *result.withheld))
    return min(levels, key=rank, default="watch")


def flagged_wheels(result: Result) -> list[FlaggedWheel]:
    wheels = [
        FlaggedWheel(wheel, alert, held, index)
        for index, (wheel, alert, held) in enumerate(judged_findings(result))
        if wheel
    ]
    return sorted(wheels, key=lambda wheel: (rank(wheel.level), -wheel.length_mm))
