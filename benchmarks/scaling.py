"""How a verdict's time and memory grow with the axles, the samples and the channels."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from benchmarks.harness import Row, race, tenfold
from benchmarks.passage_speed import with_yule_walker
from benchmarks.shapes import Shape
from wheelwatch.files.model_file import read_model
from wheelwatch.files.recordings import read_recording
from wheelwatch.files.site import read_site
from wheelwatch.onboard.flats import SHIPPED_MODEL
from wheelwatch.onboard.flats.judging import judge_axle_box
from wheelwatch.records.axle_box import FlatsModel
from wheelwatch.sim.axle_box import AxleBoxSensor, simulate_axle_box
from wheelwatch.sim.rides import random_ride, spread_flats, with_left_wheel
from wheelwatch.wayside.passage_features import extract_passage_features
from wheelwatch.wayside.quality import check_recording
from wheelwatch_services.api import Analyzer

ROUNDS = 3
CONSTANT_BYTES = 30_000_000
SHAPES = {
    "2 axles": Shape(wagons=1),
    "430 m": Shape(wagons=31),
    "4.3 km": Shape(wagons=310),
    "1 channel": Shape(channels=1),
    "32 channels": Shape(channels=32),
    "2 kHz": Shape(sample_rate_hz=2_000),
    "5 kHz": Shape(sample_rate_hz=5_000),
    "50 kHz": Shape(sample_rate_hz=50_000),
    "32 channels, 50 kHz, 430 m": Shape(31, 32, 50_000),
}


class Cost(NamedTuple):
    time_s: float
    peak_bytes: int


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        files = {name: shape.write(Path(folder, name)) for name, shape in SHAPES.items()}
        times_s = {}
        for name, (site, path) in files.items():
            recording = read_recording(path, read_site(site))
            cost = _verdict_cost(site, path)
            times_s[name] = cost.time_s
            yield _row(f"verdict, {name}", cost, 4 * recording.samples * len(recording.channels))
        yield tenfold("verdict, 62 to 620 axles", times_s["430 m"], times_s["4.3 km"])
        yield tenfold("verdict, 5 to 50 kHz", times_s["5 kHz"], times_s["50 kHz"])
        for name in ("2 axles", "4.3 km", "1 channel", "32 channels", "2 kHz", "50 kHz"):
            yield _against_yule_walker(name, *files[name])
    yield from _axle_box_rows()


def _verdict_cost(site: Path, path: Path) -> Cost:
    costs = []
    for _ in range(ROUNDS):
        # A store of its own, where the file is no repeat.
        with Analyzer(site) as analyzer:
            started_s = time.process_time()
            assert analyzer.analyze(path).status == "defect"
            costs.append(time.process_time() - started_s)
    with Analyzer(site) as analyzer:
        return Cost(min(costs), _peak_bytes(partial(analyzer.analyze, path)))


def _against_yule_walker(name: str, site_file: Path, path: Path) -> Row:
    site = read_site(site_file)
    vibration = check_recording(site, read_recording(path, site)).vibration
    assert vibration is not None
    ours = partial(extract_passage_features, vibration, None)
    title = f"filter + AR(40) vs `yule_walker`, {name}"
    return race(title, ours, with_yule_walker(vibration), speedup=None, rounds=5)


def _axle_box_rows() -> Iterator[Row]:
    rng, model = np.random.default_rng(3), read_model(FlatsModel, SHIPPED_MODEL)
    ride = replace(random_ride(rng, 25, 0.43, 185), acceleration_m_s2=0.0)
    ride = with_left_wheel(ride, flats=spread_flats(rng, [0.05]))
    record = simulate_axle_box(ride, AxleBoxSensor(), rng)
    values = resample_poly(record.acceleration_m_s2, 25, 1).astype(np.float32)
    costs = []
    for repeats in (3, 30):
        samples = np.tile(values, repeats)
        longer = replace(record, acceleration_m_s2=samples, sample_rate_hz=50_000)
        judge_axle_box(longer, model)
        started_s = time.process_time()
        assert judge_axle_box(longer, model).flats
        time_s = time.process_time() - started_s
        peak_bytes = samples.nbytes + _peak_bytes(partial(judge_axle_box, longer, model))
        costs.append(Cost(time_s, peak_bytes))
    yield _row("axle box, 10 minutes at 50 kHz", costs[1], samples.nbytes)
    yield tenfold("axle box, 1 to 10 minutes", costs[0].time_s, costs[1].time_s)


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes


def _row(name: str, cost: Cost, size_bytes: int) -> Row:
    return Row(
        name,
        f"{1e3 * cost.time_s:.0f} ms; {cost.peak_bytes / 1e6:.0f} MB for {size_bytes / 1e6:.1f} MB",
        f"<= 3x + {CONSTANT_BYTES / 1e6:.0f} MB",
        cost.peak_bytes <= 3 * size_bytes + CONSTANT_BYTES,
    )
