"""What the console and the commands read. Each query goes by an index, and has a limit."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import islice

from wheelwatch.records.cases import Case, CaseEvent, CaseState, Reading, Trend, WorkshopReport
from wheelwatch.records.consist import Vehicle, Wheel
from wheelwatch.records.result import Level, Result, Status
from wheelwatch.records.stages import Passage
from wheelwatch.records.vehicle_numbers import vehicle_number
from wheelwatch.rules.cases import closes, concerns
from wheelwatch.rules.growth import forecast
from wheelwatch.rules.readings import (
    WheelKey,
    alerts_on,
    key_of,
    key_of_wheel,
    readings_of,
    wheel_of_key,
)
from wheelwatch_services.operations.errors import NotFoundError
from wheelwatch_services.store.archive import archived_recording
from wheelwatch_services.store.cases import (
    cases_at,
    count_unclosed,
    find_case,
    ids_from,
    some_cases,
    unclosed_cases_of,
)
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.measurements import measurements
from wheelwatch_services.store.outbox import events_on
from wheelwatch_services.store.readings import (
    condition_readings,
    last_looks,
    latest_sizes,
    newest_readings,
    wheel_readings,
)
from wheelwatch_services.store.reports import reports_on
from wheelwatch_services.store.results import StoredResult, newest_results, results_of
from wheelwatch_services.store.transaction import Transaction
from wheelwatch_services.store.vehicles import find_vehicle, find_vehicles, some_vehicles

_SHORTEST_ID = 6
_SEEN_WITHIN = timedelta(days=7)


def list_cases(
    database: Database,
    *,
    states: Sequence[CaseState] = ("open", "acknowledged"),
    keeper: str | None = None,
    vehicle: str | None = None,
    limit: int = 100,
    offset: int = 0,
) -> list[Case]:
    """Return the worst first, then the unacknowledged, then the last seen. Closed ones go last."""
    with database.reading() as tx:
        return some_cases(tx, states, keeper, vehicle and vehicle_number(vehicle), limit, offset)


def count_open_cases(
    database: Database, keeper: str | None = None
) -> dict[tuple[Level, CaseState], int]:
    with database.reading() as tx:
        return count_unclosed(tx, keeper)


def get_case(database: Database, case_id: str) -> Case:
    with database.reading() as tx:
        return require_case(tx, case_id)[1]


def complete_case_id(database: Database, start: str) -> str:
    """Return the one id that begins so."""
    start = start.strip().lower()
    with database.reading() as tx:
        found = [each for each in ids_from(tx, start, limit=2) if each.startswith(start)]
    if len(start) < _SHORTEST_ID or len(found) != 1:
        raise NotFoundError(f"{start[:40]!r} does not name one case; see `wheelwatch cases list`")
    return found[0]


def require_case(tx: Transaction, case_id: str) -> tuple[WheelKey, Case]:
    if found := find_case(tx, case_id):
        return found
    raise NotFoundError(f"no case has the id {case_id[:40]!r}")


def case_events(database: Database, case_id: str, limit: int | None = 200) -> list[CaseEvent]:
    """Return the latest, oldest first."""
    with database.reading() as tx:
        return [each.record() for each in events_on(tx, case_id, limit) if each.kind == "case"]


def cases_of_passage(database: Database, passage_id: str) -> list[Case]:
    with database.reading() as tx:
        stored = _require_results(tx, passage_id)
        passed_at = stored[0].passed_at
        readings = readings_of([each.result for each in stored], passed_at)
        return cases_at(tx, [key for key, each in readings.items() if alerts_on(each)], passed_at)


def open_cases_of_vehicles(database: Database, numbers: Collection[str]) -> list[Case]:
    with database.reading() as tx:
        return unclosed_cases_of(tx, numbers)


def get_result(database: Database, passage_id: str) -> Result:
    """Return the passage's latest result. One that was measured goes before one that was not."""
    with database.reading() as tx:
        results = [each.result for each in reversed(_require_results(tx, passage_id))]
    return max(results, key=lambda each: each.status != "not_measured")


