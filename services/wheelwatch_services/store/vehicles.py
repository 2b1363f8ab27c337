"""The vehicles that consists and workshops have named."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Select, bindparam, case, func, select

from wheelwatch.records.consist import Vehicle
from wheelwatch_services.store.history_tables import vehicles
from wheelwatch_services.store.times import from_unix
from wheelwatch_services.store.transaction import INSERTS, Transaction

_rows = vehicles.c
_NUMBERED = (
    select(vehicles)
    .where(_rows.number.in_(bindparam("numbers", expanding=True)))
    .order_by(_rows.number)
)
# Both databases limit a query's parameters.
_AT_ONCE = 10_000


def _note(insert: Any) -> Any:
    add = insert(vehicles)
    newer = add.excluded.last_seen_at_s >= func.coalesce(_rows.last_seen_at_s, 0)
    latest = {
        old.name: case((newer, func.coalesce(new, old)), else_=func.coalesce(old, new))
        for old, new in zip(_rows, add.excluded, strict=True)
        if not old.primary_key
    }
    return add.on_conflict_do_update(index_elements=["number"], set_=latest)


_NOTE = {name: _note(insert) for name, insert in INSERTS.items()}


def lock_vehicles(tx: Transaction, seen: Iterable[Vehicle]) -> None:
    """Lock the vehicles, and keep what the latest passage says of each.

    Call it once in a transaction: the fixed order is what rules out a deadlock.
    """
    rows = [
        {name: value for name, value in vars(each).items() if name != "last_seen_at"}
        | {"last_seen_at_s": each.last_seen_at and each.last_seen_at.timestamp()}
        for each in sorted(seen, key=lambda each: each.number)
    ]
    if rows:
        tx.connection.execute(_NOTE[tx.dialect], rows)


def find_vehicle(tx: Transaction, number: str) -> Vehicle | None:
    return next(iter(find_vehicles(tx, [number])), None)


def find_vehicles(tx: Transaction, numbers: Collection[str]) -> list[Vehicle]:
    in_order = sorted(numbers)
    parts = (in_order[at : at + _AT_ONCE] for at in range(0, len(in_order), _AT_ONCE))
    return [each for part in parts for each in _read(tx, _NUMBERED, numbers=part)]


def some_vehicles(
    tx: Transaction, keeper: str | None, prefix: str, after: str, limit: int
) -> list[Vehicle]:
    query = select(vehicles).where(_rows.number > after)
    if prefix:
        starts = _rows.number.startswith(prefix, autoescape=True)
        query = query.where(_rows.number >= prefix, starts)
    if keeper is not None:
        query = query.where(_rows.keeper == keeper)
    return _read(tx, query.order_by(_rows.number).limit(limit))


def _read(tx: Transaction, query: Select[*tuple[Any, ...]], **values: object) -> list[Vehicle]:
    rows = tx.connection.execute(query, values)
    return [
        Vehicle(number, axles, kind, diameter_m, keeper, None if at_s is None else from_unix(at_s))
        for number, axles, kind, diameter_m, keeper, at_s in rows
    ]
