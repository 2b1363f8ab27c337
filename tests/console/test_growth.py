"""Work that must not grow with the train, the network or the past. It is counted, not timed."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

import numpy as np
import pytest
from sqlalchemy import Engine, event

from tests.cases.test_onboard_cases import MINUTE, conicity, flat, reports
from tests.cases.trains import WAGON, WHEEL, passes, repair, result_on
from tests.console.network import add_train
from wheelwatch.records.axles import Axles
from wheelwatch.records.cases import WorkshopReport
from wheelwatch.records.consist import Consist, ConsistVehicle
from wheelwatch_services.operations import queries
from wheelwatch_services.operations.sites import list_sites
from wheelwatch_services.operations.workshop import file_reports

on_both_databases = pytest.mark.parametrize("stores", ["sqlite", "postgres"], indirect=True)


@contextmanager
def before_each_query(listener):
    event.listen(Engine, "before_cursor_execute", listener)
    try:
        yield
    finally:
        event.remove(Engine, "before_cursor_execute", listener)


def count_queries(client, url):
    counted = []
    with before_each_query(lambda *_: counted.append(1)):
        client.get(url).raise_for_status()
    return len(counted)


def count_sqlite_steps(job):
    counted = []

    def watch(_, cursor, *__):
        cursor.connection.set_progress_handler(lambda: counted.append(1), 1)

    with before_each_query(watch):
        job()
    return len(counted)


def train_of(stores, like, wagons):
    """Each wagon has a flat."""
    numbers = (f"WW {wagons}{each}" for each in range(wagons))
    consist = Consist(tuple(ConsistVehicle(n, 2, "forward", keeper="NORTH") for n in numbers))
    flats_mm = {(2 * each + 1, "left"): 70 for each in range(wagons)}
    axles = Axles(0.0, np.arange(2.0 * wagons), None)
    return add_train(stores.database, like, 1, flats_mm, consist, axles=axles)


@on_both_databases
def test_queries_do_not_grow_with_trains_reports_or_sites(client, stores, like):
    operator, keeper = client("operator"), client("keeper")
    counts = []
    for size in (1, 5):
        train = train_of(stores, like, size)
        measured = WorkshopReport(None, datetime.now(UTC), "measured", 1, "left", 0.072)
        file_reports(stores.database, [replace(measured, vehicle=a.vehicle) for a in train.alerts])
        for number in range(size):
            stores.database.set_live_model(f"site-{number}", like.model_id)
        asked = [
            (operator, "/api/sites"),
            (operator, "/api/sites/yard"),
            (operator, f"/trains/{train.passage_id}"),
            (keeper, f"/trains/{train.passage_id}"),
            (keeper, "/api/events?after=0"),
        ]
        counts.append([count_queries(*each) for each in asked])
    assert counts[0] == counts[1]
    errors = operator.get("/api/sites/yard").json()["errors"]
    assert (errors["wheels"], errors["bias_m"]) == (6, pytest.approx(-0.002))
    assert [each.health for each in list_sites(stores.database)] == [*["unknown"] * 5, "ok"]


def test_all_of_a_train_s_signals_take_one_reading_of_its_recording(client, stores, like):
    operator, train = client("operator"), train_of(stores, like, 60)
    page = operator.get(f"/trains/{train.passage_id}").text
    with patch.object(stores.archive, "recording", wraps=stores.archive.recording) as read:
        for index in (0, 59):
            url = f"/api/trains/{train.passage_id}/signals/{index}"
            assert f'src="{url}"' in page
            assert 'class="signal"' in operator.get(url).text
    assert read.call_count == 1


def test_one_sensor_s_readings_are_not_searched_for_another_wheel(stores):
    database, other_wheel = stores.database, replace(WHEEL, axle=2)
    passes(database, result_on(1))
    file_reports(database, [repair(2, axle=2, outcome="measured", length_m=0.03)])

    def look():
        trend = queries.wheel_trend(database, other_wheel)
        assert ([each.site_id for each in trend.readings], trend.conditions) == (["north"], ())
        assert len(queries.latest_readings(database, WAGON.number, limit=24)) == 9
        assert len(queries.measured_readings(database, "north")) == 1

    steps = []
    for minutes in (range(2), range(2, 20)):
        for minute in minutes:
            reports(database, 1.5 + minute * MINUTE, flat(42), conicity("watch"))
        steps.append(count_sqlite_steps(look))
    assert steps[1] <= steps[0]


@on_both_databases
def test_onboard_unit_s_errors_come_from_its_own_readings(stores):
    passes(stores.database, result_on(1, 30))
    reports(stores.database, 2, flat(42))
    file_reports(stores.database, [repair(3, length_m=0.046)])
    ((_, seen),) = queries.measured_readings(stores.database, "unit", onboard=True)
    assert (seen.alert.length_m, seen.onboard) == (0.042, True)
