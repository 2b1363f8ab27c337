"""The verdict on one passage, and what to do about it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wheelwatch.records.axles import Axles
from wheelwatch.records.consist import Consist, Wheel
from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.impacts import TrackFault
from wheelwatch.records.quality import PassageHealth
from wheelwatch.records.site import Direction, Side, SiteState

Status = Literal["clear", "defect", "degraded", "not_measured"]
Level = Literal["watch", "repair", "stop"]

DIRECTION_NAMES: dict[Direction, str] = {1: "increasing", -1: "decreasing"}


@dataclass(frozen=True)
class Citation:
    """Why an alert has its level."""

    book: str
    version: str
    rule: str
    source: str
    basis: str
    """How the length and its interval were held against the rule."""
    assumptions: tuple[str, ...] = ()
    """What was unknown, or not covered by the book, and so taken at its strictest."""


@dataclass(frozen=True)
class Condition:
    """A wheel's state that no rule book judges, such as its conicity. Each has its own cases."""

    name: str
    summary: str | None = None
    """The figures as a phrase for people. None, like all that follows, if it was not measured."""
    value: float | None = None
    lowest: float | None = None
    highest: float | None = None
    """With `lowest`, the 90 % interval."""
    level: Level | None = None
    action: str | None = None
    """With `level`, set only when it calls for an alert."""


@dataclass(frozen=True)
class SensorVerdict:
    """What one method makes of one wheel, in an onboard unit's recording."""

    method: str
    axle: int
    side: Side
    wheel_diameter_m: float
    status: Status
    reason: str | None = None
    speed_m_s: float | None = None
    finding: WheelFinding | None = None
    condition: Condition | None = None
    """None for a method that looks for the defects that a site looks for."""
    simulated_model: bool = False
    """The model knows only simulated wheels, so its figures are unproven on real ones."""

    @property
    def name(self) -> str:
        return f"Axle {self.axle} {self.side}, {self.method}"


@dataclass(frozen=True)
class Alert:
    """A call to act on one wheel, or on a whole train where no wheel can be named."""

    id: str
    passage_id: str
    site_id: str
    level: Level
    action: str
    """What to do, as a sentence for an operator."""
    axle: int | None = None
    side: Side | None = None
    rail: Side | None = None
    """None for an alert on the whole train."""
    time_s: float | None = None
    """The `time_s` of the finding that raised it, which tells findings without an axle apart."""
    limit_m: float | None = None
    """The flat length that the finding was judged against."""
    length_m: float | None = None
    """Of the finding's longest flat."""
    max_speed_m_s: float | None = None
    """At which the vehicle may run on, where the rule book gives one."""
    citation: Citation | None = None
    """None for an alert on the whole train."""
    vehicle: str | None = None
    wheel: Wheel | None = None
    condition: Condition | None = None
    """Set when the alert is on that, and not on a finding."""


@dataclass(frozen=True)
class WholePassageVerdict:
    """How far the passage lies from the site's healthy baseline."""

    damage_index: float
    abnormal: bool
    rail: Side | None = None
    """Whose sensors are further from the baseline. Only if abnormal, with sensors on both."""
    severity: int | None = None
    """0 is healthy, and higher is worse. None unless the site has learned a severity method."""


@dataclass(frozen=True)
class Result:
    passage_id: str | None
    """None for a file that could not be read."""
    recording_name: str
    site_id: str
    model_id: str
    model_learned: bool
    """False when only the general model was used."""
    status: Status
    reason: str | None = None
    """What was not checked, and why. A `defect` can have one too."""
    started_at: datetime | None = None
    direction: Direction | None = None
    speed_m_s: float | None = None
    axles: Axles | None = None
    wheels: tuple[WheelFinding, ...] = ()
    track_faults: tuple[TrackFault, ...] = ()
    alerts: tuple[Alert, ...] = ()
    whole_passage: WholePassageVerdict | None = None
    """None without a baseline that fits the passage."""
    recording_sha256: str | None = None
    recording_size_bytes: int = 0
    rule_book_id: str | None = None
    """The hash of the rule book that gave the alerts."""
    consist: Consist | None = None
    consist_fault: str | None = None
    """Why the consist names no wheel of this passage."""
    withheld: tuple[Alert, ...] = ()
    """The alerts that the site would have raised if it were live."""
    health: PassageHealth | None = None
    site_state: SiteState = "live"
    site_drifted: bool = False
    """An alarm on the whole train was withdrawn, because the site had drifted."""
    onboard: tuple[SensorVerdict, ...] = ()
    """Only from an onboard unit. Their findings are in `wheels` too."""


def millimetres(length_m: float) -> float:
    """Return a length as people read it and as rules judge it: in mm, to a tenth."""
    return round(length_m * 1000, 1)


def urgency(level: Level) -> int:
    return ("watch", "repair", "stop").index(level)
