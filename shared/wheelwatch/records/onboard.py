"""Where an onboard unit's sensors are, and which method reads each."""

from dataclasses import dataclass
from typing import Literal

from wheelwatch.records.consist import ConsistVehicle
from wheelwatch.records.site import Accelerometer, Side


@dataclass(frozen=True)
class OnboardSensor:
    """What one method reads of one wheel. `axle` and `side` are the vehicle's own."""

    method: str
    axle: int
    side: Side
    wheel_diameter_m: float
    channels: tuple[str, ...]
    """Accelerations. A sample times `scale` is in `unit`."""
    unit: Literal["m/s2", "g"] = "m/s2"
    scale: float = 1.0
    gyroscopes: tuple[str, ...] = ()
    rad_s_per_count: float = 1.0
    model: str | None = None
    """A trained model's path, or None for the shipped one. Inside a `SiteModel`, its SHA-256."""
    simulated_model: bool = False
    """Set inside a `SiteModel` for the shipped one, which knows only simulated wheels."""

    @property
    def accelerometers(self) -> tuple[Accelerometer, ...]:
        return tuple(
            Accelerometer(name, self.side, 0.0, self.unit, self.scale) for name in self.channels
        )


@dataclass(frozen=True)
class SpeedChannel:
    channel: str
    m_s_per_count: float


@dataclass(frozen=True)
class OnboardUnit:
    """A logger on one vehicle. To the network it is a site, under its `id`."""

    id: str
    vehicle: ConsistVehicle
    sensors: tuple[OnboardSensor, ...]
    speed: SpeedChannel | None = None
    sample_rate_hz: float | None = None
    """For files that do not state their own rate."""
    silent_after_hours: float = 7 * 24
    """Long, because a vehicle can stand for days."""
