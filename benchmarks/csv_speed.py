"""Reading a CSV recording, beside `pandas.read_csv`: `python -m benchmarks.csv_speed`.

Polars fixes its threads when it is imported, so each figure comes from a process of its own.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.harness import Row, report
from wheelwatch.files.recordings import read_recording
from wheelwatch.records.site import Accelerometer, Site

TITLE = "A CSV recording, checked and timed, beside pandas.read_csv"
SPEEDUP = 2
RATE_HZ = 10_000
CONSTANT_MB = 100
_RACED_BYTES = 35e6
_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    channels: int
    decimals: int | None = 3
    """None is full precision."""
    clock: str | None = "time_s"
    separator: str = ","
    pandas_options: dict[str, Any] = field(default_factory=dict)
    """Only what pandas needs to find the numbers at all."""
    has_target: bool = True


_STAMPED = Case("timestamps, 1 channel", 200_000, 1, clock="timestamp")
SMALLER = Case("time, 1 channel", 1_400_000, 1)
LARGER = replace(SMALLER, rows=10 * SMALLER.rows)
CASES = (
    Case("time, 32 channels", 30_000, 32),
    Case("time, 32 channels, 17 digits", 12_000, 32, None),
    Case("32 channels of integers", 50_000, 32, 0, None),
    Case("1 channel of integers", 1_500_000, 1, 0, None),
    Case("time, 1 channel, 17 digits", 250_000, 1, None),
    Case("time, 8 channels, 1,5;2,5", 100_000, 8, 3, "time_s", ";", {"sep": ";", "decimal": ","}),
    Case("time, 8 channels, spaces", 100_000, 8, 3, "time_s", " ", {"sep": " "}),
    SMALLER,
    LARGER,
    replace(_STAMPED, pandas_options={"parse_dates": ["timestamp"]}),
    replace(_STAMPED, name="timestamps, which pandas leaves as text", has_target=False),
    Case("time, 3 channels", 10_000, 3, has_target=False),
)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for case in CASES:
            _write(case, _path(folder, case))
        processor_s = _in_a_process("processor", folder, POLARS_MAX_THREADS="1")
        clock_s = _in_a_process("clock", folder)
        peak_mb = _in_a_process("memory", folder)
        sizes_mb = [_path(folder, case).stat().st_size / 1e6 for case in CASES]
    for case, size_mb, (ours_s, peer_s), one in zip(
        CASES, sizes_mb, clock_s, processor_s, strict=True
    ):
        measured = (
            f"{peer_s / ours_s:.2f}x: {1e3 * ours_s:.1f} vs {1e3 * peer_s:.1f} ms; "
            f"one thread {one[1] / one[0]:.1f}x"
        )
        name = f"CSV vs pandas: {case.name}, {size_mb:.{size_mb < 1:d}f} MB"
        if case.has_target:
            yield Row(name, measured, f">= {SPEEDUP}x", peer_s >= SPEEDUP * ours_s)
        else:
            yield Row(name, measured)
    growth = processor_s[CASES.index(LARGER)][0] / processor_s[CASES.index(SMALLER)][0]
    yield Row("CSV, ten times the rows", f"{growth:.1f}x the time", "<= 12x", growth <= 12)
    most_mb = 3 * 4 * LARGER.rows * LARGER.channels / 1e6 + CONSTANT_MB
    name = "CSV, memory for the largest"
    yield Row(name, f"{peak_mb:.0f} MB", f"<= {most_mb:.0f} MB", peak_mb <= most_mb)


def _path(folder: str, case: Case) -> Path:
    return Path(folder) / f"{CASES.index(case)}.csv"


def _write(case: Case, path: Path) -> None:
    import polars as pl

    random, columns = np.random.default_rng(case.rows), {}
    if case.clock == "timestamp":
        start = np.datetime64("2025-03-01T12:00:50", "us")
        columns[case.clock] = start + np.arange(case.rows) * (10**6 // RATE_HZ)
    elif case.clock:
        columns[case.clock] = np.arange(case.rows) / RATE_HZ
    for sensor in _site(case).accelerometers:
        values = random.normal(0, 600 if case.decimals == 0 else 20, case.rows)
        if case.decimals is not None:
            values = values.round(case.decimals) if case.decimals else values.astype(np.int16)
        columns[sensor.channel] = values
    pl.DataFrame(columns).write_csv(
        path, separator=case.separator, decimal_comma=case.separator == ";"
    )


def _site(case: Case) -> Site:
    sensors = tuple(Accelerometer(f"acc{n + 1}", "left", n) for n in range(case.channels))
    return Site("bench", sensors, sample_rate_hz=RATE_HZ)


def _in_a_process(figure: str, folder: str, **environment: str) -> Any:
    command = [sys.executable, "-m", "benchmarks.csv_speed", figure, folder]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def _race(case: Case, path: Path, timer: Callable[[], float]) -> list[float]:
    """Return the best time of each reader, over rounds in which the two take turns."""
    import pandas as pd

    if timer is time.process_time:
        pd.set_option("mode.max_threads", 1)
    site = _site(case)
    readers = (lambda: read_recording(path, site), lambda: pd.read_csv(path, **case.pandas_options))
    best_s = [np.inf, np.inf]
    for _ in range(int(np.clip(_RACED_BYTES / path.stat().st_size, 2, _MOST_ROUNDS))):
        for index, read in enumerate(readers):
            started_s = timer()
            read()
            best_s[index] = min(best_s[index], timer() - started_s)
    return best_s


def _added_peak_mb(folder: str) -> float:
    def peak_mb() -> float:
        return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3

    read_recording(_path(folder, CASES[-1]), _site(CASES[-1]))
    before_mb = peak_mb()
    read_recording(_path(folder, LARGER), _site(LARGER))
    return peak_mb() - before_mb


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["memory", folder]:
            print(_added_peak_mb(folder))
        case [figure, folder]:
            timer = time.process_time if figure == "processor" else time.perf_counter
            print(json.dumps([_race(case, _path(folder, case), timer) for case in CASES]))
        case _:
            raise SystemExit(report(TITLE, rows()))
