"""The API's bodies that are not records of the library."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict

from wheelwatch.records.cases import CaseEvent, Outcome
from wheelwatch.records.consist import Consist
from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.health import SiteNotice
from wheelwatch.records.impacts import TrackFault
from wheelwatch.records.result import Alert, Level, Result, SensorVerdict, Status
from wheelwatch.records.site import Direction, Side


class Body(BaseModel):
    # A misspelt `axle`, if it were ignored, would close the cases of the whole vehicle.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NewAcknowledgement(Body):
    level: Level | None = None
    note: str = ""


class Closing(Body):
    outcome: Literal["repaired", "no_fault_found"]
    length_m: float | None = None
    note: str = ""


class NewReport(Body):
    vehicle: str
    at: AwareDatetime
    outcome: Outcome
    axle: int | None = None
    side: Side | None = None
    length_m: float | None = None
    by: str = ""
    note: str = ""


@dataclass(frozen=True)
class Problem:
    detail: str


@dataclass(frozen=True)
class Train:
    passage_id: str | None
    site_id: str
    model_id: str
    started_at: datetime | None
    status: Status
    reason: str | None
    direction: Direction | None
    speed_m_s: float | None
    wheels: tuple[WheelFinding, ...]
    alerts: tuple[Alert, ...]
    withheld: tuple[Alert, ...]
    track_faults: tuple[TrackFault, ...]
    consist: Consist | None
    consist_fault: str | None
    axles: int | None
    onboard: tuple[SensorVerdict, ...]

    @classmethod
    def of(cls, result: Result) -> Self:
        same = {name: getattr(result, name) for name in cls.__dataclass_fields__}
        same["axles"] = result.axles and result.axles.crossing_times_s.size
        return cls(**same)


@dataclass(frozen=True)
class FeedEvent:
    number: int
    id: str
    kind: str
    record: Alert | CaseEvent | SiteNotice | Train


@dataclass(frozen=True)
class Feed:
    events: list[FeedEvent]
    after: int
    """What to ask with next."""
