"""The mapping between a frozen record and the message with the same name and field names.

| in a record      | in a message                                     |
| ---------------- | ------------------------------------------------ |
| `X | None`       | an `optional` or message field, or an enum's 0   |
| `tuple[X, ...]`  | `repeated X`                                     |
| `Literal["a"]`   | an enum with a value whose name ends in `_A`     |
| `datetime`       | `google.protobuf.Timestamp`                      |
| an array         | `Array`, or repeated numbers for one dimension   |
| another record   | its message                                      |
"""

import dataclasses
import functools
import re
from collections.abc import Callable
from datetime import UTC, datetime
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from google.protobuf.descriptor import EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from numpy.typing import NDArray

from wheelwatch.records.result import DIRECTION_NAMES
from wheelwatch.wire.v1.array_pb2 import Array


@dataclasses.dataclass(frozen=True)
class _Converter:
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


@dataclasses.dataclass(frozen=True)
class _Field:
    name: str
    converter: _Converter
    is_set: Callable[[Any], bool]
    may_be_none: bool
    has_default: bool


def to_fields(record: Any, message_type: Any) -> dict[str, Any]:
    """Return the keyword arguments that build `record`'s message, given its descriptor."""
    return {
        field.name: field.converter.write(value)
        for field in _fields(record.__class__, message_type)
        if (value := getattr(record, field.name)) is not None
    }


def to_record(record_type: type, message: Message) -> Any:
    """Build a record. Raises ValueError or TypeError when the message cannot be one."""
    values = {}
    for field in _fields(record_type, message.DESCRIPTOR):
        if field.is_set(message):
            values[field.name] = field.converter.read(getattr(message, field.name))
        elif field.may_be_none:
            values[field.name] = None
        elif not field.has_default:
            raise ValueError(f"{record_type.__name__}.{field.name} is missing")
    return record_type(**values)


@functools.cache
def _fields(record_type: type, message_type: Any) -> tuple[_Field, ...]:
    hints = get_type_hints(record_type)
    fields = []
    for field in dataclasses.fields(record_type):
        descriptor = message_type.fields_by_name[field.name]
        hint = hints[field.name]
        may_be_none = get_origin(hint) in (Union, UnionType)
        if may_be_none:
            (hint,) = (each for each in get_args(hint) if each is not NoneType)
        has_default = not (field.default is field.default_factory is dataclasses.MISSING)
        converter = _converter(hint, descriptor)
        fields.append(_Field(field.name, converter, _is_set(descriptor), may_be_none, has_default))
    return tuple(fields)


def _is_set(field: FieldDescriptor) -> Callable[[Any], bool]:
    if field.has_presence:
        return lambda message: bool(message.HasField(field.name))
    if field.enum_type is not None and not field.is_repeated:
        return lambda message: bool(getattr(message, field.name))
    return lambda message: True


def _converter(hint: Any, field: FieldDescriptor) -> _Converter:
    origin = get_origin(hint)
    if origin is tuple:
        item = _converter(get_args(hint)[0], field)
        return _Converter(
            lambda values: [item.write(value) for value in values],
            lambda values: tuple(item.read(value) for value in values),
        )
    if origin is Literal and field.enum_type is not None:
        return _enum_converter(get_args(hint), field.enum_type)
    if field.message_type is Array.DESCRIPTOR:
        return _Converter(_write_array, _read_array)
    if hint is datetime:
        return _Converter(lambda time: time, lambda stamp: stamp.ToDatetime(tzinfo=UTC))
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _Converter(
            lambda record: to_fields(record, field.message_type),
            lambda message: to_record(hint, message),
        )
    if hint in (bool, float, int, str):
        # The call turns NumPy's scalars, which protobuf refuses, into Python's.
        return _Converter(hint, hint)
    if field.is_repeated and field.type == field.TYPE_DOUBLE:
        return _Converter(lambda array: array.tolist(), lambda values: np.array(values, float))
    raise NotImplementedError(f"{field.full_name} cannot hold {hint}")


def _enum_converter(choices: tuple[Any, ...], enum: EnumDescriptor) -> _Converter:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    numbers = {}
    for choice in choices:
        name = re.sub(r"\W", "_", DIRECTION_NAMES.get(choice, choice)).upper()
        numbers[choice] = enum.values_by_name[prefix + name].number
    by_number = {number: choice for choice, number in numbers.items()}

    def read(number: int) -> Any:
        if number not in by_number:
            raise ValueError(f"{enum.name} {number} is unknown to this version of wheelwatch")
        return by_number[number]

    return _Converter(numbers.__getitem__, read)


def _write_array(array: NDArray[Any]) -> Array:
    return Array(dtype=array.dtype.str, shape=array.shape, data=array.tobytes())


def _read_array(message: Array) -> NDArray[Any]:
    if not re.fullmatch(r"[<>|][biuf]\d", message.dtype):
        raise ValueError(f"an array of {message.dtype[:20]!r} holds no numbers")
    # The copy is writable like the original, so compiled kernels need no second specialisation.
    return np.frombuffer(message.data, message.dtype).reshape(tuple(message.shape)).copy()
