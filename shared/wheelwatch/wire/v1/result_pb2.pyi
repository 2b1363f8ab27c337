import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wheelwatch.wire.v1 import consist_pb2 as _consist_pb2
from wheelwatch.wire.v1 import health_pb2 as _health_pb2
from wheelwatch.wire.v1 import site_pb2 as _site_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_CLEAR: _ClassVar[Status]
    STATUS_DEFECT: _ClassVar[Status]
    STATUS_DEGRADED: _ClassVar[Status]
    STATUS_NOT_MEASURED: _ClassVar[Status]

class Level(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LEVEL_UNSPECIFIED: _ClassVar[Level]
    LEVEL_WATCH: _ClassVar[Level]
    LEVEL_REPAIR: _ClassVar[Level]
    LEVEL_STOP: _ClassVar[Level]

class Defect(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DEFECT_UNSPECIFIED: _ClassVar[Defect]
    DEFECT_FLAT: _ClassVar[Defect]
    DEFECT_POLYGON: _ClassVar[Defect]
    DEFECT_ROUGH: _ClassVar[Defect]
    DEFECT_UNKNOWN: _ClassVar[Defect]
STATUS_UNSPECIFIED: Status
STATUS_CLEAR: Status
STATUS_DEFECT: Status
STATUS_DEGRADED: Status
STATUS_NOT_MEASURED: Status
LEVEL_UNSPECIFIED: Level
LEVEL_WATCH: Level
LEVEL_REPAIR: Level
LEVEL_STOP: Level
DEFECT_UNSPECIFIED: Defect
DEFECT_FLAT: Defect
DEFECT_POLYGON: Defect
DEFECT_ROUGH: Defect
DEFECT_UNKNOWN: Defect

class Flat(_message.Message):
    __slots__ = ("length_m", "shortest_m", "longest_m")
    LENGTH_M_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_M_FIELD_NUMBER: _ClassVar[int]
    LONGEST_M_FIELD_NUMBER: _ClassVar[int]
    length_m: float
    shortest_m: float
    longest_m: float
    def __init__(self, length_m: _Optional[float] = ..., shortest_m: _Optional[float] = ..., longest_m: _Optional[float] = ...) -> None: ...

class WheelFinding(_message.Message):
    __slots__ = ("axle", "side", "rail", "defect", "time_s", "peak_m_s2", "clipped", "flats", "period_s", "polygon_order")
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    RAIL_FIELD_NUMBER: _ClassVar[int]
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    PEAK_M_S2_FIELD_NUMBER: _ClassVar[int]
    CLIPPED_FIELD_NUMBER: _ClassVar[int]
    FLATS_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    POLYGON_ORDER_FIELD_NUMBER: _ClassVar[int]
    axle: int
    side: _site_pb2.Side
    rail: _site_pb2.Side
    defect: Defect
    time_s: float
    peak_m_s2: float
    clipped: bool
    flats: _containers.RepeatedCompositeFieldContainer[Flat]
    period_s: float
    polygon_order: int
    def __init__(self, axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., rail: _Optional[_Union[_site_pb2.Side, str]] = ..., defect: _Optional[_Union[Defect, str]] = ..., time_s: _Optional[float] = ..., peak_m_s2: _Optional[float] = ..., clipped: _Optional[bool] = ..., flats: _Optional[_Iterable[_Union[Flat, _Mapping]]] = ..., period_s: _Optional[float] = ..., polygon_order: _Optional[int] = ...) -> None: ...

class TrackFault(_message.Message):
    __slots__ = ("rail", "position_m")
    RAIL_FIELD_NUMBER: _ClassVar[int]
    POSITION_M_FIELD_NUMBER: _ClassVar[int]
    rail: _site_pb2.Side
    position_m: float
    def __init__(self, rail: _Optional[_Union[_site_pb2.Side, str]] = ..., position_m: _Optional[float] = ...) -> None: ...

class Motion(_message.Message):
    __slots__ = ("direction", "speeds_m_s", "accelerations_m_s2")
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SPEEDS_M_S_FIELD_NUMBER: _ClassVar[int]
    ACCELERATIONS_M_S2_FIELD_NUMBER: _ClassVar[int]
    direction: _site_pb2.Direction
    speeds_m_s: _containers.RepeatedScalarFieldContainer[float]
    accelerations_m_s2: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, direction: _Optional[_Union[_site_pb2.Direction, str]] = ..., speeds_m_s: _Optional[_Iterable[float]] = ..., accelerations_m_s2: _Optional[_Iterable[float]] = ...) -> None: ...

class Axles(_message.Message):
    __slots__ = ("position_m", "crossing_times_s", "motion")
    POSITION_M_FIELD_NUMBER: _ClassVar[int]
    CROSSING_TIMES_S_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    position_m: float
    crossing_times_s: _containers.RepeatedScalarFieldContainer[float]
    motion: Motion
    def __init__(self, position_m: _Optional[float] = ..., crossing_times_s: _Optional[_Iterable[float]] = ..., motion: _Optional[_Union[Motion, _Mapping]] = ...) -> None: ...

class WholePassageVerdict(_message.Message):
    __slots__ = ("damage_index", "abnormal", "rail", "severity")
    DAMAGE_INDEX_FIELD_NUMBER: _ClassVar[int]
    ABNORMAL_FIELD_NUMBER: _ClassVar[int]
    RAIL_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    damage_index: float
    abnormal: bool
    rail: _site_pb2.Side
    severity: int
    def __init__(self, damage_index: _Optional[float] = ..., abnormal: _Optional[bool] = ..., rail: _Optional[_Union[_site_pb2.Side, str]] = ..., severity: _Optional[int] = ...) -> None: ...

class Wheel(_message.Message):
    __slots__ = ("vehicle", "axle", "side", "twin_axle")
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    TWIN_AXLE_FIELD_NUMBER: _ClassVar[int]
    vehicle: str
    axle: int
    side: _site_pb2.Side
    twin_axle: int
    def __init__(self, vehicle: _Optional[str] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., twin_axle: _Optional[int] = ...) -> None: ...

class Citation(_message.Message):
    __slots__ = ("book", "version", "rule", "source", "basis", "assumptions")
    BOOK_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    ASSUMPTIONS_FIELD_NUMBER: _ClassVar[int]
    book: str
    version: str
    rule: str
    source: str
    basis: str
    assumptions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, book: _Optional[str] = ..., version: _Optional[str] = ..., rule: _Optional[str] = ..., source: _Optional[str] = ..., basis: _Optional[str] = ..., assumptions: _Optional[_Iterable[str]] = ...) -> None: ...