def _require_results(tx: Transaction, passage_id: str) -> list[StoredResult]:
    if stored := results_of(tx, passage_id):
        return stored
    raise NotFoundError(f"no passage has the id {passage_id[:40]!r}")


def list_results(
    database: Database,
    *,
    site_id: str | None = None,
    status: Status | None = None,
    since: datetime | None = None,
    before: datetime | None = None,
    limit: int = 100,
) -> list[Result]:
    """Return them newest first."""
    with database.reading() as tx:
        return [each.result for each in newest_results(tx, limit, site_id, status, since, before)]


def stored_passages(
    database: Database, site_id: str, since: datetime | None = None, limit: int = 1000
) -> list[Passage]:
    """Return a site's passages whose recordings are still in the archive, newest first."""
    with database.reading() as tx:
        stored = newest_results(tx, limit, site_id, since=since, with_recording=True)
    return list({each.result.passage_id: passage_of(each.result) for each in stored}.values())


def passage_of(result: Result) -> Passage:
    """Return the passage as ingest handed it on."""
    assert result.passage_id is not None
    name, recording = result.recording_name, archived_recording(result)
    return Passage(
        result.passage_id, result.site_id, name, result.started_at, result.model_id, recording
    )


def get_vehicle(database: Database, number: str) -> Vehicle:
    with database.reading() as tx:
        if vehicle := find_vehicle(tx, vehicle_number(number)):
            return vehicle
    raise NotFoundError(f"no consist or workshop report has named vehicle {number[:40]!r}")


def known_vehicles(database: Database, numbers: Iterable[str | None]) -> list[Vehicle]:
    """The numbers are in their stored spelling."""
    with database.reading() as tx:
        return find_vehicles(tx, {each for each in numbers if each})


def list_vehicles(
    database: Database,
    *,
    keeper: str | None = None,
    prefix: str = "",
    after: str = "",
    limit: int = 100,
) -> list[Vehicle]:
    with database.reading() as tx:
        return some_vehicles(tx, keeper, prefix, after, limit)


def vehicle_readings(
    database: Database,
    number: str,
    *,
    since: datetime | None = None,
    before: datetime | None = None,
    limit: int = 2000,
) -> list[Reading]:
    """Return the latest, oldest first."""
    with database.reading() as tx:
        return newest_readings(tx, vehicle_number(number), limit, since, before)[::-1]


def latest_readings(database: Database, number: str, limit: int = 2000) -> list[Reading]:
    """Return the last reading of each wheel and condition, searching `limit` of the sites'."""
    with database.reading() as tx:
        found = last_looks(tx, vehicle_number(number), limit)
    latest = {key_of(each): each for each in reversed(found)}
    in_order = sorted(latest, key=lambda key: (wheel_of_key(key).axle, key.place))
    return [latest[key] for key in in_order]


def wheel_trend(database: Database, wheel: Wheel, *, limit: int = 200) -> Trend:
    key = key_of_wheel(wheel)
    with database.reading() as tx:
        readings = wheel_readings(tx, key, limit)
        reports = [each for each in reports_on(tx, key.holder) if concerns(each, wheel)]
        closed_at = max((each.at for each in reports if closes(each, wheel)), default=None)
        sizes = latest_sizes(tx, key, closed_at)
        conditions = condition_readings(tx, wheel, limit)
    return Trend(wheel, tuple(readings), tuple(reports), forecast(sizes), tuple(conditions))


def measured_readings(
    database: Database, site_id: str, *, onboard: bool = False, limit: int = 500
) -> list[tuple[WorkshopReport, Reading]]:
    """Pair each wheel that a workshop measured with the site's last look at it, newest first.

    A quiet reading of a flat is a miss, and is returned too.
    """
    with database.reading() as tx:
        pairs = (
            (report, reading)
            for report, reading, between in measurements(tx, site_id, onboard, _SEEN_WITHIN)
            # After a repair in between, it is no longer the flat that the site saw.
            if not any(closes(each, reading.wheel) for each in between)
        )
        return list(islice(pairs, limit))
