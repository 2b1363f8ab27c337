"""Reads and writes `site.toml`."""

from collections import Counter
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from wheelwatch.files.access import reading, writing
from wheelwatch.files.labels import quote_all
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
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_CHANNELS, MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ
from wheelwatch.records.methods import (
    DEFAULT_METHODS,
    HIGHEST_ORDER,
    LOWEST_CUTOFF_HZ,
    Kernel,
    Protocol,
    SeverityMethod,
    WholePassageMethods,
)
from wheelwatch.records.site import Accelerometer, Side, Site, WheelSensor
from wheelwatch.records.spelling import as_key, fold


def read_site(path: Path | str) -> Site:
    """Return the site that a TOML file describes. Raises `InputError`."""
    path = Path(path)
    with reading(path):
        table = read_table(path)
        if is_unit_file(table):
            raise InputError("describes an onboard unit; this command takes a trackside site")
        return site_of(table)


def is_unit_file(table: dict[str, Any]) -> bool:
    return any(as_key(key) in ("vehicle", "axles") for key in table)


def site_of(table: dict[str, Any]) -> Site:
    entry = validated(_SiteEntry, table)
    return Site(
        id=entry.id,
        accelerometers=tuple(Accelerometer(**dict(each)) for each in entry.accelerometers),
        wheel_sensors=tuple(WheelSensor(**dict(each)) for each in entry.wheel_sensors),
        alarm_method=entry.alarm_method,
        sample_rate_hz=entry.sample_rate_hz,
        whole_passage=WholePassageMethods(**dict(entry.whole_passage)),
        silent_after_hours=entry.silent_after_hours,
    )


def write_site(site: Site, path: Path | str) -> None:
    """Write a file that `read_site` reads back as `site`."""
    path = Path(path)
    fields = {key: value for key, value in asdict(site).items() if value not in (None, ())}
    del fields["whole_passage"]
    if chosen := asdict(site.whole_passage).items() - asdict(DEFAULT_METHODS).items():
        fields["whole_passage"] = dict(sorted(chosen))
    with writing(path):
        path.write_text(tomli_w.dumps(fields), encoding="utf-8")


def _known_features(value: str) -> str:
    from wheelwatch.dsp.features import FEATURE_METHODS  # Loads Numba, which most files can spare.

    if value not in FEATURE_METHODS:
        raise ValueError(f"use one of {', '.join(FEATURE_METHODS)}")
    return value


def _rising(values: tuple[float, ...]) -> tuple[float, ...]:
    if any(lower >= higher for lower, higher in pairwise((0, *values))):
        raise ValueError("give lengths above 0 in rising order, such as [25, 50]")
    return values


class _SensorEntry(Entry):
    channel: Text
    position_m: Number


class _AccelerometerEntry(_SensorEntry):
    rail: Annotated[Side, Keyword]
    unit: Annotated[Literal["m/s2", "g"], UnitName] = "m/s2"
    scale: Scale = 1.0
    mount: Annotated[Literal["rail", "sleeper"], Keyword] = "rail"


class _MethodsEntry(Entry):
    features: Annotated[str, Keyword, AfterValidator(_known_features)] = DEFAULT_METHODS.features
    order: int = Field(default=DEFAULT_METHODS.order, strict=True, ge=1, le=HIGHEST_ORDER)
    order_by_aic: bool = Field(default=DEFAULT_METHODS.order_by_aic, strict=True)
    cutoff_hz: Number = Field(default=DEFAULT_METHODS.cutoff_hz, ge=LOWEST_CUTOFF_HZ)
    protocol: Annotated[Protocol, Keyword] = DEFAULT_METHODS.protocol
    severity: Annotated[SeverityMethod | None, Keyword] = DEFAULT_METHODS.severity
    kernel: Annotated[Kernel, Keyword] = DEFAULT_METHODS.kernel
    severity_limits_mm: Annotated[tuple[Number, ...], AfterValidator(_rising)] = (
        DEFAULT_METHODS.severity_limits_mm
    )


class _SiteEntry(Entry):
    id: Id
    accelerometers: Annotated[list[_AccelerometerEntry], Field(min_length=1), Listed]
    wheel_sensors: Annotated[list[_SensorEntry], Listed] = Field([])
    alarm_method: Annotated[Literal["per_wheel", "whole_passage"], Keyword] = "per_wheel"
    sample_rate_hz: Number | None = Field(None, ge=MIN_SAMPLE_RATE_HZ, le=MAX_SAMPLE_RATE_HZ)
    whole_passage: _MethodsEntry = _MethodsEntry()
    silent_after_hours: Number | None = Field(None, gt=0, le=24 * 366)

    @model_validator(mode="after")
    def _check_channels(self) -> Self:
        uses = Counter(fold(each.channel) for each in (*self.accelerometers, *self.wheel_sensors))
        if shared := [channel for channel, count in uses.items() if count > 1]:
            raise ValueError(f"channel {quote_all(shared)} is used twice; give each sensor its own")
        if len(uses) > MAX_CHANNELS:
            raise ValueError(f"has {len(uses)} sensors; use at most {MAX_CHANNELS} channels")
        if self.whole_passage.features == "arx" and len(self.accelerometers) < 2:
            raise ValueError(
                "arx features need a second accelerometer as input; add one, or use ar"
            )
        return self
