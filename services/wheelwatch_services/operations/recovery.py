"""Brings a restored database up to date from the events that were published after its backup.

They hold each result and case whole, so nothing is judged or published a second time.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from wheelwatch.records.cases import Case, CaseEvent, Reading
from wheelwatch.records.consist import Vehicle
from wheelwatch.records.result import Result
from wheelwatch.rules.books import shipped_book
from wheelwatch.rules.readings import WheelKey, alerts_on, key_of, readings_of
from wheelwatch_services.operations.history import case_at, settle, swap_readings
from wheelwatch_services.operations.passages import (
    is_first_verdict,
    lock_passage,
    lock_vehicles_of,
    passing_time,
    with_consist,
)
from wheelwatch_services.operations.site_health import keep_check
from wheelwatch_services.operations.workshop import id_of_report
from wheelwatch_services.store import outbox
from wheelwatch_services.store.cases import find_case, row_of, save_changes, save_quietly
from wheelwatch_services.store.consists import GivenConsist, add_consist, consists_of
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.history_tables import cases
from wheelwatch_services.store.outbox import NumberedEvent
from wheelwatch_services.store.positions import save_position, saved_positions
from wheelwatch_services.store.reports import add_report, reports_on
from wheelwatch_services.store.results import StoredResult, put_result
from wheelwatch_services.store.rule_books import keep_book
from wheelwatch_services.store.site_health import put_notices
from wheelwatch_services.store.times import from_unix
from wheelwatch_services.store.transaction import Transaction
from wheelwatch_services.store.vehicles import lock_vehicles

_ALERTS = "alerts"


def last_known(tx: Transaction) -> int:
    """Return the number of the last event on the alert topic that the database has, or gave up."""
    return max(outbox.highest_number(tx), saved_positions(tx, _ALERTS).get(0, 0))


def take_back(database: Database, events: Sequence[NumberedEvent], end: int, now: datetime) -> None:
    """Store the next events of a topic that goes up to `end`. An empty list ends the search.

    Any number of processes may do this at once.
    """
    with database.writing() as tx:
        tx.take_turns("outbox")
        if (known := last_known(tx)) >= end:
            return
        for each in events:
            if each.number > known and outbox.adopt(tx, each):
                _apply(tx, each)
        if not events or events[-1].number >= end:
            for event in outbox.overtaken_case_events(tx):
                _reconcile(tx, event.record().case, now)
            save_position(tx, _ALERTS, 0, end)


def _apply(tx: Transaction, numbered: NumberedEvent) -> None:
    event = numbered.event
    # An abridged result is left to the results topic, which has it whole.
    if event.kind == "result" and not numbered.abridged:
        _put_result(tx, event.record(), from_unix(event.occurred_at_s))
    elif event.kind == "case":
        _put_case(tx, event.record().case)
    elif event.kind == "notice":
        put_notices(tx, [event.record()])


def _put_result(tx: Transaction, result: Result, at: datetime) -> None:
    assert result.passage_id is not None
    stored = lock_passage(tx, result.passage_id)
    given = with_consist(result, consists_of(tx, result.passage_id, result.site_id))
    if (given.consist, given.consist_fault) != (result.consist, result.consist_fault):
        fault = None if result.consist else result.consist_fault
        lost = GivenConsist(result.consist, fault, at, "a restore")
        add_consist(tx, result.passage_id, result.site_id, lost)
    if result.rule_book_id == shipped_book().id:
        keep_book(tx, shipped_book())
    keep_check(tx, result, at)

    passed_at, revision = passing_time(result, stored, at), 0
    for earlier in (each for each in stored if each.result.model_id == result.model_id):
        revision = earlier.revision + (not is_first_verdict(result, earlier))
    old = [each.result for each in stored]
    new = list({each.model_id: each for each in (*old, result)}.values())
    lock_vehicles_of(tx, old, new, passed_at)
    _, come = swap_readings(tx, readings_of(old, passed_at), readings_of(new, passed_at))
    put_result(tx, StoredResult(result, passed_at, revision), at)
    # A unit's repeated sightings change its cases without an event.
    for key, reading in come.items() if result.onboard else ():
        if alerts_on(reading):
            added = None if case_at(tx, key, passed_at) else reading
            save_quietly(tx, settle(tx, key, reading.wheel, passed_at, at, added=added))


def _put_case(tx: Transaction, case: Case) -> None:
    key = _lock(tx, case)
    if case.report and case.report not in reports_on(tx, *key):
        add_report(tx, id_of_report(case.report), case.report, None if case.wheel else key)
    tx.upsert(cases, [row_of(key, case)])


def _reconcile(tx: Transaction, own: Case, now: datetime) -> None:
    """Join what was done to a case since the restore with what had been done before it."""
    key, found = _lock(tx, own), find_case(tx, own.id)
    assert found is not None
    case = replace(found[1], revision=max(found[1].revision, own.revision))
    tx.upsert(cases, [row_of(key, case)])
    changes = settle(tx, key, case.wheel, case.opened_at, now, forebears=[own])
    if all(event.case.id != case.id for _, event in changes):
        # The outdated event is still to go out, and must not be the last word.
        latest = replace(case, revision=case.revision + 1)
        changes.append((key, CaseEvent("updated", "The database was restored.", now, latest)))
    save_changes(tx, changes)


def _lock(tx: Transaction, case: Case) -> WheelKey:
    if case.wheel:
        lock_vehicles(tx, [Vehicle(case.wheel.vehicle)])
    alert = case.alert
    seen = Reading(alert.passage_id, alert.site_id, "", case.opened_at, case.wheel, alert=alert)
    return key_of(replace(seen, condition=alert.condition))
