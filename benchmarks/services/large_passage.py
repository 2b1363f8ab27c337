"""A very long, slow train goes through while other sites send short ones."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from benchmarks.harness import Row
from benchmarks.services.interfaces.trains import repeated
from benchmarks.services.load import Load, default_network, peak_memory_bytes
from stack.network import SIX
from stack.servers.group import Servers
from stack.traffic import PLACE, as_new_passage, short_train
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Result
from wheelwatch.sim.passage import simulate_passage
from wheelwatch.sim.traffic import random_train, with_flats

SIZE_BYTES = 308_000_000
_LIMIT_MB = 1000
_TIMEOUT_S = 900
_SHORT_GAP_S = 0.25


def rows(servers: Servers) -> Iterator[Row]:
    recording, axles = _long_train()
    with default_network(servers) as network, ThreadPoolExecutor(1) as thread:
        load = Load(network, PLACE.site, short_train(0))
        network.add_site(PLACE.site)
        network.start([*SIX, "large-feature-extractor"])
        load.send_one()

        def send_large() -> tuple[str, float]:
            started_s = time.monotonic()
            passage_id = network.upload(PLACE.site.id, as_new_passage(recording))
            network.listener.wait_for([passage_id], _TIMEOUT_S)
            return passage_id, time.monotonic() - started_s

        large = thread.submit(send_large)
        delays_s = load.on_schedule(_SHORT_GAP_S for _ in iter(large.done, True))
        passage_id, large_s = large.result()
        peaks_mb = {each.name: peak_memory_bytes(each) / 1e6 for each in network.services}
        (result,) = (x for x in network.listener.heard(Result) if x.passage_id == passage_id)

    found = len(result.axles.crossing_times_s) if result.axles else 0
    size_mb = sum(samples.nbytes for samples in recording.channels.values()) / 1e6
    yield Row(
        f"{size_mb:.0f} MB passage",
        f"{large_s:.0f} s, {found} axles, {len(result.alerts)} alerts",
        f"{axles} axles, defect",
        found == axles and result.status == "defect",
    )
    for name, peak_mb in peaks_mb.items():
        yield Row(f"  {name}, peak", f"{peak_mb:.0f} MB", "<= 1 GB", peak_mb <= _LIMIT_MB)
    # A short train that had to wait for the long one would take about as long as it.
    yield Row(
        "short trains meanwhile",
        f"{len(delays_s)}, the slowest {max(delays_s):.2f} s",
        "< 1/4 of its time",
        max(delays_s) < large_s / 4,
    )


def _long_train() -> tuple[Recording, int]:
    """Return five wagons at 16 km/h with one flat, over and over, and the number of axles."""
    rng = np.random.default_rng(0)
    train = replace(random_train(rng, "laagrss", speed_kmh=16, smooth=True), acceleration_m_s2=0.0)
    part = simulate_passage(PLACE, with_flats(train, rng, lengths_m=(0.05, 0.06)), rng)
    repeats = -(-SIZE_BYTES // sum(samples.nbytes for samples in part.channels.values()))
    return repeated(part, repeats), repeats * len(train.wheelsets)
