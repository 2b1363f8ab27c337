"""Simulated passages at the corners of what the product takes: length, channels and rate."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wheelwatch.files.recordings import write_recording
from wheelwatch.files.site import write_site
from wheelwatch.records.site import SIDES, Accelerometer
from wheelwatch.sim.passage import simulate_passage
from wheelwatch.sim.scenarios import random_site
from wheelwatch.sim.traffic import couple, laagrss, with_flats
from wheelwatch.sim.trains import Train

SPEED_M_S = 25.0


@dataclass(frozen=True)
class Shape:
    """Two-axle wagons of 13.86 m, one axle in 50 with a flat."""

    wagons: int = 12
    channels: int = 10
    """Two are wheel sensors, unless there is only one."""
    sample_rate_hz: float = 10_000

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Return the site file and the recording."""
        rng = np.random.default_rng(20)
        place = random_site(rng, self.sample_rate_hz)
        wheel_sensors = place.site.wheel_sensors if self.channels > 1 else ()
        accelerometers = tuple(
            Accelerometer(f"acc{n + 1}", SIDES[n % 2], round(n // 2 * 0.6, 1), scale=0.3)
            for n in range(self.channels - len(wheel_sensors))
        )
        site = replace(place.site, accelerometers=accelerometers, wheel_sensors=wheel_sensors)
        wheelsets = couple([laagrss(rng)[0] for _ in range(self.wagons)], False, rng)
        train = Train("laagrss", wheelsets, SPEED_M_S, 0.0, 1)
        train = with_flats(train, rng, 1 + self.wagons // 25, lengths_m=(0.04, 0.06))
        folder.mkdir(parents=True, exist_ok=True)
        write_site(site, folder / "site.toml")
        recording = simulate_passage(replace(place, site=site), train, rng)
        write_recording(recording, folder / "train.npz")
        return folder / "site.toml", folder / "train.npz"
