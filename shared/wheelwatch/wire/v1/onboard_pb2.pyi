from wheelwatch.wire.v1 import consist_pb2 as _consist_pb2
from wheelwatch.wire.v1 import site_pb2 as _site_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class OnboardSensor(_message.Message):
    __slots__ = ("method", "axle", "side", "wheel_diameter_m", "channels", "unit", "scale", "gyroscopes", "rad_s_per_count", "model", "simulated_model")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    AXLE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    WHEEL_DIAMETER_M_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    GYROSCOPES_FIELD_NUMBER: _ClassVar[int]
    RAD_S_PER_COUNT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SIMULATED_MODEL_FIELD_NUMBER: _ClassVar[int]
    method: str
    axle: int
    side: _site_pb2.Side
    wheel_diameter_m: float
    channels: _containers.RepeatedScalarFieldContainer[str]
    unit: _site_pb2.Unit
    scale: float
    gyroscopes: _containers.RepeatedScalarFieldContainer[str]
    rad_s_per_count: float
    model: str
    simulated_model: bool
    def __init__(self, method: _Optional[str] = ..., axle: _Optional[int] = ..., side: _Optional[_Union[_site_pb2.Side, str]] = ..., wheel_diameter_m: _Optional[float] = ..., channels: _Optional[_Iterable[str]] = ..., unit: _Optional[_Union[_site_pb2.Unit, str]] = ..., scale: _Optional[float] = ..., gyroscopes: _Optional[_Iterable[str]] = ..., rad_s_per_count: _Optional[float] = ..., model: _Optional[str] = ..., simulated_model: _Optional[bool] = ...) -> None: ...

class SpeedChannel(_message.Message):
    __slots__ = ("channel", "m_s_per_count")
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    M_S_PER_COUNT_FIELD_NUMBER: _ClassVar[int]
    channel: str
    m_s_per_count: float
    def __init__(self, channel: _Optional[str] = ..., m_s_per_count: _Optional[float] = ...) -> None: ...

class OnboardUnit(_message.Message):
    __slots__ = ("id", "vehicle", "sensors", "speed", "sample_rate_hz", "silent_after_hours")
    ID_FIELD_NUMBER: _ClassVar[int]
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    SENSORS_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    SILENT_AFTER_HOURS_FIELD_NUMBER: _ClassVar[int]
    id: str
    vehicle: _consist_pb2.ConsistVehicle
    sensors: _containers.RepeatedCompositeFieldContainer[OnboardSensor]
    speed: SpeedChannel
    sample_rate_hz: float
    silent_after_hours: float
    def __init__(self, id: _Optional[str] = ..., vehicle: _Optional[_Union[_consist_pb2.ConsistVehicle, _Mapping]] = ..., sensors: _Optional[_Iterable[_Union[OnboardSensor, _Mapping]]] = ..., speed: _Optional[_Union[SpeedChannel, _Mapping]] = ..., sample_rate_hz: _Optional[float] = ..., silent_after_hours: _Optional[float] = ...) -> None: ...