class Condition(_message.Message):
    __slots__ = ("name", "summary", "value", "lowest", "highest", "level", "action")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LOWEST_FIELD_NUMBER: _ClassVar[int]
    HIGHEST_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    summary: str
    value: float
    lowest: float
    highest: float
    level: Level
    action: str
    def __init__(self, name: _Optional[str] = ..., summary: _Optional[str] = ..., value: _Optional[float] = ..., lowest: _Optional[float] = ..., highest: _Optional[float] = ..., level: _Optional[_Union[Level, str]] = ..., action: _Optional[str] = ...) -> None: ...

class SensorVerdict(_message.Message):
    __slots__ = ("method", "axle", "side", "wheel_diameter_m", "status", "reason", "speed_m_s", "finding", "condition", "simulated_model")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    WHEEL_DIAMETER_M_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SPEED_M_S_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    SIMULATED_MODEL_FIELD_NUMBER: _ClassVar[int]
    method: str
    axle: int
    side: _site_pb2.Side
    wheel_diameter_m: float
    status: Status
    reason: str
    speed_m_s: float
    finding: WheelFinding
    condition: Condition
    simulated_model: bool
    def __init__(self, method: _Optional[str] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., wheel_diameter_m: _Optional[float] = ..., status: _Optional[_Union[Status, str]] = ..., reason: _Optional[str] = ..., speed_m_s: _Optional[float] = ..., finding: _Optional[_Union[WheelFinding, _Mapping]] = ..., condition: _Optional[_Union[Condition, _Mapping]] = ..., simulated_model: _Optional[bool] = ...) -> None: ...

