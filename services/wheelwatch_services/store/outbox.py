"""The outbox as its readers see it: events with rising numbers that never change."""

import time
from dataclasses import dataclass

from sqlalchemy import BigInteger, ColumnElement, bindparam, case, func, insert, or_, select, update

from wheelwatch_services.store import tables
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.events import EVENT_COLUMNS, Event
from wheelwatch_services.store.transaction import Transaction

_BATCH_EVENTS = 200
_rows = tables.outbox.c
_position = bindparam("position", type_=BigInteger)


@dataclass(frozen=True)
class NumberedEvent:
    number: int
    event: Event
    abridged: bool = False
    """It was read from the topic, where it did not fit whole."""


class _Numbering:
    """PostgreSQL can commit a row after one with a higher id, so an id cannot serve as a position.

    A number is given only to a committed row, and so is higher than all that came before.
    """

    def __init__(self, name: str, batch: int) -> None:
        column = _rows[name]
        self.highest = select(func.coalesce(func.max(column), 0)).correlate(None)
        self.waiting = select(_rows.id).where(column.is_(None)).limit(1)
        highest = self.highest.scalar_subquery()
        # Readers have seen numbers that a database restored from a backup does not know.
        last_used = case((highest > _position, highest), else_=_position)
        fresh = select(_rows.id).where(column.is_(None)).order_by(_rows.id).limit(batch).subquery()
        number: ColumnElement[int] = last_used + func.row_number().over(order_by=fresh.c.id)
        numbers = select(fresh.c.id, number.label("number")).subquery()
        self.give = (
            update(tables.outbox).where(_rows.id == numbers.c.id).values({name: numbers.c.number})
        )
        self._after = select(column, *EVENT_COLUMNS).where(column > _position).order_by(column)

    def after(self, tx: Transaction, position: int, limit: int) -> list[NumberedEvent]:
        rows = tx.connection.execute(self._after.limit(limit), {"position": position})
        return [NumberedEvent(number, Event(*columns)) for number, *columns in rows]


_TOPIC = _Numbering("number", _BATCH_EVENTS)
_FEED = _Numbering("feed_number", 2000)
_COUNT = select(func.count()).where(or_(_rows.number.is_(None), _rows.number > _position))


def count_after(database: Database, position: int) -> int:
    """Return how many events come after the one numbered `position` on the alert topic."""
    with database.transaction() as connection:
        return connection.scalar(_COUNT, {"position": position}) or 0


def events_after(database: Database, position: int) -> list[NumberedEvent]:
    """Number the new events for the alert topic, and return the next few after `position`."""
    with database.writing() as tx:
        tx.take_turns("outbox")
        tx.connection.execute(_TOPIC.give, {"position": position})
        return _TOPIC.after(tx, position, _BATCH_EVENTS)


def highest_number(tx: Transaction) -> int:
    return tx.connection.scalar(_TOPIC.highest) or 0


def adopt(tx: Transaction, published: NumberedEvent) -> bool:
    """Keep an event that is on the alert topic under its number, and return whether it is new."""
    known = update(tables.outbox).filter_by(event_id=published.event.event_id)
    if tx.connection.execute(known.values(number=published.number)).rowcount:
        return False
    row = vars(published.event) | {"number": published.number}
    tx.connection.execute(insert(tables.outbox), row)
    return True


def overtaken_case_events(tx: Transaction) -> list[Event]:
    """Return each case's last unpublished event, where a published one was adopted after it."""
    later = tables.outbox.alias().c
    adopted = select(later.id).where(later.subject == _rows.subject, later.number.is_not(None))
    query = select(*EVENT_COLUMNS).where(
        _rows.number.is_(None), _rows.kind == "case", adopted.where(later.id > _rows.id).exists()
    )
    rows = tx.connection.execute(query.order_by(_rows.id))
    return list({row.subject: Event(*row) for row in rows}.values())


def feed_after(database: Database, number: int, limit: int = _BATCH_EVENTS) -> list[NumberedEvent]:
    """Return the next events for a reader without Kafka. Their numbers are not the topic's."""
    _number_feed(database)
    with database.reading() as tx:
        return _FEED.after(tx, number, limit)


def feed_end(database: Database) -> int:
    """Return the number of the feed's last event."""
    while _number_feed(database):
        pass
    with database.transaction() as connection:
        return connection.scalar(_FEED.highest) or 0


def _number_feed(database: Database) -> bool:
    """Number some of the new events, and return whether there were any."""
    with database.transaction() as connection:
        if connection.scalar(_FEED.waiting) is None:
            return False
    with database.writing() as tx:
        # The relay's turn, or the two could lock the same rows in different orders.
        tx.take_turns("outbox")
        # Numbers keep up with the clock, so no reader's place is ever ahead of a restored feed.
        tx.connection.execute(_FEED.give, {"position": time.time_ns() // 1000})
    return True


def events_on(tx: Transaction, subject: str, limit: int | None = None) -> list[Event]:
    """Return the latest events of one passage or case, oldest first."""
    query = select(*EVENT_COLUMNS).where(_rows.subject == subject).order_by(_rows.id.desc())
    return [Event(*row) for row in tx.connection.execute(query.limit(limit))][::-1]
