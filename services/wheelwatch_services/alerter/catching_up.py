"""Kafka moves on while a backup does not. This finds what a restored database lacks."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from wheelwatch.records.errors import InputError
from wheelwatch_services.alerter.events import event_in
from wheelwatch_services.operations.recovery import last_known, take_back
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.envelope import Received
from wheelwatch_services.runtime.reading import read_topic
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import ALERTS, RESULTS
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.outbox import NumberedEvent
from wheelwatch_services.store.positions import save_position, saved_positions

log = logging.getLogger(__name__)

_EVENTS_A_TRANSACTION = 50
# So that a long recovery neither fails liveness nor delays a stop.
_TRANSACTIONS_A_STEP = 20


def catch_up(database: Database, settings: Settings, position: int) -> bool:
    """Take back some of the events up to `position`, and return whether any were missing."""
    with database.reading() as tx:
        if (known := last_known(tx)) >= position:
            return False
    log.warning("the database lacks %d published events; reading them back", position - known)
    missing = _published_after(known, position, settings)
    for _ in range(_TRANSACTIONS_A_STEP):
        events = list(islice(missing, _EVENTS_A_TRANSACTION))
        take_back(database, events, position, datetime.now(UTC))
        last = events[-1].number if events else position
        if lost := last - known - len(events):
            metrics.EXPIRED.labels("alerter").inc(lost)
            log.error("gap: %d events after number %d are no longer on the topic", lost, known)
        if (known := last) >= position:
            break
    return True


def note_handled(database: Database, received: Received) -> None:
    """Call this before the commit, so that only a restored database is ever behind it."""
    with database.writing() as tx:
        save_position(tx, RESULTS.suffix, received.partition, received.offset + 1)


def rewinds(database: Database, cluster: Cluster, partitions: list[int]) -> dict[int, int]:
    """Return where to read results again, in each partition that is committed past the database.

    A result can have been committed and not yet published, and then only its own topic has it.
    """
    if not partitions:
        return {}
    committed = cluster.committed_offsets("alerter", RESULTS, partitions)
    first = cluster.first_offsets(RESULTS, partitions)
    with database.reading() as tx:
        saved = saved_positions(tx, RESULTS.suffix)
    starts = {each: max(saved.get(each, 0), first[each]) for each in partitions}
    behind = {each: start for each, start in starts.items() if start < committed[each]}
    if count := sum(committed[each] - start for each, start in behind.items()):
        log.warning("the database is %d results behind Kafka; reading them again", count)
    return behind


def _published_after(number: int, position: int, settings: Settings) -> Iterator[NumberedEvent]:
    # Transactions take offsets too, so where an event lies has to be searched for.
    low, high = 0, Cluster(settings).end_offsets(ALERTS, [0])[0]
    while high - low > _EVENTS_A_TRANSACTION * _TRANSACTIONS_A_STEP:
        middle = (low + high) // 2
        found = next(_events_from(middle, settings), None)
        low, high = (middle, high) if found and found.number <= number else (low, middle)
    return (each for each in _events_from(low, settings) if number < each.number <= position)


def _events_from(offset: int, settings: Settings) -> Iterator[NumberedEvent]:
    for message in read_topic(ALERTS, settings, offset):
        try:
            yield event_in(message)
        except InputError as error:
            log.error("skipped a message on the alert topic: %s", error)
