"""Cases as they stand. The outbox has each one's past."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

from sqlalchemy import Select, bindparam, func, select

from wheelwatch.records.cases import Case, CaseEvent, CaseState
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Level, urgency
from wheelwatch.rules.cases import due_at
from wheelwatch.rules.readings import WheelKey
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.store.events import Event
from wheelwatch_services.store.history_tables import cases, vehicles
from wheelwatch_services.store.transaction import Transaction

_rows = cases.c
_BY_ID = select(_rows.holder, _rows.place, _rows.message).where(_rows.id == bindparam("id"))
_OF_WHEEL = (
    select(_rows.message)
    .where(_rows.holder == bindparam("holder"), _rows.place == bindparam("place"))
    .where(_rows.opened_at_s > bindparam("after_s"), _rows.state != "merged")
    .order_by(_rows.opened_at_s)
)
_PLACES = (
    select(_rows.place).where(_rows.holder == bindparam("holder")).distinct().order_by(_rows.place)
)


def find_case(tx: Transaction, case_id: str) -> tuple[WheelKey, Case] | None:
    row = tx.connection.execute(_BY_ID, {"id": case_id}).first()
    return None if row is None else (WheelKey(row.holder, row.place), decode(Case, row.message))


def cases_of_wheel(tx: Transaction, key: WheelKey, after: datetime | None = None) -> list[Case]:
    """Return those that were opened after a time, oldest first, without the merged ones."""
    return _read(tx, _OF_WHEEL, **key._asdict(), after_s=after.timestamp() if after else -1)


def cases_of_holder(tx: Transaction, holder: str) -> list[Case]:
    return _read(tx, select(_rows.message).where(_rows.holder == holder))


def cases_at(tx: Transaction, keys: Collection[WheelKey], time: datetime) -> list[Case]:
    """Return the case of each wheel's alert at `time`, in the order of `keys`."""
    time_s = time.timestamp()
    query = (
        select(_rows.holder, _rows.place, _rows.message)
        .where(_rows.holder.in_({key.holder for key in keys}), _rows.state != "merged")
        .where(_rows.opened_at_s <= time_s, _rows.last_seen_at_s >= time_s)
    )
    found = {WheelKey(row.holder, row.place): row.message for row in tx.connection.execute(query)}
    return [decode(Case, found[key]) for key in keys if key in found]


def unclosed_cases_of(tx: Transaction, numbers: Collection[str]) -> list[Case]:
    query = select(_rows.message).where(_rows.vehicle.in_(numbers), _rows.priority > 0)
    return _read(tx, query.order_by(_rows.vehicle, _rows.priority.desc(), _rows.place))


def ids_from(tx: Transaction, start: str, limit: int) -> list[str]:
    query = select(_rows.id).where(_rows.id >= start).order_by(_rows.id)
    return list(tx.connection.scalars(query.limit(limit)))


def wheels_with_cases(tx: Transaction, holder: str) -> list[WheelKey]:
    places = tx.connection.scalars(_PLACES, {"holder": holder})
    return [WheelKey(holder, place) for place in places]


def save_changes(tx: Transaction, changes: Sequence[tuple[WheelKey, CaseEvent]]) -> None:
    """Store each case as its event leaves it, and put the event in the outbox."""
    tx.upsert(cases, [row_of(key, event.case) for key, event in changes])
    tx.add_events([outbox_event(event) for _, event in changes])


def save_quietly(tx: Transaction, changes: Sequence[tuple[WheelKey, CaseEvent]]) -> None:
    """Store each case without an event, and so under the revision of its last one."""
    rows = [row_of(key, replace(e.case, revision=e.case.revision - 1)) for key, e in changes]
    tx.upsert(cases, rows)


def row_of(key: WheelKey, case: Case) -> dict[str, Any]:
    due = due_at(case)
    return {
        "id": case.id,
        **key._asdict(),
        "vehicle": case.alert.vehicle,
        "state": case.state,
        "level": case.level,
        "priority": _priority(case.level, case.state),
        "opened_at_s": case.opened_at.timestamp(),
        "last_seen_at_s": case.last_seen_at.timestamp(),
        "due_at_s": due and due.timestamp(),
        "message": encode(case),
    }


def outbox_event(event: CaseEvent) -> Event:
    case, at_s = event.case, event.at.timestamp()
    message, alert = encode(event), case.alert
    # A revision alone could come again with other content, after a restore.
    event_id = content_id(case.id, message.hex())
    return Event(
        event_id, "case", case.id, message, alert.site_id, event.change, at_s, alert.vehicle
    )


def due_case_ids(tx: Transaction, now: datetime, limit: int) -> list[str]:
    query = select(_rows.id).where(_rows.due_at_s <= now.timestamp()).order_by(_rows.due_at_s)
    return list(tx.connection.scalars(query.limit(limit)))


def some_cases(
    tx: Transaction,
    states: Sequence[CaseState],
    keeper: str | None,
    vehicle: str | None,
    limit: int | None,
    offset: int = 0,
) -> list[Case]:
    """Return the cases that need attention soonest first, and of those the last seen first."""
    query = _of_keeper(select(_rows.message), keeper).where(_rows.state.in_(states))
    if vehicle is not None:
        query = query.where(_rows.vehicle == vehicle)
    else:
        priorities = {_priority(level, state) for level in get_args(Level) for state in states}
        lowest, highest = min(priorities, default=0), max(priorities, default=0)
        query = query.where(_rows.priority.between(lowest, highest))
    order = (_rows.priority.desc(), _rows.last_seen_at_s.desc(), _rows.id.desc())
    return _read(tx, query.order_by(*order).limit(limit).offset(offset))


def count_unclosed(tx: Transaction, keeper: str | None) -> dict[tuple[Level, CaseState], int]:
    query = _of_keeper(select(_rows.priority, func.count()), keeper)
    rows = tx.connection.execute(query.where(_rows.priority > 0).group_by(_rows.priority))
    counts = {priority: count for priority, count in rows}  # noqa: C416
    states: tuple[CaseState, ...] = ("open", "acknowledged")
    return {
        (level, state): counts.get(_priority(level, state), 0)
        for level in get_args(Level)
        for state in states
    }


def _priority(level: Level, state: CaseState) -> int:
    return {"open": 2 * urgency(level) + 2, "acknowledged": 2 * urgency(level) + 1}.get(state, 0)


def _of_keeper(query: Select[*tuple[Any, ...]], keeper: str | None) -> Select[*tuple[Any, ...]]:
    if keeper is None:
        return query
    fleet = (vehicles.c.number == _rows.vehicle) & (vehicles.c.keeper == keeper)
    return query.where(select(vehicles.c.number).where(fleet).exists())


def _read(tx: Transaction, query: Select[*tuple[Any, ...]], **values: object) -> list[Case]:
    return [decode(Case, each) for each in tx.connection.scalars(query, values)]
