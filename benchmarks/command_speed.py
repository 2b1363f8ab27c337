"""The command, as a user waits for it: its start, many files, and two cores."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import Row, tenfold
from benchmarks.shapes import Shape
from wheelwatch.files.recordings import read_recording, write_recording
from wheelwatch.files.site import read_site

FILES = 1000
START_ROUNDS = 5


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        site, recording = Shape().write(Path(name))
        yield from _start_rows(site, recording)

        paths = _copies(site, recording)
        few_s, one_core_s = (_run_s("analyze", site, *paths[:n], cores=1) for n in (100, FILES))
        yield tenfold("`analyze`, 100 to 1,000 files", few_s, one_core_s)
        two_cores_s = _run_s("analyze", site, *paths, cores=2)
        yield Row(
            "`analyze`, 1,000 files, two cores vs one",
            f"{one_core_s / two_cores_s:.2f}x: {two_cores_s:.1f} vs {one_core_s:.1f} s",
            ">= 1.7x",
            one_core_s >= 1.7 * two_cores_s,
        )
        learning_s = (_run_s("learn", site, *paths[:n], cores=2) for n in (100, FILES))
        yield tenfold("`learn`, 100 to 1,000 files", *learning_s)


def _start_rows(site: Path, recording: Path) -> Iterator[Row]:
    imports = [sys.executable, "-c", "import numpy, scipy.signal, numba"]
    rounds_s = [
        (_clock_s(imports), _clock_s(command("--help")), _run_s("analyze", site, recording))
        for _ in range(START_ROUNDS)
    ]
    imports_s, help_s, one_s = map(min, zip(*rounds_s, strict=True))
    yield Row("`--help`", f"{help_s:.2f} s")
    with TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        first_s = _run_s("analyze", site, recording)
    yield Row("`analyze`, the first after an install, which compiles", f"{first_s:.0f} s")
    yield Row(
        "`analyze`, one file, vs importing NumPy, `scipy.signal` and Numba",
        f"{one_s / imports_s:.2f}x the time: {one_s:.2f} vs {imports_s:.2f} s",
        "<= 2x",
        one_s <= 2 * imports_s,
    )


def command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("wheelwatch")), *map(str, arguments)]


def _copies(site: Path, recording: Path) -> list[Path]:
    """Each starts a sample later, so the stores cannot skip it as a repeat."""
    whole = read_recording(recording, read_site(site))
    paths = [recording.with_name(f"{number:04}.npz") for number in range(FILES)]
    for start, path in enumerate(paths):
        channels = {name: samples[start:] for name, samples in whole.channels.items()}
        write_recording(replace(whole, channels=channels), path)
    return paths


def _run_s(*arguments: object, cores: int = 2) -> float:
    """Run it with its default options and an empty store, on so many of the machine's cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with TemporaryDirectory() as store:
            return _clock_s(command(*arguments, "--store", store))
    finally:
        os.sched_setaffinity(0, allowed)


def _clock_s(arguments: list[str]) -> float:
    started_s = time.perf_counter()
    subprocess.run(arguments, check=True, capture_output=True)
    return time.perf_counter() - started_s
