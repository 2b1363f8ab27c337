"""Webhooks, and the events that have yet to reach each."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from wheelwatch_services.store.events import EVENT_COLUMNS, Event
from wheelwatch_services.store.tables import metadata, outbox
from wheelwatch_services.store.transaction import Transaction

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("host", Text, nullable=False),
    # These two are sealed. A URL can hold a token, and for signing a hash would not do.
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("kinds", Text, nullable=False),
    # The last event of the feed that has been queued for it.
    Column("position", BigInteger, nullable=False),
)

deliveries = Table(
    "webhook_deliveries",
    metadata,
    Column("webhook_id", Text, primary_key=True),
    Column("feed_number", BigInteger, primary_key=True),
    Column("attempts", Integer, nullable=False),
    # Null once it has been given up.
    Column("due_at_s", Double),
    Column("failure", Text),
    Index("deliveries_in_order", "webhook_id", "due_at_s", "feed_number"),
)
_rows = deliveries.c


@dataclass(frozen=True)
class Webhook:
    id: str
    host: str
    url: str
    secret: str
    kinds: tuple[str, ...]
    position: int


@dataclass(frozen=True)
class Delivery:
    webhook_id: str
    feed_number: int
    attempts: int
    """This one included."""
    event: Event


@dataclass(frozen=True)
class Backlog:
    waiting: int
    given_up: int
    last_failure: str | None


def put_webhook(tx: Transaction, webhook: Webhook) -> None:
    tx.connection.execute(insert(webhooks), vars(webhook) | {"kinds": ",".join(webhook.kinds)})


def all_webhooks(tx: Transaction) -> list[Webhook]:
    rows = tx.connection.execute(select(webhooks).order_by(webhooks.c.id))
    return [
        Webhook(r.id, r.host, r.url, r.secret, (*r.kinds.split(","),), r.position) for r in rows
    ]


def delete_webhook(tx: Transaction, webhook_id: str) -> None:
    tx.connection.execute(delete(webhooks).where(webhooks.c.id == webhook_id))
    tx.connection.execute(delete(deliveries).where(_rows.webhook_id == webhook_id))


def queue_events(tx: Transaction, webhook: Webhook, end: int, now: datetime) -> None:
    """Queue the feed's events up to `end`, unless another process has moved the position on."""
    unmoved = (webhooks.c.id == webhook.id) & (webhooks.c.position == webhook.position)
    if tx.connection.execute(update(webhooks).where(unmoved).values(position=end)).rowcount:
        number = outbox.c.feed_number
        fresh = select(literal(webhook.id), number, literal(0), literal(now.timestamp())).where(
            number > webhook.position, number <= end, outbox.c.kind.in_(webhook.kinds)
        )
        columns = ["webhook_id", "feed_number", "attempts", "due_at_s"]
        tx.connection.execute(insert(deliveries).from_select(columns, fresh))


def next_due(tx: Transaction, webhook_id: str, now: datetime) -> Delivery | None:
    query = (
        select(_rows.feed_number, _rows.attempts, *EVENT_COLUMNS)
        .join(outbox, outbox.c.feed_number == _rows.feed_number)
        .where(_rows.webhook_id == webhook_id, _rows.due_at_s <= now.timestamp())
        .order_by(_rows.due_at_s, _rows.feed_number)
    )
    if (row := tx.connection.execute(query.limit(1)).first()) is None:
        return None
    return Delivery(webhook_id, row.feed_number, row.attempts + 1, Event(*row[2:]))


def claim(tx: Transaction, delivery: Delivery, until: datetime) -> bool:
    """Return whether this attempt is ours. If we die, another process makes the next."""
    untried = _rows.attempts == delivery.attempts - 1
    take = update(deliveries).filter_by(**_key(delivery)).where(untried)
    values = {"attempts": delivery.attempts, "due_at_s": until.timestamp()}
    return bool(tx.connection.execute(take.values(values)).rowcount)


def mark_delivered(tx: Transaction, delivery: Delivery) -> None:
    tx.connection.execute(delete(deliveries).filter_by(**_key(delivery)))


def mark_failed(tx: Transaction, delivery: Delivery, failure: str, due: datetime | None) -> None:
    values = {"failure": failure, "due_at_s": due and due.timestamp()}
    tx.connection.execute(update(deliveries).filter_by(**_key(delivery)).values(values))


def retry_failed(tx: Transaction, webhook_id: str, now: datetime) -> int:
    failed = update(deliveries).where(_rows.webhook_id == webhook_id, _rows.failure.is_not(None))
    return tx.connection.execute(failed.values(attempts=0, due_at_s=now.timestamp())).rowcount


def backlog(tx: Transaction, webhook_id: str) -> Backlog:
    own = _rows.webhook_id == webhook_id
    counts = select(func.count(), func.count(_rows.due_at_s)).where(own)
    every, waiting = tx.connection.execute(counts).one()
    failures = select(_rows.failure).where(own, _rows.failure.is_not(None))
    last = tx.connection.scalar(failures.order_by(_rows.feed_number.desc()).limit(1))
    return Backlog(waiting, every - waiting, last)


def _key(delivery: Delivery) -> dict[str, object]:
    return {"webhook_id": delivery.webhook_id, "feed_number": delivery.feed_number}
