"""Judges a passage when its result comes, and again when its consist does."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from wheelwatch.records.consist import Consist, Vehicle
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Result
from wheelwatch.records.user_text import checked_text
from wheelwatch.rules.alerts import with_alerts
from wheelwatch.rules.books import RuleBook
from wheelwatch.rules.commissioning import excuse_drift
from wheelwatch.rules.identity import checked_consist, misfit, vehicles_by_axle
from wheelwatch.rules.onboard import is_news
from wheelwatch.rules.readings import readings_of
from wheelwatch_services.operations import extensions
from wheelwatch_services.operations.errors import ConflictError, NotFoundError
from wheelwatch_services.operations.history import Changes, record_readings
from wheelwatch_services.operations.passage_events import alert_events, result_event
from wheelwatch_services.store.cases import save_changes, save_quietly
from wheelwatch_services.store.consists import GivenConsist, add_consist, consists_of
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.outbox import events_on
from wheelwatch_services.store.results import StoredResult, put_result, results_of
from wheelwatch_services.store.rule_books import book_in_force, keep_book, stored_book
from wheelwatch_services.store.transaction import Transaction
from wheelwatch_services.store.vehicles import lock_vehicles

_EPOCH = datetime.fromtimestamp(0, UTC)


def record_result(
    database: Database,
    result: Result,
    *,
    rule_book: RuleBook | None = None,
    now: datetime | None = None,
) -> Result:
    """Judge a result, and store it with its readings, cases and events, all or nothing.

    A passage has one result for each model. A repeat changes nothing, unless it names another
    `rule_book`. Without one, a new result gets the book that is in force at its site.
    """
    passage_id, now = result.passage_id, now or datetime.now(UTC)
    if passage_id is None:
        raise ValueError("only the result of an ingested passage can be recorded")
    with database.writing() as tx:
        stored = lock_passage(tx, passage_id)
        result = with_consist(result, consists_of(tx, passage_id, result.site_id))
        earlier = next((each for each in stored if each.result.model_id == result.model_id), None)
        if earlier and not is_first_verdict(result, earlier):
            book = rule_book or _book_of(tx, earlier.result)
            if rule_book and book.id != earlier.result.rule_book_id:
                keep_book(tx, book)
                _store(tx, stored, [_revised(earlier, with_alerts(earlier.result, book))], now)
            return with_alerts(
                excuse_drift(result) if earlier.result.site_drifted else result, book
            )
        book = rule_book or book_in_force(tx, result.site_id)
        keep_book(tx, book)
        for step in extensions.STEPS:
            result = step(tx, result, now)
        result = with_alerts(result, book)
        passed_at, revision = passing_time(result, stored, now), earlier.revision if earlier else 0
        _store(tx, stored, [StoredResult(result, passed_at, revision)], now)
    return result


def set_consist(
    database: Database,
    passage_id: str,
    consist: Consist,
    *,
    site_id: str | None = None,
    by: str = "",
    now: datetime | None = None,
) -> Result | None:
    """Name a passage's vehicles, and return its result as it is now judged.

    A site may do so for its own passage before the result has come, and then gets None. Raises
    InputError for a consist that is not valid, and ConflictError for one that does not fit the
    axle count where an earlier one does.
    """
    consist = checked_consist(consist)
    given = GivenConsist(consist, None, now or datetime.now(UTC), checked_text(by, "the name"))
    with database.writing() as tx:
        stored = lock_passage(tx, passage_id)
        seen_at = stored[0].result.site_id if stored else site_id
        if seen_at is None or site_id not in (None, seen_at):
            raise NotFoundError(f"no passage has the id {passage_id[:40]!r}")
        results = _give(tx, passage_id, seen_at, stored, given)
        if results and results[-1].consist != consist:
            raise ConflictError(f"{misfit(consist, results[-1])} The earlier one fits, and stays.")
    return results[-1] if results else None


def attach_consist(
    database: Database, passage_id: str, site_id: str, consist: Consist | InputError, now: datetime
) -> None:
    """Keep the consist that came with a recording, or the reason that it could not be read.

    A bad one is flagged and not refused, because the train still has to be judged. A resend does
    not undo a correction that was made in between.
    """
    try:
        if isinstance(consist, InputError):
            raise consist
        given = GivenConsist(checked_consist(consist), None, now, site_id)
    except InputError as error:
        cause = str(error).encode(errors="replace").decode()
        given = GivenConsist(None, f"The consist cannot be used: {cause}.", now, site_id)
    with database.writing() as tx:
        stored = lock_passage(tx, passage_id)
        known = [(each.consist, each.fault) for each in consists_of(tx, passage_id, site_id)]
        if (given.consist, given.fault) not in known:
            _give(tx, passage_id, site_id, stored, given)


def is_first_verdict(result: Result, earlier: StoredResult) -> bool:
    """A passage that could not be measured may be replayed, and then gets its real verdict."""
    return earlier.result.status == "not_measured" and result.status != "not_measured"


def passing_time(result: Result, stored: Sequence[StoredResult], now: datetime) -> datetime:
    if stored:
        return stored[0].passed_at
    # A clock that runs ahead would date a passage after every repair to come.
    return min(max(result.started_at or now, _EPOCH), now).astimezone(UTC)


def _book_of(tx: Transaction, result: Result) -> RuleBook:
    try:
        return stored_book(tx, result.rule_book_id)
    except InputError:
        # It was chosen after the backup that this database was restored from.
        book = book_in_force(tx, result.site_id)
        keep_book(tx, book)
        return book


def lock_passage(tx: Transaction, passage_id: str) -> list[StoredResult]:
    tx.take_turns(passage_id)
    return results_of(tx, passage_id)


def _give(
    tx: Transaction, passage_id: str, site_id: str, stored: list[StoredResult], given: GivenConsist
) -> list[Result]:
    add_consist(tx, passage_id, site_id, given)
    consists, results, revised = consists_of(tx, passage_id, site_id), [], []
    for each in stored:
        old, new = each.result, with_consist(each.result, consists)
        if (new.consist, new.consist_fault) != (old.consist, old.consist_fault):
            # By the book of its day: the consist is news, the book's later edition is not.
            new = with_alerts(new, _book_of(tx, old))
            revised.append(_revised(each, new))
        results.append(new)
    if revised:
        _store(tx, stored, revised, given.at)
    return results


def with_consist(result: Result, consists: Sequence[GivenConsist]) -> Result:
    """Take the latest consist that fits, or else flag the latest."""
    if result.onboard:
        # A unit speaks only for its own vehicle, whatever was sent with the recording.
        return result
    options = [
        (each.consist, misfit(each.consist, result) if each.consist else each.fault)
        for each in reversed(consists)
    ]
    naming = (each for each in options if each[0] and each[0].vehicles and not each[1])
    consist, fault = next(naming, options[0] if options else (None, None))
    return replace(result, consist=consist, consist_fault=fault)


def _revised(stored: StoredResult, result: Result) -> StoredResult:
    return replace(stored, result=result, revision=stored.revision + 1)


def _store(
    tx: Transaction, stored: Sequence[StoredResult], changed: Sequence[StoredResult], now: datetime
) -> None:
    passed_at, old = changed[0].passed_at, [each.result for each in stored]
    new = list({each.result.model_id: each.result for each in (*stored, *changed)}.values())
    lock_vehicles_of(tx, old, new, passed_at)
    readings = readings_of(new, passed_at)
    changes = record_readings(tx, readings_of(old, passed_at), readings, now)
    alerts = alert_events(old, [each.result for each in changed], now)
    if changed[0].result.onboard:
        changes = _only_news(tx, changes)
        told = {
            alert.id for key, _ in changes if key in readings and (alert := readings[key].alert)
        }
        alerts = [each for each in alerts if each.event_id in told]
    tx.add_events(alerts)
    save_changes(tx, changes)
    tx.add_events([result_event(each, put_result(tx, each, now), now) for each in changed])


def lock_vehicles_of(
    tx: Transaction, old: Sequence[Result], new: Sequence[Result], passed_at: datetime
) -> None:
    """Lock the vehicles of a passage's results, and keep what the new ones say of them."""
    numbers = {each.number for result in old for each in vehicles_by_axle(result).values()}
    vehicles = {number: Vehicle(number) for number in numbers if number} | {
        each.number: Vehicle(
            each.number,
            each.axles,
            each.vehicle_class,
            each.wheel_diameter_m,
            each.keeper,
            passed_at,
        )
        for result in new
        for each in vehicles_by_axle(result).values()
        if each.number
    }
    lock_vehicles(tx, vehicles.values())


def _only_news(tx: Transaction, changes: Changes) -> Changes:
    """Return the changes that deserve an event, and store the others."""
    news: Changes = []
    repeats: Changes = []
    for key, event in changes:
        last = events_on(tx, event.case.id, 1)
        (repeats if last and not is_news(event, last[0].record()) else news).append((key, event))
    save_quietly(tx, repeats)
    return news
