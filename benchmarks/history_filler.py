"""Fills an empty database with a network's past, far quicker than passages would.

The fleet and the open cases are the same at every size. The rest grows with the readings: results,
events, each wheel's history, closed cases and their reports, and the case of one wheel that has
alerted on every passage.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np
from sqlalchemy import insert, text

from wheelwatch.records.axles import Axles
from wheelwatch.records.cases import WorkshopReport
from wheelwatch.records.consist import Consist, ConsistVehicle, Wheel
from wheelwatch.records.findings import Flat, WheelFinding
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result
from wheelwatch.rules.alerts import with_alerts
from wheelwatch.rules.books import shipped_book
from wheelwatch.rules.readings import key_of_wheel
from wheelwatch.wire.codec import encode
from wheelwatch_services.operations.passage_events import result_event
from wheelwatch_services.operations.passages import record_result, set_consist
from wheelwatch_services.operations.queries import cases_of_passage
from wheelwatch_services.operations.workshop import file_reports
from wheelwatch_services.store import tables
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.outbox import feed_end
from wheelwatch_services.store.results import StoredResult

TRAINS, VEHICLES_A_TRAIN, AXLES_A_VEHICLE = 25, 25, 4
READINGS_A_PASSAGE = VEHICLES_A_TRAIN * AXLES_A_VEHICLE * 2
SITES = tuple(f"site-{number}" for number in range(7))
END = datetime(2026, 1, 1, tzinfo=UTC)

_HEADWAY = timedelta(minutes=20)
_PASSAGES_A_CLOSED_CASE = 101
_AXLES = Axles(0.0, np.arange(float(VEHICLES_A_TRAIN * AXLES_A_VEHICLE)), None)
_QUIET_PASSAGES = """
CREATE TABLE quiet_passages (
    train INTEGER, passed_at_s DOUBLE PRECISION, passage_id TEXT, site_id TEXT, model_id TEXT,
    PRIMARY KEY (train, passed_at_s))
"""
# One vehicle after another, which is the order of the table's key.
_QUIET_READINGS = """
INSERT INTO readings (holder, series, measured_at_s, passage_id, place,
    site_id, model_id, axle, side, checked, alerting)
SELECT :vehicle, '', r.passed_at_s, r.passage_id, w.place, r.site_id, r.model_id,
    :axles_ahead + w.axle, w.side, TRUE, FALSE
FROM quiet_passages AS r CROSS JOIN ({wheels}) AS w
WHERE r.train = :train
"""


@dataclass(frozen=True)
class Filled:
    """Things to look up. The wheel has an open case, of which the passage is the latest."""

    vehicle: str
    wheel: Wheel
    case_id: str
    passage_id: str
    site_id: str


def consist_of(number: int) -> Consist:
    train = number % TRAINS
    first = train * VEHICLES_A_TRAIN + 1
    vehicle = ConsistVehicle(None, AXLES_A_VEHICLE, "forward", 0.92, "wagon", f"keeper-{train % 5}")
    numbers = range(first, first + VEHICLES_A_TRAIN)
    return Consist(tuple(replace(vehicle, number=f"WW {each}") for each in numbers))


def result_of(number: int, flat_m: float | None = None, axle: int = 1) -> Result:
    """Return a passage of the timetable. Those before END have negative numbers."""
    flats = (Flat(flat_m, flat_m - 0.005, flat_m + 0.005),) if flat_m else ()
    wheels = (WheelFinding(axle, "left", "left", "flat", 1.0, 90.0, False, flats),) if flats else ()
    return Result(
        content_id(number),
        f"{number}.npz",
        SITES[number % len(SITES)],
        content_id("model"),
        True,
        "defect" if wheels else "clear",
        started_at=END + number * _HEADWAY,
        direction=1,
        speed_m_s=25.0,
        axles=_AXLES,
        wheels=wheels,
    )


def fill(database: Database, readings: int) -> Filled:
    """Store that many wheel readings, 30,000 or more."""
    passages, recent = readings // READINGS_A_PASSAGE, 5 * TRAINS
    past = range(-passages, -recent)
    repaired = past[::_PASSAGES_A_CLOSED_CASE]
    chronic = [number for number in past if number % TRAINS == 0 and number not in repaired]
    _add_quiet(database, (each for each in past if each % TRAINS and each not in repaired))
    for number in chronic:
        _judge(database, number, 0.02)
    for number in repaired:
        result = _judge(database, number, 0.045, axle=2 + number % 97)
        wheel = result.alerts[0].wheel
        report = WorkshopReport(
            wheel.vehicle, result.started_at, "repaired", wheel.axle, "left", 0.046
        )
        file_reports(database, [report])
    # Every train now has a growing flat on its first wheel.
    for number in range(-recent, 0):
        result = _judge(database, number, 0.05 + number * 1e-4)
    feed_end(database)
    with database.writing() as tx:
        tx.connection.execute(text("UPDATE outbox SET number = feed_number"))
        if tx.dialect == "postgresql":
            tx.connection.execute(text("ANALYZE"))  # As autovacuum would have by now.
    (case,) = cases_of_passage(database, result.passage_id)
    return Filled(case.wheel.vehicle, case.wheel, case.id, result.passage_id, result.site_id)


def _judge(database: Database, number: int, flat_m: float, axle: int = 1) -> Result:
    result = result_of(number, flat_m, axle)
    set_consist(database, result.passage_id, consist_of(number), site_id=result.site_id)
    return record_result(database, result)


def _add_quiet(database: Database, numbers: Iterator[int]) -> None:
    with database.writing() as tx:
        tx.connection.execute(text(_QUIET_PASSAGES))
    consists = [consist_of(train) for train in range(TRAINS)]
    while batch := list(islice(numbers, 1000)):
        rows, events = [], []
        for number in batch:
            result = replace(result_of(number), consist=consists[number % TRAINS])
            result = with_alerts(result, shipped_book())
            message, at_s = encode(result), result.started_at.timestamp()
            names = {
                name: getattr(result, name)
                for name in ("passage_id", "site_id", "model_id", "status")
            }
            times = {"passed_at_s": at_s, "judged_at_s": at_s, "revision": 0}
            rows.append(names | times | {"message": message, "train": number % TRAINS})
            events.append(result_event(StoredResult(result, result.started_at), message, END))
        with database.writing() as tx:
            tx.connection.execute(insert(tables.results), rows)
            values = ":train, :passed_at_s, :passage_id, :site_id, :model_id"
            tx.connection.execute(text(f"INSERT INTO quiet_passages VALUES ({values})"), rows)
            tx.add_events(events)
    wheels = " UNION ALL ".join(
        f"SELECT {axle} AS axle, '{side}' AS side, "
        f"'{key_of_wheel(Wheel('', axle, side)).place}' AS place"
        for axle in range(1, AXLES_A_VEHICLE + 1)
        for side in ("left", "right")
    )
    for train, consist in enumerate(consists):
        seats = [
            {"train": train, "vehicle": each.number, "axles_ahead": position * AXLES_A_VEHICLE}
            for position, each in enumerate(consist.vehicles)
        ]
        with database.writing() as tx:
            tx.connection.execute(text(_QUIET_READINGS.format(wheels=wheels)), seats)
    with database.writing() as tx:
        tx.connection.execute(text("DROP TABLE quiet_passages"))
