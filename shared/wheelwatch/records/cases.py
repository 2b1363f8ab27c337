"""A wheel's history, and the cases that come of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wheelwatch.records.consist import Wheel
from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.result import Alert, Condition, Level, urgency
from wheelwatch.records.site import Side

Outcome = Literal["repaired", "no_fault_found", "measured"]
"""`measured` leaves the wheel in service as it is, and so closes no case."""
CaseState = Literal["open", "acknowledged", "closed", "merged"]
Change = Literal["opened", "escalated", "acknowledged", "updated", "closed", "merged"]


@dataclass(frozen=True)
class Reading:
    """What one passage showed of one wheel."""

    passage_id: str
    site_id: str
    model_id: str
    measured_at: datetime
    wheel: Wheel | None
    """None when the wheel cannot be named. Such a reading is kept only if it has an alert."""
    axle: int | None = None
    side: Side | None = None
    """These two are the wheel's place in the train, if a site saw it."""
    checked: bool = True
    """If false, the lack of a finding says nothing."""
    finding: WheelFinding | None = None
    alert: Alert | None = None
    withheld: bool = False
    """The alert came from a site that is not live. It counts for no case and no forecast."""
    condition: Condition | None = None
    """Set when the reading is of that. It then says nothing of flats."""
    reason: str | None = None
    """What an onboard unit could not check, and why."""
    onboard: bool = False
    """It comes from the vehicle's own unit, and not from a site."""


@dataclass(frozen=True)
class WorkshopReport:
    vehicle: str | None
    """None only in the report that closes the case of an unnamed wheel."""
    at: datetime
    outcome: Outcome
    axle: int | None = None
    """In the vehicle's own terms. None for all its wheels."""
    side: Side | None = None
    """None for both wheels of the axle."""
    length_m: float | None = None
    """Of the longest flat before any repair. 0 when there was none."""
    by: str = ""
    note: str = ""
    case_id: str | None = None
    """Set when the report was filed on a case."""
    condition: str | None = None
    """The name of that case's condition, if it has one."""


@dataclass(frozen=True)
class Acknowledgement:
    by: str
    at: datetime
    level: Level
    """The case's level at the time. A higher one needs a new acknowledgement."""
    note: str = ""


@dataclass(frozen=True)
class Case:
    """All the alerts on one wheel, up to the workshop report that follows them."""

    id: str
    state: CaseState
    level: Level
    """The highest of its alerts."""
    first_level: Level
    wheel: Wheel | None
    alert: Alert
    """The latest of those at its level."""
    opened_at: datetime
    last_seen_at: datetime
    """These two are when trains passed, not when their results came."""
    sightings: int
    site_ids: tuple[str, ...]
    waiting_since: datetime
    """When it reached its level, or was last escalated for want of an acknowledgement."""
    reminders: int = 0
    """How often that has happened at this level."""
    acknowledgement: Acknowledgement | None = None
    report: WorkshopReport | None = None
    merged_into: str | None = None
    """The case that a late or corrected consist gave its last alert to."""
    revision: int = 1

    @property
    def escalated(self) -> bool:
        return self.reminders > 0 or urgency(self.level) > urgency(self.first_level)


@dataclass(frozen=True)
class CaseEvent:
    change: Change
    reason: str
    at: datetime
    case: Case
    """As it is after the change."""


@dataclass(frozen=True)
class Forecast:
    length_m: float
    """On the fitted line, at the latest reading."""
    growth_m_per_day: float
    limit_m: float
    reaches_limit_at: datetime | None
    """None when the readings show no growth."""
    earliest_at: datetime | None
    """At the fast end of the growth's 90 % interval."""


@dataclass(frozen=True)
class Trend:
    wheel: Wheel
    readings: tuple[Reading, ...]
    """Oldest first."""
    reports: tuple[WorkshopReport, ...]
    forecast: Forecast | None
    """None with too few sized readings since the last repair."""
    conditions: tuple[Reading, ...] = ()
    """The readings of its conditions, which are not among `readings`. Oldest first."""
