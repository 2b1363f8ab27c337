from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from http.client import HTTPConnection

import pytest
from typer.testing import CliRunner

from stack.service import Service
from stack.waiting import wait_until
from wheelwatch.records.errors import InputError
from wheelwatch_services.cli import demo
from wheelwatch_services.cli.main import app
from wheelwatch_services.operations.queries import get_case, list_cases, wheel_trend
from wheelwatch_services.store.cases import find_case, row_of
from wheelwatch_services.store.history_tables import cases as cases_table
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.store.tokens import User, list_tokens, user_of_token


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_token_is_shown_once_and_can_be_revoked(stores, tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELWATCH_STORE", str(tmp_path))
    token = run("token", "issue", "north", "--keeper", "NORTH").strip()
    assert user_of_token(stores.database, token) == User("north", "viewer", "NORTH")
    _, token_id, secret = token.split("_")
    assert token_id in run("token", "list")
    assert secret not in run("token", "list")
    assert not any(secret.encode() in each.read_bytes() for each in tmp_path.glob("*.sqlite*"))
    run("token", "revoke", token_id)
    assert user_of_token(stores.database, token) is None


def test_empty_keeper_does_not_open_the_whole_network(stores, tmp_path):
    with pytest.raises(InputError, match="cannot be empty"):
        run("token", "issue", "north", "--keeper", "", "--store", tmp_path)
    assert list_tokens(stores.database) == []


@pytest.mark.parametrize("options", [(), ("--store", "mistyped")])
def test_missing_store_is_refused_and_not_shown_as_all_clear(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="is not a store"):
        run("console", "--address", "127.0.0.1:0", *options)
    assert list(tmp_path.iterdir()) == []


def test_console_waits_unready_for_its_database_and_then_runs_the_timers(stores, network, tmp_path):
    with stores.database.writing() as tx:
        key, case = find_case(tx, network.untagged_case)
        overdue = replace(case, waiting_since=case.waiting_since - timedelta(hours=1))
        tx.upsert(cases_table, [row_of(key, overdue)])
    mount = tmp_path / "mount"
    variables = {
        "WHEELWATCH_DATABASE_URL": f"sqlite:///{mount}/wheelwatch.sqlite",
        "WHEELWATCH_STORE": str(tmp_path),
    }
    console = Service("console", tmp_path, variables, ())
    console.launch()
    try:
        wait_until(lambda: console.require_running() or "is at" in console.log(), "the start")
        assert (console.probe("/healthz"), console.probe("/readyz")) == (200, 503)
        with closing(HTTPConnection(console.console_address, timeout=60)) as connection:
            connection.request("GET", "/")
            assert connection.getresponse().status == 503
        mount.symlink_to(tmp_path)
        console.wait_ready()
        wait_until(lambda: get_case(stores.database, case.id).reminders, "the escalation")
        assert console.stop() == 0
    finally:
        console.kill()


def test_demo_s_store_has_a_stop_and_a_flat_that_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "_TRAFFIC", {"learn": (1, 0), "check": (5, 0)})
    run("demo", "--out", tmp_path)
    database = Stores.in_folder(tmp_path / "store").database
    cases = list_cases(database)
    assert cases[0].level == "stop"
    assert all(each.wheel for each in cases)
    growing = max(cases, key=lambda each: each.sightings)
    lengths_m = [each.alert.length_m for each in wheel_trend(database, growing.wheel).readings]
    assert lengths_m == pytest.approx([0.020, 0.040], abs=0.008)
    database.close()
