"""What the conicity method takes, knows and says. Conicity has no unit."""

from dataclasses import dataclass

from wheelwatch.records.arrays import Samples
from wheelwatch.records.result import Level, Status
from wheelwatch.records.trained_range import TrainedRange

DEFAULT_LIMIT = 0.40


@dataclass(frozen=True)
class ConicityRecord:
    """One wheelset's lateral acceleration, on straight standard-gauge track at a steady speed."""

    sample_rate_hz: float
    lateral_m_s2: Samples
    speed_m_s: float
    wheel_diameter_m: float


@dataclass(frozen=True)
class ConicityModel:
    network: bytes
    """ONNX. From `features` to the logarithms of the interval's low end, estimate and high end."""
    trained_range: TrainedRange
    speeds_m_s: tuple[float, float]
    wheel_diameters_m: tuple[float, float]
    conicities: tuple[float, float]
    """These three hold the lowest and highest value in training."""
    limit: float = DEFAULT_LIMIT
    """The conicity from which this kind of vehicle has its wheels reprofiled."""


@dataclass(frozen=True)
class ConicityVerdict:
    status: Status
    reason: str | None = None
    """What was not checked, and why. A `defect` can have one too."""
    conicity: float | None = None
    interval: tuple[float, float] | None = None
    """90 %."""
    level: Level | None = None
    action: str | None = None
    """With `level`, set only for a `defect`."""
