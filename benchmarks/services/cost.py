"""Processor time, peak rate and delay of the services, beside a warm `analyze`."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.harness import Row
from benchmarks.passage_speed import PLACE, benchmark_passage
from benchmarks.services.load import Load, default_network
from stack.network import SIX, Network
from stack.servers.group import Servers
from stack.traffic import as_new_passage
from wheelwatch.files.recordings import write_recording
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Result
from wheelwatch_services.local.analysis import analyze_file
from wheelwatch_services.local.models import general_model
from wheelwatch_services.store.stores import Stores

DESIGN_POINT_PASSAGES_S = 30_000 / 86_400
_WARM_UP_S = 10
_PEAK_S = 15
_IN_FLIGHT = 12
_TIMED_PASSAGES = 500
_ANALYSED_FILES = 30


def rows(servers: Servers) -> Iterator[Row]:
    recording = benchmark_passage()
    with default_network(servers) as network:
        load = Load(network, PLACE.site, recording)
        network.start(SIX)
        load.send_one()
        load.saturate(_IN_FLIGHT, _WARM_UP_S)
        peak_s = load.saturate(_IN_FLIGHT, _PEAK_S)

        # Before and after, so that a change in the machine's speed affects both sides.
        analyze_ms = _warm_analyze_ms(recording) / 2
        before_s = _processor_times_s(network)
        delays_s = load.on_schedule([2 / peak_s] * _TIMED_PASSAGES)
        used_ms = 1e3 * (_processor_times_s(network) - before_s) / _TIMED_PASSAGES
        analyze_ms += _warm_analyze_ms(recording) / 2
        gaps_s = np.random.default_rng(0).exponential(2 / peak_s, _TIMED_PASSAGES)
        random_delays_s = load.on_schedule(gaps_s)
        assert all(result.alerts for result in network.listener.heard(Result))

    yield Row("warm analyze, CPU a passage", f"{analyze_ms:.1f} ms")
    for name, each_ms in zip(SIX, used_ms, strict=True):
        yield Row(f"{name}, CPU a passage", f"{each_ms:.1f} ms")
    ratio = used_ms.sum() / analyze_ms
    yield Row(
        "services, CPU a passage", f"{ratio:.2f}x: {used_ms.sum():.1f} ms", "<= 2x", ratio <= 2
    )
    yield Row("peak rate", f"{peak_s:.1f}/s: {peak_s / DESIGN_POINT_PASSAGES_S:.0f}x design point")
    for arrivals, each_s in (("even", delays_s), ("random", random_delays_s)):
        median_ms, p99_ms = 1e3 * np.percentile(each_s, [50, 99])
        measured = f"{p99_ms / analyze_ms:.1f}x: {p99_ms:.0f} ms, median {median_ms:.0f}"
        yield Row(f"p99 at half of peak, {arrivals}", measured, "<= 10x", p99_ms <= 10 * analyze_ms)


def _processor_times_s(network: Network) -> np.ndarray:
    times = [psutil.Process(service.pid).cpu_times() for service in network.services]
    return np.array([each.user + each.system for each in times])


def _warm_analyze_ms(recording: Recording) -> float:
    """Return the mean processor time of what `analyze` does for each file after its first."""
    with TemporaryDirectory() as name, closing(Stores.in_folder(Path(name))) as stores:
        chosen = general_model(PLACE.site, stores)
        first, *paths = (Path(name, f"{number}.npz") for number in range(_ANALYSED_FILES + 1))
        for path in (first, *paths):
            write_recording(as_new_passage(recording), path)
        assert analyze_file(first, chosen, stores).alerts
        started_s = time.process_time()
        for path in paths:
            analyze_file(path, chosen, stores)
        return 1e3 * (time.process_time() - started_s) / len(paths)
