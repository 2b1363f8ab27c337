"""Each wheel's history."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, delete, insert, select, text, tuple_

from wheelwatch.records.cases import Reading
from wheelwatch.records.consist import Wheel
from wheelwatch.rules.growth import FITTED_READINGS, Size
from wheelwatch.rules.readings import WheelKey, alerts_on, key_of, wheel_of_key
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.store.history_tables import AT_SITES, readings
from wheelwatch_services.store.times import from_unix, within
from wheelwatch_services.store.transaction import Transaction

_rows = readings.c
_INSERT = insert(readings)
_DELETE = delete(readings).where(*(each == bindparam(each.name) for each in readings.primary_key))
_alerting_keys = select(*readings.primary_key).where(
    # Spelled as in the index, or SQLite would not use it.
    text("alerting"),
    _rows.holder == bindparam("holder"),
    _rows.place == bindparam("place"),
    _rows.measured_at_s > bindparam("after_s"),
)
# Asked for whole rows at once, SQLite would go through the vehicle's quiet readings too.
_ALERTING = select(readings).where(
    tuple_(*readings.primary_key).in_(_alerting_keys.correlate(None))
)
_SIZES = (
    _alerting_keys.with_only_columns(_rows.measured_at_s, _rows.length_m, _rows.limit_m)
    .where(_rows.length_m.is_not(None), _rows.limit_m.is_not(None))
    .order_by(_rows.measured_at_s.desc(), _rows.passage_id.desc())
    .limit(FITTED_READINGS)
)
_SIZE_BEFORE = _SIZES.where(_rows.measured_at_s <= bindparam("before_s")).limit(1)
_of_holder = _rows.holder == bindparam("holder")
_NEWEST = (
    select(readings)
    .where(_of_holder, _rows.series == bindparam("series"))
    .order_by(_rows.measured_at_s.desc(), _rows.passage_id.desc(), _rows.place.desc())
)
_NEXT_SERIES = (
    select(_rows.series)
    .where(_of_holder, _rows.series > bindparam("after"))
    .order_by(_rows.series)
    .limit(1)
)
_THINNED_BELOW = timedelta(days=2)
_THINNED_STEP = timedelta(hours=6)


def replace_readings(
    tx: Transaction, old: Mapping[WheelKey, Reading], new: Mapping[WheelKey, Reading]
) -> None:
    if old:
        tx.connection.execute(_DELETE, [_primary_key(*each) for each in old.items()])
    if new:
        tx.connection.execute(_INSERT, [row_of(*each) for each in new.items()])


def alerting_readings(tx: Transaction, key: WheelKey, after: datetime | None) -> list[Reading]:
    return _read(tx, _ALERTING, **_wheel_after(key, after))


def latest_sizes(tx: Transaction, key: WheelKey, after: datetime | None) -> list[Size]:
    """Return the lengths that a forecast rests on, oldest first."""
    rows = list(tx.connection.execute(_SIZES, _wheel_after(key, after)))
    span_s = rows[0].measured_at_s - rows[-1].measured_at_s if rows else 0
    if len(rows) == FITTED_READINGS and span_s < _THINNED_BELOW.total_seconds():
        # A vehicle that reports every minute would otherwise never show a day's growth.
        rows = rows[:1]
        while len(rows) < FITTED_READINGS:
            before = {"before_s": rows[-1].measured_at_s - _THINNED_STEP.total_seconds()}
            row = tx.connection.execute(_SIZE_BEFORE, _wheel_after(key, after) | before).first()
            if row is None:
                break
            rows.append(row)
    return [Size(from_unix(row.measured_at_s), row.length_m, row.limit_m) for row in reversed(rows)]


def _wheel_after(key: WheelKey, after: datetime | None) -> dict[str, object]:
    return {**key._asdict(), "after_s": after.timestamp() if after else -1}


def newest_readings(
    tx: Transaction,
    vehicle: str,
    limit: int | None,
    since: datetime | None = None,
    before: datetime | None = None,
) -> list[Reading]:
    """Return a vehicle's readings, newest first."""
    period = within(_rows.measured_at_s, since, before)
    return _newest(tx, vehicle, [AT_SITES, *_onboard_series(tx, vehicle)], limit, *period)[:limit]


def last_looks(tx: Transaction, vehicle: str, from_sites: int) -> list[Reading]:
    """Return so many of the sites' latest readings and each onboard sensor's last, newest first."""
    found = _newest(tx, vehicle, [AT_SITES], from_sites)
    return _newest_first(found + _newest(tx, vehicle, _onboard_series(tx, vehicle), 1))


def wheel_readings(tx: Transaction, key: WheelKey, limit: int) -> list[Reading]:
    """Return the latest readings of the wheel's defects, oldest first."""
    found = _newest(tx, key.holder, [AT_SITES, key.place], limit, _rows.place == key.place)
    return found[:limit][::-1]


def condition_readings(tx: Transaction, wheel: Wheel, limit: int) -> list[Reading]:
    """Return the latest readings of the wheel's conditions, oldest first."""
    keys = (WheelKey(wheel.vehicle, each) for each in _onboard_series(tx, wheel.vehicle))
    own = [key.place for key in keys if key.condition and wheel_of_key(key) == wheel]
    return _newest(tx, wheel.vehicle, own, limit)[:limit][::-1]


def _onboard_series(tx: Transaction, vehicle: str) -> Iterator[str]:
    """Step from one to the next, because DISTINCT would go through all their readings."""
    series = AT_SITES
    while series := tx.connection.scalar(_NEXT_SERIES, {"holder": vehicle, "after": series}):
        yield series


def _newest(
    tx: Transaction,
    vehicle: str,
    series: Iterable[str],
    limit: int | None,
    *conditions: ColumnElement[bool],
) -> list[Reading]:
    """Return up to `limit` of each series."""
    query = _NEWEST.where(*conditions).limit(limit)
    return _newest_first(r for s in series for r in _read(tx, query, holder=vehicle, series=s))


def _newest_first(found: Iterable[Reading]) -> list[Reading]:
    return sorted(found, key=lambda r: (r.measured_at, r.passage_id, key_of(r)), reverse=True)


def row_of(key: WheelKey, reading: Reading) -> dict[str, Any]:
    has_more = reading.alert or reading.finding or reading.condition or reading.reason
    return _primary_key(key, reading) | {
        "site_id": reading.site_id,
        "model_id": reading.model_id,
        "axle": reading.axle,
        "side": reading.side,
        "checked": reading.checked,
        "alerting": alerts_on(reading),
        "length_m": reading.alert and reading.alert.length_m,
        "limit_m": reading.alert and reading.alert.limit_m,
        "message": encode(reading) if has_more else None,
    }


def _primary_key(key: WheelKey, reading: Reading) -> dict[str, Any]:
    return key._asdict() | {
        "series": key.place if reading.onboard else AT_SITES,
        "measured_at_s": reading.measured_at.timestamp(),
        "passage_id": reading.passage_id,
    }


def _read(tx: Transaction, query: Select[Any], **values: object) -> list[Reading]:
    return [reading_of(row) for row in tx.connection.execute(query, values)]


def reading_of(row: Row[Any]) -> Reading:
    if row.message:
        return decode(Reading, row.message)
    return Reading(
        row.passage_id,
        row.site_id,
        row.model_id,
        from_unix(row.measured_at_s),
        wheel_of_key(WheelKey(row.holder, row.place)),
        row.axle,
        row.side,
        row.checked,
        onboard=row.series != AT_SITES,
    )
