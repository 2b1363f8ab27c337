import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wheelwatch.wire.v1 import result_pb2 as _result_pb2
from wheelwatch.wire.v1 import site_pb2 as _site_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_REPAIRED: _ClassVar[Outcome]
    OUTCOME_NO_FAULT_FOUND: _ClassVar[Outcome]
    OUTCOME_MEASURED: _ClassVar[Outcome]

class CaseState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CASE_STATE_UNSPECIFIED: _ClassVar[CaseState]
    CASE_STATE_OPEN: _ClassVar[CaseState]
    CASE_STATE_ACKNOWLEDGED: _ClassVar[CaseState]
    CASE_STATE_CLOSED: _ClassVar[CaseState]
    CASE_STATE_MERGED: _ClassVar[CaseState]

class Change(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHANGE_UNSPECIFIED: _ClassVar[Change]
    CHANGE_OPENED: _ClassVar[Change]
    CHANGE_ESCALATED: _ClassVar[Change]
    CHANGE_ACKNOWLEDGED: _ClassVar[Change]
    CHANGE_UPDATED: _ClassVar[Change]
    CHANGE_CLOSED: _ClassVar[Change]
    CHANGE_MERGED: _ClassVar[Change]
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_REPAIRED: Outcome
OUTCOME_NO_FAULT_FOUND: Outcome
OUTCOME_MEASURED: Outcome
CASE_STATE_UNSPECIFIED: CaseState
CASE_STATE_OPEN: CaseState
CASE_STATE_ACKNOWLEDGED: CaseState
CASE_STATE_CLOSED: CaseState
CASE_STATE_MERGED: CaseState
CHANGE_UNSPECIFIED: Change
CHANGE_OPENED: Change
CHANGE_ESCALATED: Change
CHANGE_ACKNOWLEDGED: Change
CHANGE_UPDATED: Change
CHANGE_CLOSED: Change
CHANGE_MERGED: Change

class Reading(_message.Message):
    __slots__ = ("format_version", "passage_id", "site_id", "model_id", "measured_at", "wheel", "axle", "side", "checked", "finding", "alert", "withheld", "condition", "reason", "onboard")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_ID_FIELD_NUMBER: _ClassVar[int]
    MEASURED_AT_FIELD_NUMBER: _ClassVar[int]
    WHEEL_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    CHECKED_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ONBOARD_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    passage_id: str
    site_id: str
    model_id: str
    measured_at: _timestamp_pb2.Timestamp
    wheel: _result_pb2.Wheel
    axle: int
    side: _site_pb2.Side
    checked: bool
    finding: _result_pb2.WheelFinding
    alert: _result_pb2.Alert
    withheld: bool
    condition: _result_pb2.Condition
    reason: str
    onboard: bool
    def __init__(self, format_version: _Optional[int] = ..., passage_id: _Optional[str] = ..., site_id: _Optional[str] = ..., model_id: _Optional[str] = ..., measured_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., wheel: _Optional[_Union[_result_pb2.Wheel, _Mapping]] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., checked: _Optional[bool] = ..., finding: _Optional[_Union[_result_pb2.WheelFinding, _Mapping]] = ..., alert: _Optional[_Union[_result_pb2.Alert, _Mapping]] = ..., withheld: _Optional[bool] = ..., condition: _Optional[_Union[_result_pb2.Condition, _Mapping]] = ..., reason: _Optional[str] = ..., onboard: _Optional[bool] = ...) -> None: ...

class WorkshopReport(_message.Message):
    __slots__ = ("format_version", "vehicle", "at", "outcome", "axle", "side", "length_m", "by", "note", "case_id", "condition")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    LENGTH_M_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    vehicle: str
    at: _timestamp_pb2.Timestamp
    outcome: Outcome
    axle: int
    side: _site_pb2.Side
    length_m: float
    by: str
    note: str
    case_id: str
    condition: str
    def __init__(self, format_version: _Optional[int] = ..., vehicle: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., length_m: _Optional[float] = ..., by: _Optional[str] = ..., note: _Optional[str] = ..., case_id: _Optional[str] = ..., condition: _Optional[str] = ...) -> None: ...

class Acknowledgement(_message.Message):
    __slots__ = ("by", "at", "level", "note")
    BY_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    by: str
    at: _timestamp_pb2.Timestamp
    level: _result_pb2.Level
    note: str
    def __init__(self, by: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., level: _Optional[_Union[_result_pb2.Level, str]] = ..., note: _Optional[str] = ...) -> None: ...

class Case(_message.Message):
    __slots__ = ("format_version", "id", "state", "level", "first_level", "wheel", "alert", "opened_at", "last_seen_at", "sightings", "site_ids", "waiting_since", "reminders", "acknowledgement", "report", "merged_into", "revision")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    FIRST_LEVEL_FIELD_NUMBER: _ClassVar[int]
    WHEEL_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    OPENED_AT_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_AT_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    SITE_IDS_FIELD_NUMBER: _ClassVar[int]
    WAITING_SINCE_FIELD_NUMBER: _ClassVar[int]
    REMINDERS_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGEMENT_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    MERGED_INTO_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    id: str
    state: CaseState
    level: _result_pb2.Level
    first_level: _result_pb2.Level
    wheel: _result_pb2.Wheel
    alert: _result_pb2.Alert
    opened_at: _timestamp_pb2.Timestamp
    last_seen_at: _timestamp_pb2.Timestamp
    sightings: int
    site_ids: _containers.RepeatedScalarFieldContainer[str]
    waiting_since: _timestamp_pb2.Timestamp
    reminders: int
    acknowledgement: Acknowledgement
    report: WorkshopReport
    merged_into: str
    revision: int
    def __init__(self, format_version: _Optional[int] = ..., id: _Optional[str] = ..., state: _Optional[_Union[CaseState, str]] = ..., level: _Optional[_Union[_result_pb2.Level, str]] = ..., first_level: _Optional[_Union[_result_pb2.Level, str]] = ..., wheel: _Optional[_Union[_result_pb2.Wheel, _Mapping]] = ..., alert: _Optional[_Union[_result_pb2.Alert, _Mapping]] = ..., opened_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_seen_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., sightings: _Optional[int] = ..., site_ids: _Optional[_Iterable[str]] = ..., waiting_since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reminders: _Optional[int] = ..., acknowledgement: _Optional[_Union[Acknowledgement, _Mapping]] = ..., report: _Optional[_Union[WorkshopReport, _Mapping]] = ..., merged_into: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class CaseEvent(_message.Message):
    __slots__ = ("format_version", "change", "reason", "at", "case")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    CASE_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    change: Change
    reason: str
    at: _timestamp_pb2.Timestamp
    case: Case
    def __init__(self, format_version: _Optional[int] = ..., change: _Optional[_Union[Change, str]] = ..., reason: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., case: _Optional[_Union[Case, _Mapping]] = ...) -> None: ...

class Forecast(_message.Message):
    __slots__ = ("length_m", "growth_m_per_day", "limit_m", "reaches_limit_at", "earliest_at")
    LENGTH_M_FIELD_NUMBER: _ClassVar[int]
    GROWTH_M_PER_DAY_FIELD_NUMBER: _ClassVar[int]
    LIMIT_M_FIELD_NUMBER: _ClassVar[int]
    REACHES_LIMIT_AT_FIELD_NUMBER: _ClassVar[int]
    EARLIEST_AT_FIELD_NUMBER: _ClassVar[int]
    length_m: float
    growth_m_per_day: float
    limit_m: float
    reaches_limit_at: _timestamp_pb2.Timestamp
    earliest_at: _timestamp_pb2.Timestamp
    def __init__(self, length_m: _Optional[float] = ..., growth_m_per_day: _Optional[float] = ..., limit_m: _Optional[float] = ..., reaches_limit_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., earliest_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Trend(_message.Message):
    __slots__ = ("format_version", "wheel", "readings", "reports", "forecast", "conditions")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    WHEEL_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    FORECAST_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    wheel: _result_pb2.Wheel
    readings: _containers.RepeatedCompositeFieldContainer[Reading]
    reports: _containers.RepeatedCompositeFieldContainer[WorkshopReport]
    forecast: Forecast
    conditions: _containers.RepeatedCompositeFieldContainer[Reading]
    def __init__(self, format_version: _Optional[int] = ..., wheel: _Optional[_Union[_result_pb2.Wheel, _Mapping]] = ..., readings: _Optional[_Iterable[_Union[Reading, _Mapping]]] = ..., reports: _Optional[_Iterable[_Union[WorkshopReport, _Mapping]]] = ..., forecast: _Optional[_Union[Forecast, _Mapping]] = ..., conditions: _Optional[_Iterable[_Union[Reading, _Mapping]]] = ...) -> None: ...
