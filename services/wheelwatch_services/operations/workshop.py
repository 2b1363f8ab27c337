"""Workshop reports, which are what closes a case."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import get_args

from wheelwatch.records.cases import Case, Outcome, WorkshopReport
from wheelwatch.records.consist import Vehicle
from wheelwatch.records.errors import InputError
from wheelwatch.records.ids import content_id
from wheelwatch.records.user_text import LONGEST_NOTE, checked_text
from wheelwatch.records.vehicle_numbers import vehicle_number
from wheelwatch.rules.cases import closes
from wheelwatch.rules.identity import MAX_VEHICLE_AXLES
from wheelwatch.rules.readings import WheelKey, wheel_of_key
from wheelwatch.wire.codec import encode
from wheelwatch_services.operations.history import settle
from wheelwatch_services.store.cases import save_changes, wheels_with_cases
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.reports import add_report
from wheelwatch_services.store.transaction import Transaction
from wheelwatch_services.store.vehicles import find_vehicle, lock_vehicles

# Alerts wait for the transaction, so it has to be short.
MOST_REPORTS_AT_ONCE = 5000
# Today ends up to this far ahead, for a workshop east of Greenwich.
_LATEST = timedelta(hours=38)
_EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)


def file_reports(
    database: Database, reports: Sequence[WorkshopReport], *, now: datetime | None = None
) -> list[Case]:
    """File all the reports or none, and return the cases that they close. A repeat is harmless."""
    now = now or datetime.now(UTC)
    if len(reports) > MOST_REPORTS_AT_ONCE:
        raise InputError(f"{len(reports):,} reports; file {MOST_REPORTS_AT_ONCE:,} at a time")
    reports = [_with_number(each) for each in reports]
    with database.writing() as tx:
        lock_vehicles(tx, {Vehicle(each.vehicle) for each in reports if each.vehicle})
        return [case for each in reports for case in file_report(tx, each, now)]


def file_report(
    tx: Transaction, report: WorkshopReport, now: datetime, unnamed: WheelKey | None = None
) -> list[Case]:
    """File one report, on a vehicle or on the `unnamed` wheel, whose lock the caller holds."""
    try:
        report = _checked(tx, report, now)
    except InputError as error:
        raise InputError(f"the report on {report.vehicle or 'the case'}: {error}") from error
    report_id = id_of_report(report)
    # A report of today must not cover passages that are still to come.
    report = replace(report, at=min(report.at, now).astimezone(UTC))
    if not add_report(tx, report_id, report, unnamed):
        return []
    changes = []
    for key in [unnamed] if unnamed else wheels_with_cases(tx, report.vehicle or ""):
        wheel = None if unnamed else wheel_of_key(key)
        if closes(report, wheel, key.condition):
            changes += settle(tx, key, wheel, report.at, now)
    save_changes(tx, changes)
    return [event.case for _, event in changes if event.change == "closed"]


def id_of_report(report: WorkshopReport) -> str:
    # Who filed it does not count, so that the same table from a second person is a repeat.
    return content_id(encode(replace(report, by="")).hex())


def _with_number(report: WorkshopReport) -> WorkshopReport:
    if not report.vehicle:
        raise InputError("a report names no vehicle; give its number, or close the case by its id")
    return replace(report, vehicle=vehicle_number(report.vehicle), case_id=None, condition=None)


def _checked(tx: Transaction, report: WorkshopReport, now: datetime) -> WorkshopReport:
    if report.at.tzinfo is None:
        raise InputError("its time has no zone; write it as 2025-03-01T12:00:00Z")
    if not _EARLIEST <= report.at <= now + _LATEST:
        raise InputError(f"it is dated {report.at.date()}; give the day that the work was done")
    if report.outcome not in get_args(Outcome):
        raise InputError(f"its outcome is not one of {', '.join(get_args(Outcome))}")
    vehicle = find_vehicle(tx, report.vehicle) if report.vehicle else None
    # A case's own wheel stands, whatever a later consist has said of the vehicle.
    axles = (vehicle.axles if vehicle and not report.case_id else None) or MAX_VEHICLE_AXLES
    if report.axle is not None and not 1 <= report.axle <= axles:
        raise InputError(f"it names axle {report.axle}; count 1 to {axles} on the vehicle itself")
    if report.side and report.axle is None:
        raise InputError("it names a side but no axle; give both, or the axle alone")
    if report.length_m is not None and not 0 <= report.length_m <= 0.5:
        raise InputError(f"its flat is {report.length_m * 1000:g} mm long; give 0 to 500 mm")
    if report.length_m and report.outcome == "no_fault_found":
        raise InputError("it gives a flat's length, and says that no fault was found; keep one")
    by, note = checked_text(report.by, "its name"), report.note
    return replace(report, by=by, note=checked_text(note, "its note", LONGEST_NOTE))
