"""Trains from one wagon to 1,000 axles, and sites from one channel to 32."""

from dataclasses import replace
from functools import cache

import numpy as np

from stack.traffic import PLACE, Passing
from wheelwatch.records.consist import Consist, ConsistVehicle
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import SIDES, Accelerometer, Site
from wheelwatch.sim.passage import SimulatedSite, simulate_passage
from wheelwatch.sim.traffic import random_train, with_flats

AXLES = (2, 100, 1000)
KEEPER = "NORTH"
_PART_AXLES, _WAGON_AXLES = 10, 2


def train(axles: int) -> Passing:
    """Return the same five wagons, one with a flat, over and over. Each wagon has its number."""
    part = five_wagons(PLACE, min(axles, _PART_AXLES))
    wagons = tuple(
        ConsistVehicle(f"WW {number + 1}", _WAGON_AXLES, "forward", 0.92, "wagon", KEEPER)
        for number in range(axles // _WAGON_AXLES)
    )
    return Passing(repeated(part, max(axles // _PART_AXLES, 1)), Consist(wagons))


def repeated(part: Recording, times: int) -> Recording:
    return replace(part, channels={name: np.tile(x, times) for name, x in part.channels.items()})


@cache
def five_wagons(place: SimulatedSite, axles: int = _PART_AXLES) -> Recording:
    rng = np.random.default_rng(0)
    whole = random_train(rng, "laagrss", speed_kmh=100, smooth=True)
    front = replace(whole, wheelsets=whole.wheelsets[:axles], acceleration_m_s2=0.0)
    return simulate_passage(place, with_flats(front, rng, lengths_m=(0.05, 0.06)), rng)


def with_channels(channels: int) -> SimulatedSite:
    """Two of the channels are wheel sensors, if that leaves any."""
    wheel_sensors = PLACE.site.wheel_sensors if channels > 2 else ()
    accelerometers = tuple(
        Accelerometer(f"acc{number}", SIDES[number % 2], 0.6 * (number // 2), scale=0.3)
        for number in range(channels - len(wheel_sensors))
    )
    return replace(PLACE, site=Site(f"{channels}-channels", accelerometers, wheel_sensors))


def at_rate(rate_khz: int) -> SimulatedSite:
    return replace(PLACE, sample_rate_hz=1e3 * rate_khz)
