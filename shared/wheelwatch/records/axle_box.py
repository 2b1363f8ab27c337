"""A record from one axle box, what is found in it, and the model that judges it."""

from dataclasses import dataclass
from typing import Literal

from wheelwatch.records.arrays import Samples
from wheelwatch.records.findings import Defect, Flat

Architecture = Literal["lenet5", "resnet20", "mobilenet-v3", "deep-svdd"]


@dataclass(frozen=True)
class AxleBoxRecord:
    acceleration_m_s2: Samples
    """Vertical, either way up, with or without gravity. Missing samples are NaN."""
    sample_rate_hz: float
    wheel_diameter_m: float
    speed_m_s: Samples | float | None = None
    """One value, or one a sample. It need only be right to a few per cent."""


@dataclass(frozen=True)
class Screening:
    """An image network's opinion: is the wheel beyond the Korean rule?"""

    architecture: Architecture
    score: float
    """Above 0 for a wheel that it takes to be beyond the rule."""


@dataclass(frozen=True)
class AxleBoxVerdict:
    status: Literal["clear", "defect", "not_measured"]
    reason: str | None = None
    """Why it was not measured, or what limits the verdict."""
    flats: tuple[Flat, ...] = ()
    """Longest first."""
    polygon_hz: float | None = None
    """The frequency at which a polygon shakes the axle box. None without a polygon."""
    polygon_order: int | None = None
    """None also for a polygon on a wheel whose speed is unknown."""
    speed_m_s: float | None = None
    """The mean: as the signal shows it, or else as stated."""
    peak_m_s2: float | None = None
    clipped: bool = False
    """The signal passed the sensor's range, so the peak and the lengths are lower bounds."""
    screening: Screening | None = None

    @property
    def defect(self) -> Defect | None:
        """`unknown` where only an image network finds fault with the wheel."""
        if self.status != "defect":
            return None
        return "flat" if self.flats else "polygon" if self.polygon_hz else "unknown"


@dataclass(frozen=True)
class TrainedRange:
    """Each pair is the lowest and the highest value."""

    speed_m_s: tuple[float, float]
    wheel_diameter_m: tuple[float, float]
    lowest_sample_rate_hz: float


@dataclass(frozen=True)
class ImageNetwork:
    architecture: Architecture
    onnx: bytes
    """From `images` of shape (turns, 32, 32) to one score a turn."""
    trained_on: TrainedRange
    decides: bool
    """Its opinion can make a defect. Not so for one that has seen only simulated wheels."""


@dataclass(frozen=True)
class FlatsModel:
    sizer: bytes
    """ONNX, from an impact's `features` to its log odds of being a flat and 3 log lengths."""
    trained_on: TrainedRange
    images: ImageNetwork
    length_scale: float = 1.0
    """Workshop lengths over the sizer's."""
