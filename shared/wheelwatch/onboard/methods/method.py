"""What a method is handed, and what it must provide."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from wheelwatch.records.arrays import Samples
from wheelwatch.records.conicity import ConicityVerdict
from wheelwatch.records.onboard import OnboardSensor
from wheelwatch.records.result import Condition, SensorVerdict
from wheelwatch.records.wear import WearVerdict

Model = TypeVar("Model")


@dataclass(frozen=True)
class Signals:
    """One sensor's part of a recording, in SI units. Missing samples are NaN."""

    sensor: OnboardSensor
    sample_rate_hz: float
    channels: tuple[Samples, ...]
    """The accelerations, and then the gyroscopes."""
    speeds_m_s: Samples | None
    """Never negative. None when the recording has no speed."""


@dataclass(frozen=True)
class Method(Generic[Model]):
    model_type: type[Model]
    shipped_model: Path
    judge: Callable[[Signals, Model, SensorVerdict], SensorVerdict]
    """Fills in the verdict that it is handed, or raises InputError with why it cannot."""
    channel_counts: Callable[[Model], tuple[int, int]] = lambda _: (1, 0)
    """How many accelerations and gyroscopes the model takes."""
    needs_speed: bool = False
    measures_condition: bool = True
    """False for a method whose findings the rule book judges, as it does a site's."""


def with_condition(
    blank: SensorVerdict,
    found: ConicityVerdict | WearVerdict,
    value: float | None,
    summary: Callable[[float, float], str],
) -> SensorVerdict:
    """Fill in the verdict. `summary` gets the ends of the interval, if the value was measured."""
    verdict = replace(blank, status=found.status, reason=found.reason)
    if found.interval is None:
        return verdict
    low, high = found.interval
    condition = Condition(
        blank.method, summary(low, high), value, low, high, found.level, found.action
    )
    return replace(verdict, condition=condition)
