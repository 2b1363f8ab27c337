"""What the wear method takes, knows and says."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wheelwatch.records.arrays import FloatArray, Samples
from wheelwatch.records.result import Level, Status
from wheelwatch.records.severity import SupportVectorMachine
from wheelwatch.records.trained_range import TrainedRange

Picture = NDArray[np.uint8]
"""Grey levels, of shape (height, width)."""
WearState = Literal["new", "low", "medium", "severe"]

WEAR_STATES: tuple[WearState, ...] = ("new", "low", "medium", "severe")
"""Nearest to none, a third, two thirds and all of a life used."""
ACCELEROMETERS = ("ax", "ay", "az")
GYROSCOPES = ("gx", "gy", "gz")


@dataclass(frozen=True)
class WearRecord:
    sample_rate_hz: float
    channels: Mapping[str, Samples]
    """In m/s2 and rad/s, under the model's names."""
    tread: Picture | None = None
    speed_m_s: float | None = None
    """No input of the networks. It is only checked against the speeds in training."""


@dataclass(frozen=True)
class Sensor:
    """What a model's records hold, and how they are cut."""

    sample_rate_hz: float
    window_samples: int
    accelerometers: tuple[str, ...] = ACCELEROMETERS
    """Remaining life is read from the first, which the paper points along the track."""
    gyroscopes: tuple[str, ...] = GYROSCOPES

    @property
    def channels(self) -> tuple[str, ...]:
        return self.accelerometers + self.gyroscopes


@dataclass(frozen=True)
class StateModel:
    mean: FloatArray
    deviation: FloatArray
    loadings: FloatArray
    """Shape (components, features), for the standardised features."""
    explained: FloatArray
    """Each component's share of the variance."""
    machine: SupportVectorMachine


@dataclass(frozen=True)
class PictureModel:
    network: bytes
    """Like `WearModel.network`, with the damage ratio as one more feature."""
    shape: tuple[int, int]
    damage_ratios: tuple[float, float]
    """The lowest and highest in training."""


@dataclass(frozen=True)
class WearModel:
    sensor: Sensor
    trained_range: TrainedRange
    states: StateModel
    network: bytes
    """ONNX. From `features` to the low end, estimate and high end of the share of life left."""
    with_picture: PictureModel | None
    typical_life: float
    """The median life of the wheels in training."""
    life_unit: str
    speeds_m_s: tuple[float, float] | None = None
    """The lowest and highest in training, if they were stated."""


@dataclass(frozen=True)
class WearVerdict:
    status: Status
    reason: str | None = None
    """What was not checked, and why. A `defect` can have one too."""
    state: WearState | None = None
    life_left: float | None = None
    """From 1 for a new wheel to 0 at its limit."""
    interval: tuple[float, float] | None = None
    """90 %."""
    damage_ratio: float | None = None
    """From 0 to 1. None unless a picture was used."""
    level: Level | None = None
    action: str | None = None
    """With `level`, set only for a `defect`."""