class Alert(_message.Message):
    __slots__ = ("format_version", "id", "passage_id", "site_id", "level", "action", "axle", "side", "rail", "time_s", "limit_m", "length_m", "max_speed_m_s", "citation", "vehicle", "wheel", "condition")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    RAIL_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    LIMIT_M_FIELD_NUMBER: _ClassVar[int]
    LENGTH_M_FIELD_NUMBER: _ClassVar[int]
    MAX_SPEED_M_S_FIELD_NUMBER: _ClassVar[int]
    CITATION_FIELD_NUMBER: _ClassVar[int]
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    WHEEL_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    id: str
    passage_id: str
    site_id: str
    level: Level
    action: str
    axle: int
    side: _site_pb2.Side
    rail: _site_pb2.Side
    time_s: float
    limit_m: float
    length_m: float
    max_speed_m_s: float
    citation: Citation
    vehicle: str
    wheel: Wheel
    condition: Condition
    def __init__(self, format_version: _Optional[int] = ..., id: _Optional[str] = ..., passage_id: _Optional[str] = ..., site_id: _Optional[str] = ..., level: _Optional[_Union[Level, str]] = ..., action: _Optional[str] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., rail: _Optional[_Union[_site_pb2.Side, str]] = ..., time_s: _Optional[float] = ..., limit_m: _Optional[float] = ..., length_m: _Optional[float] = ..., max_speed_m_s: _Optional[float] = ..., citation: _Optional[_Union[Citation, _Mapping]] = ..., vehicle: _Optional[str] = ..., wheel: _Optional[_Union[Wheel, _Mapping]] = ..., condition: _Optional[_Union[Condition, _Mapping]] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("format_version", "passage_id", "recording_name", "site_id", "model_id", "model_learned", "status", "reason", "started_at", "direction", "speed_m_s", "axles", "wheels", "track_faults", "alerts", "whole_passage", "recording_sha256", "recording_size_bytes", "rule_book_id", "consist", "consist_fault", "withheld", "health", "site_state", "site_drifted", "onboard")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    PASSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    RECORDING_NAME_FIELD_NUMBER: _ClassVar[int]
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_LEARNED_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SPEED_M_S_FIELD_NUMBER: _ClassVar[int]
    AXLES_FIELD_NUMBER: _ClassVar[int]
    WHEELS_FIELD_NUMBER: _ClassVar[int]
    TRACK_FAULTS_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    WHOLE_PASSAGE_FIELD_NUMBER: _ClassVar[int]
    RECORDING_SHA256_FIELD_NUMBER: _ClassVar[int]
    RECORDING_SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    RULE_BOOK_ID_FIELD_NUMBER: _ClassVar[int]
    CONSIST_FIELD_NUMBER: _ClassVar[int]
    CONSIST_FAULT_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    SITE_STATE_FIELD_NUMBER: _ClassVar[int]
    SITE_DRIFTED_FIELD_NUMBER: _ClassVar[int]
    ONBOARD_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    passage_id: str
    recording_name: str
    site_id: str
    model_id: str
    model_learned: bool
    status: Status
    reason: str
    started_at: _timestamp_pb2.Timestamp
    direction: _site_pb2.Direction
    speed_m_s: float
    axles: Axles
    wheels: _containers.RepeatedCompositeFieldContainer[WheelFinding]
    track_faults: _containers.RepeatedCompositeFieldContainer[TrackFault]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    whole_passage: WholePassageVerdict
    recording_sha256: str
    recording_size_bytes: int
    rule_book_id: str
    consist: _consist_pb2.Consist
    consist_fault: str
    withheld: _containers.RepeatedCompositeFieldContainer[Alert]
    health: _health_pb2.PassageHealth
    site_state: _site_pb2.SiteState
    site_drifted: bool
    onboard: _containers.RepeatedCompositeFieldContainer[SensorVerdict]
    def __init__(self, format_version: _Optional[int] = ..., passage_id: _Optional[str] = ..., recording_name: _Optional[str] = ..., site_id: _Optional[str] = ..., model_id: _Optional[str] = ..., model_learned: _Optional[bool] = ..., status: _Optional[_Union[Status, str]] = ..., reason: _Optional[str] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., direction: _Optional[_Union[_site_pb2.Direction, str]] = ..., speed_m_s: _Optional[float] = ..., axles: _Optional[_Union[Axles, _Mapping]] = ..., wheels: _Optional[_Iterable[_Union[WheelFinding, _Mapping]]] = ..., track_faults: _Optional[_Iterable[_Union[TrackFault, _Mapping]]] = ..., alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., whole_passage: _Optional[_Union[WholePassageVerdict, _Mapping]] = ..., recording_sha256: _Optional[str] = ..., recording_size_bytes: _Optional[int] = ..., rule_book_id: _Optional[str] = ..., consist: _Optional[_Union[_consist_pb2.Consist, _Mapping]] = ..., consist_fault: _Optional[str] = ..., withheld: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., health: _Optional[_Union[_health_pb2.PassageHealth, _Mapping]] = ..., site_state: _Optional[_Union[_site_pb2.SiteState, str]] = ..., site_drifted: _Optional[bool] = ..., onboard: _Optional[_Iterable[_Union[SensorVerdict, _Mapping]]] = ...) -> None: ...
