"""The bytes that a passage leaves in each store, and how fast a restored database catches up."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from benchmarks.passage_speed import PLACE, benchmark_passage
from stack.network import INPUTS, SIX, Network
from stack.servers.group import Servers
from stack.traffic import as_new_passage
from wheelwatch.records.consist import Consist, ConsistVehicle
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result
from wheelwatch_services.operations.passages import record_result, set_consist
from wheelwatch_services.operations.recovery import take_back
from wheelwatch_services.runtime.topics import ALERTS, Topic
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.outbox import events_after

_PASSAGES = 500
_FLAT_EVERY = 50
_FLEET = 1000
_VEHICLE_AXLES = 4


def rows(servers: Servers) -> Iterator[Row]:
    recording = as_new_passage(benchmark_passage())
    with (
        TemporaryDirectory() as folder,
        closing(Network(servers, Path(folder), partitions=1)) as network,
    ):
        network.add_site(PLACE.site)
        network.start(SIX)
        consist = _consist(24, np.random.default_rng(0))
        network.listener.wait_for([network.send(PLACE.site.id, recording, consist)])
        (result,) = network.listener.heard(Result)
        stages = sum(_topic_bytes(network, topic) for topic in INPUTS.values())
        yield Row("Kafka, the stages' topics", f"{stages / 1e3:.1f} kB")
        yield Row("Kafka, the alert topic", f"{_topic_bytes(network, ALERTS) / 1e3:.1f} kB")
    samples = recording.samples * len(recording.channels)
    yield Row("archive", f"{result.recording_size_bytes / 1e6:.2f} MB for {samples:,} samples")
    for axles in (24, 100):
        yield from _database_rows(servers, result, axles)


def _topic_bytes(network: Network, topic: Topic) -> int:
    return sum(
        len(each.key) + len(each.value) + sum(len(n) + len(v) for n, v in each.headers.items())
        for each in network.read(topic)
    )


def _consist(axles: int, rng: np.random.Generator) -> Consist:
    numbers = rng.choice(_FLEET, axles // _VEHICLE_AXLES, replace=False)
    return Consist(
        tuple(
            ConsistVehicle(f"SIM {1000 + each}", _VEHICLE_AXLES, "forward", 0.92, "wagon", "Keeper")
            for each in numbers
        )
    )


def _database_rows(servers: Servers, like: Result, axles: int) -> Iterator[Row]:
    rng, start = np.random.default_rng(0), datetime(2025, 3, 1, tzinfo=UTC)
    like = replace(like, axles=replace(like.axles, crossing_times_s=rng.random(axles).cumsum()))
    with closing(Database(servers.postgres.new_database())) as database:
        empty_bytes = _size_bytes(database)
        for number in range(_PASSAGES):
            passage_id, at = content_id(number), start + timedelta(minutes=number)
            result = replace(like, passage_id=passage_id, started_at=at)
            if number % _FLAT_EVERY:
                result = replace(result, status="clear", wheels=(), alerts=())
            set_consist(database, passage_id, _consist(axles, rng), site_id=like.site_id)
            record_result(database, result)
        events = []
        while batch := events_after(database, len(events)):
            events += batch
        size_kb = (_size_bytes(database) - empty_bytes) / _PASSAGES / 1e3
    yield Row(f"PostgreSQL, {axles} axles", f"{size_kb:.1f} kB")
    with closing(Database(servers.postgres.new_database())) as restored:
        started_s = time.process_time()
        for first in range(0, len(events), 50):
            take_back(restored, events[first : first + 50], len(events), start)
        used_ms = 1e3 * (time.process_time() - started_s) / _PASSAGES
    yield Row(f"catching up, {axles} axles, alerter's CPU", f"{used_ms:.1f} ms")


def _size_bytes(database: Database) -> int:
    with database.transaction() as connection:
        return connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar()
