"""Workshop reports."""

from sqlalchemy import bindparam, select

from wheelwatch.records.cases import WorkshopReport
from wheelwatch.records.consist import Wheel
from wheelwatch.rules.readings import WheelKey, key_of_wheel
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.store.history_tables import reports
from wheelwatch_services.store.transaction import INSERTS, Transaction

_rows = reports.c
_ADD = {
    name: insert(reports).on_conflict_do_nothing().returning(_rows.id)
    for name, insert in INSERTS.items()
}
_OF_HOLDER = (
    select(_rows.message)
    .where(_rows.holder == bindparam("holder"))
    .where(_rows.place.is_(None) | (_rows.place == bindparam("place")))
    .order_by(_rows.at_s, _rows.id)
)


def add_report(
    tx: Transaction, report_id: str, report: WorkshopReport, unnamed: WheelKey | None = None
) -> bool:
    """Return whether the report is new. One without a vehicle needs the key of its wheel."""
    row = {
        "id": report_id,
        "holder": unnamed.holder if unnamed else report.vehicle,
        "place": unnamed and unnamed.place,
        "at_s": report.at.timestamp(),
        "measured_place": _measured_place(report),
        "message": encode(report),
    }
    return tx.connection.scalar(_ADD[tx.dialect], row) is not None


def _measured_place(report: WorkshopReport) -> str | None:
    if report.length_m is None or not (report.vehicle and report.axle and report.side):
        return None
    return key_of_wheel(Wheel(report.vehicle, report.axle, report.side)).place


def reports_on(tx: Transaction, holder: str, place: str = "") -> list[WorkshopReport]:
    """Return all of a vehicle's reports, or those of one unnamed wheel, oldest first."""
    messages = tx.connection.scalars(_OF_HOLDER, {"holder": holder, "place": place})
    return [decode(WorkshopReport, each) for each in messages]
