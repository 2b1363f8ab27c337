"""Reads an onboard unit's TOML file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from wheelwatch.files.access import reading
from wheelwatch.files.labels import SPEED_M_S, quote, quote_all
from wheelwatch.files.site import is_unit_file, site_of
from wheelwatch.files.toml_entries import (
    Entry,
    Id,
    Keyword,
    Listed,
    Number,
    Scale,
    Text,
    UnitName,
    read_table,
    validated,
)
from wheelwatch.records.consist import ConsistVehicle, VehicleClass
from wheelwatch.records.limits import MAX_CHANNELS, MAX_SAMPLE_RATE_HZ, MIN_ONBOARD_SAMPLE_RATE_HZ
from wheelwatch.records.onboard import OnboardSensor, OnboardUnit, SpeedChannel
from wheelwatch.records.site import Side, Site
from wheelwatch.records.spelling import fold
from wheelwatch.records.user_text import checked_text
from wheelwatch.records.vehicle_numbers import tag_number


def read_site_or_unit(path: Path | str) -> Site | OnboardUnit:
    """A file that names a vehicle describes an onboard unit. Raises `InputError`."""
    path = Path(path)
    with reading(path):
        table = read_table(path)
        if not is_unit_file(table):
            return site_of(table)
        entry = validated(_UnitEntry, table)
    speed = None
    if entry.speed_channel and entry.speed_unit:
        speed = SpeedChannel(entry.speed_channel, entry.speed_scale * SPEED_M_S[entry.speed_unit])
    vehicle = ConsistVehicle(
        entry.vehicle,
        entry.axles,
        "forward",
        entry.wheel_diameter_m,
        entry.vehicle_class,
        entry.keeper,
    )
    sensors = tuple(
        replace(
            OnboardSensor(**dict(each)),
            wheel_diameter_m=each.wheel_diameter_m or entry.wheel_diameter_m,
            model=each.model and str(path.parent / each.model),
        )
        for each in entry.sensors
    )
    return OnboardUnit(
        entry.id, vehicle, sensors, speed, entry.sample_rate_hz, entry.silent_after_hours
    )


def _vehicle(text: str) -> str:
    if number := tag_number(text):
        return number
    raise ValueError("give the vehicle's number, as its consists do")


def _speed_unit(unit: str) -> str:
    if unit not in SPEED_M_S:
        raise ValueError(f"use one of {', '.join(SPEED_M_S)}")
    return unit


_Diameter = Annotated[Number, Field(ge=0.2, le=2.5)]
_Names = Annotated[
    tuple[Text, ...], BeforeValidator(lambda value: value if type(value) is list else [value])
]


class _SensorEntry(Entry):
    method: Annotated[str, Keyword]
    axle: int = Field(ge=1)
    side: Annotated[Side, Keyword]
    channels: Annotated[_Names, Field(min_length=1)]
    wheel_diameter_m: _Diameter | None = None
    unit: Annotated[Literal["m/s2", "g"], UnitName] = "m/s2"
    scale: Scale = 1.0
    gyroscopes: _Names = ()
    rad_s_per_count: Scale = 1.0
    model: Text | None = None


class _UnitEntry(Entry):
    id: Id
    vehicle: Annotated[Text, AfterValidator(_vehicle)]
    axles: int = Field(ge=1, le=128)
    wheel_diameter_m: _Diameter
    sensors: Annotated[list[_SensorEntry], Field(min_length=1), Listed]
    vehicle_class: Annotated[VehicleClass | None, Keyword] = None
    keeper: Annotated[Text, AfterValidator(lambda name: checked_text(name, "it"))] | None = None
    speed_channel: Text | None = None
    speed_unit: Annotated[str, UnitName, AfterValidator(_speed_unit)] | None = None
    speed_scale: Scale = 1.0
    sample_rate_hz: Number | None = Field(
        None, ge=MIN_ONBOARD_SAMPLE_RATE_HZ, le=MAX_SAMPLE_RATE_HZ
    )
    silent_after_hours: Number = Field(OnboardUnit.silent_after_hours, gt=0, le=24 * 366)

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        places = Counter((each.method, each.axle, each.side) for each in self.sensors)
        for (method, axle, side), count in places.items():
            if axle > self.axles:
                raise ValueError(f"a sensor is on axle {axle}; count 1 to {self.axles}")
            if count > 1:
                raise ValueError(
                    f"axle {axle} {side} has {count} {quote(method)} sensors; keep one"
                )
        return self

    @model_validator(mode="after")
    def _check_channels(self) -> Self:
        if bool(self.speed_channel) != bool(self.speed_unit):
            raise ValueError('give speed_channel together with speed_unit, such as "km/h"')
        uses: set[tuple[str, object]] = set()
        for each in self.sensors:
            names = (*each.channels, *each.gyroscopes)
            if len(set(names)) < len(names):
                raise ValueError(f"a sensor lists one of {quote_all(names)} twice; list it once")
            wheel = (each.axle, each.side)
            uses |= {(name, (wheel, each.unit, each.scale)) for name in each.channels}
            uses |= {(name, (wheel, each.rad_s_per_count)) for name in each.gyroscopes}
        uses |= {(self.speed_channel, "speed")} if self.speed_channel else set()
        counts = Counter(fold(name) for name, _ in uses)
        if shared := sorted(name for name, count in counts.items() if count > 1):
            raise ValueError(
                f"channel {quote_all(shared)} is used in two ways; methods can share one only "
                "on the same wheel, with the same spelling, unit and scale"
            )
        if len(counts) > MAX_CHANNELS:
            raise ValueError(f"has {len(counts)} channels; use at most {MAX_CHANNELS} in one unit")
        return self
