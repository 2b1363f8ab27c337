"""A recording's way in: through the six services, to ingest alone, and from `wheelwatch send`."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import grpc
import numpy as np
import psutil

from benchmarks.harness import Row
from benchmarks.services.interfaces.growth import (
    Clock,
    best_ms,
    memory_growth,
    time_growth,
    traced_bytes,
)
from benchmarks.services.interfaces.quiet import quietly
from benchmarks.services.interfaces.trains import AXLES, at_rate, five_wagons, train, with_channels
from benchmarks.services.load import default_network, peak_memory_bytes
from stack.network import SIX, Network
from stack.ports import HOST
from stack.servers.group import Servers
from stack.traffic import PLACE, Passing, as_new_passage
from wheelwatch.files.recordings import write_recording
from wheelwatch.files.site import write_site
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Result
from wheelwatch.sim.passage import SimulatedSite
from wheelwatch.wire.recording import raw_bytes
from wheelwatch.wire.upload import PIECE_BYTES
from wheelwatch_services.cli.send import send

_FILES = (1, 100, 1000)
_TIMEOUT_S = 300


def rows(servers: Servers) -> Iterator[Row]:
    trains = {axles: train(axles) for axles in AXLES}
    with default_network(servers) as network:
        network.add_site(PLACE.site)
        # One extractor then takes every size, so that the small trains warm it for the large one.
        ingest, *stages = network.start(SIX, large_recording_bytes=10**9)
        yield from _through_kafka(network, trains)
        network.stop(stages)
        yield from _to_ingest(network, trains)
        yield from _from_files(network, ingest.ingest_address, trains[AXLES[-1]].recording)


def _through_kafka(network: Network, trains: dict[int, Passing]) -> Iterator[Row]:
    def judge(passing: Passing, site_id: str = PLACE.site.id) -> None:
        passage_id = network.send(site_id, as_new_passage(passing.recording), passing.consist)
        network.listener.wait_for([passage_id], _TIMEOUT_S)
        result = network.listener.heard(Result)[-1]
        assert result.status != "not_measured", result.reason
        assert result.consist_fault is None, result.consist_fault

    def judge_at(place: SimulatedSite) -> None:
        judge(Passing(five_wagons(place), None), place.site.id)

    clock, name = _services_clock(network), "Kafka, six services"
    judge(trains[AXLES[0]])
    before = [peak_memory_bytes(each) for each in network.services]
    yield time_growth(name, "axles", trains, judge, clock)
    added = np.subtract([peak_memory_bytes(each) for each in network.services], before)
    hungriest = network.services[added.argmax()].name
    yield memory_growth(f"Kafka, {hungriest}", trains[AXLES[-1]].recording, added.max())

    layouts = {channels: with_channels(channels) for channels in (1, 32)}
    for place in layouts.values():
        network.add_site(place.site)
    rates = {rate_khz: at_rate(rate_khz) for rate_khz in (2, 50)}
    for unit, places in (("channels", layouts), ("kHz", rates)):
        for place in places.values():
            judge_at(place)
        yield time_growth(name, unit, places, judge_at, clock)


def _to_ingest(network: Network, trains: dict[int, Passing]) -> Iterator[Row]:
    def upload(passing: Passing) -> None:
        network.upload(PLACE.site.id, as_new_passage(passing.recording), passing.consist)

    def both_ends() -> float:
        return time.process_time() + ingest_clock()

    ingest_clock, longest = _services_clock(network), trains[AXLES[-1]]
    yield time_growth("gRPC upload", "axles", trains, upload, both_ends)
    with _bare_stream() as stream:
        stream(longest.recording)
        bare_ms = best_ms(lambda: stream(longest.recording))
    ours_ms = best_ms(lambda: upload(longest), both_ends)
    size_mb = sum(each.nbytes for each in longest.recording.channels.values()) / 1e6
    yield Row(
        f"gRPC upload of {size_mb:.0f} MB vs a stream that drops it",
        f"{bare_ms / ours_ms:.2f}x: {ours_ms:.0f} vs {bare_ms:.0f} ms",
    )


@contextmanager
def _bare_stream() -> Iterator[Callable[[Recording], None]]:
    """The least that any upload must do: no credential, hash, archive or broker."""

    def pieces(recording: Recording) -> Iterator[bytes]:
        for data in map(raw_bytes, recording.channels.values()):
            yield from (bytes(data[at:][:PIECE_BYTES]) for at in range(0, len(data), PIECE_BYTES))

    drop = grpc.stream_unary_rpc_method_handler(lambda sent, _: b"%d" % sum(map(len, sent)))
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("bare", {"Drop": drop})]
    )
    port = server.add_insecure_port(f"{HOST}:0")
    server.start()
    try:
        with grpc.insecure_channel(f"{HOST}:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
            yield lambda recording: channel.stream_unary("/bare/Drop")(pieces(recording))
    finally:
        server.stop(None).wait()


def _from_files(network: Network, address: str, longest: Recording) -> Iterator[Row]:
    site_file, credential_file = network.folder / "site.toml", network.folder / "credential"
    write_site(PLACE.site, site_file)
    credential_file.write_text(network.credentials[PLACE.site.id])
    states = (network.folder / f"state-{number}" for number in count())

    def folder_of(files: int, recording: Recording) -> Path:
        folder = network.folder / f"{files}-of-{recording.samples}"
        folder.mkdir()
        for number in range(files):
            write_recording(as_new_passage(recording), folder / f"{number}.npz")
        return folder

    def send_all(folder: Path) -> None:
        options = {"credential_file": credential_file, "settle_s": 0, "state": next(states)}
        assert "0 sent before, 0 refused" in quietly(send, site_file, [folder], address, **options)

    # Tiny, so that the work on each file shows.
    tiny = Recording(longest.sample_rate_hz, {n: x[:100] for n, x in longest.channels.items()})
    yield time_growth("send", "files", {each: folder_of(each, tiny) for each in _FILES}, send_all)
    folder = folder_of(1, longest)
    yield memory_growth("send", longest, traced_bytes(lambda: send_all(folder)))


def _services_clock(network: Network) -> Clock:
    processes = [psutil.Process(each.pid) for each in network.services]
    return lambda: sum(sum(each.cpu_times()[:2]) for each in processes)
