"""Workshop measurements, each with a site's last look at the wheel, in one query."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Double, Select, and_, bindparam, select

from wheelwatch.records.cases import Reading, WorkshopReport
from wheelwatch.wire.codec import decode
from wheelwatch_services.store.history_tables import AT_SITES, IS_MEASUREMENT, readings, reports
from wheelwatch_services.store.readings import reading_of
from wheelwatch_services.store.transaction import Transaction

_MOST_SEARCHED = 5000


class Measurement(NamedTuple):
    report: WorkshopReport
    last_look: Reading
    reports_between: list[WorkshopReport]
    """On the same vehicle."""


def _query(onboard: bool) -> Select[*tuple[Any, ...]]:
    newest_first = select(reports).where(IS_MEASUREMENT).order_by(reports.c.at_s.desc())
    latest = newest_first.limit(_MOST_SEARCHED).subquery()
    earlier, between = readings.alias(), reports.alias()

    def is_look(rows: Any) -> ColumnElement[bool]:
        return and_(
            rows.holder == latest.c.holder,
            rows.series == (latest.c.measured_place if onboard else AT_SITES),
            rows.place == latest.c.measured_place,
            rows.site_id == bindparam("site_id"),
            rows.checked,
        )

    start_s = latest.c.at_s - bindparam("within_s", type_=Double)
    last_look_s = (
        select(earlier.c.measured_at_s)
        .where(is_look(earlier.c), earlier.c.measured_at_s.between(start_s, latest.c.at_s))
        .order_by(earlier.c.measured_at_s.desc())
        .limit(1)
        .correlate(latest)
        .scalar_subquery()
    )
    is_last_look = is_look(readings.c) & (readings.c.measured_at_s == last_look_s)
    meanwhile = and_(
        between.c.holder == latest.c.holder,
        between.c.at_s >= readings.c.measured_at_s,
        between.c.at_s < latest.c.at_s,
    )
    messages = (latest.c.message.label("report"), between.c.message.label("between"))
    return (
        select(latest.c.id, *messages, readings)
        .join_from(latest, readings, is_last_look)
        .outerjoin(between, meanwhile)
        .order_by(latest.c.at_s.desc(), latest.c.id, readings.c.passage_id.desc())
    )


_QUERIES = {onboard: _query(onboard) for onboard in (False, True)}


def measurements(
    tx: Transaction, site_id: str, onboard: bool, within: timedelta
) -> Iterator[Measurement]:
    """Yield those of the network's latest whose wheel the site had checked, newest first."""
    values = {"site_id": site_id, "within_s": within.total_seconds()}
    found = tx.connection.execute(_QUERIES[onboard], values).all()
    for _, group in groupby(found, key=lambda row: row.id):
        rows = list(group)
        between = [decode(WorkshopReport, row.between) for row in rows if row.between]
        yield Measurement(decode(WorkshopReport, rows[0].report), reading_of(rows[0]), between)
