"""Posts events to webhooks, signed as the Standard Webhooks specification says."""

import base64
import json
import logging
import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wheelwatch.records.errors import InputError
from wheelwatch.wire.codec import to_json
from wheelwatch_services.addresses import is_loopback
from wheelwatch_services.store import webhooks as stored
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.errors import StoreError
from wheelwatch_services.store.events import RECORDS, Event
from wheelwatch_services.store.outbox import feed_end
from wheelwatch_services.store.sealing import WrongKeyError, seal, unseal
from wheelwatch_services.store.times import from_unix
from wheelwatch_services.store.webhooks import Webhook

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger(__name__)
# It logs each request's URL, which can hold a token.
logging.getLogger("httpx2").setLevel(logging.WARNING)

RETRY_AFTER_S = (5, 30, 120, 600, 1800, 3600, 7200, 14_400, 28_800, 43_200)
_TIMEOUT_S = 10
_CLAIM = timedelta(seconds=60)


def add_webhook(database: Database, url: str, kinds: Sequence[str]) -> Webhook:
    """Register a webhook for the events from now on. Raises InputError."""
    if unknown := set(kinds) - set(RECORDS):
        raise InputError(f"{min(unknown)!r} is no kind of event; use {', '.join(RECORDS)}")
    if not _is_local(url) and urlsplit(url).scheme != "https":
        raise InputError("a webhook on another machine needs https://")
    if (key := database.webhook_key) is None and not database.is_a_file:
        raise InputError(
            "a webhook's secret is stored encrypted; set WHEELWATCH_WEBHOOK_KEY to 32 or more "
            "random characters, here and for the alerter and the console"
        )
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(
        secrets.token_hex(4), shown_url(url), url, secret, (*kinds,), feed_end(database)
    )
    with database.writing() as tx:
        stored.put_webhook(tx, replace(webhook, url=seal(url, key), secret=seal(secret, key)))
    return webhook


def unsealed(database: Database, webhook: Webhook) -> Webhook:
    """Raises WrongKeyError if this process lacks the key."""
    key = database.webhook_key
    return replace(webhook, url=unseal(webhook.url, key), secret=unseal(webhook.secret, key))


def shown_url(url: str) -> str:
    """Return the URL without the parts that can hold a token."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _is_local(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
        if host and parts.scheme in ("http", "https") and url.isprintable() and len(url) <= 2000:
            return is_loopback(f"{host}:{parts.port or 0}")
    except ValueError:
        pass
    raise InputError("the webhook's URL is not like https://HOST/PATH")


class Dispatcher:
    """Gives each webhook a thread while it has work, so that a dead one delays no other."""

    def __init__(self) -> None:
        self._threads: dict[str, threading.Thread] = {}
        self._locked: set[str] = set()

    def __call__(self, database: Database, now: datetime) -> None:
        self._threads = {key: each for key, each in self._threads.items() if each.is_alive()}
        for webhook in queue_new_events(database, now):
            if webhook.id not in self._threads and webhook.id not in self._locked:
                thread = threading.Thread(target=self._run, args=(database, webhook), daemon=True)
                self._threads[webhook.id] = thread
                thread.start()

    def _run(self, database: Database, webhook: Webhook) -> None:
        try:
            deliver(database, webhook, lambda: datetime.now(UTC))
        except WrongKeyError as error:
            # Its events wait, with their retries unspent, for a process that has the key.
            self._locked.add(webhook.id)
            log.error("webhook %s: %s", webhook.id, error)
        except StoreError as error:
            log.warning("will try again: %s", error, extra={"job": "webhook"})


def queue_new_events(database: Database, now: datetime) -> list[Webhook]:
    """Return the webhooks that have an event due."""
    with database.reading() as tx:
        webhooks = stored.all_webhooks(tx)
    end = feed_end(database) if webhooks else 0
    for webhook in webhooks:
        if webhook.position < end:
            with database.writing() as tx:
                stored.queue_events(tx, webhook, end, now)
    with database.reading() as tx:
        return [each for each in webhooks if stored.next_due(tx, each.id, now)]


def deliver(database: Database, webhook: Webhook, clock: Callable[[], datetime]) -> None:
    """Post what is due. An event that fails waits for its own retry, and holds up no later one."""
    # Most processes never post, and should not wait for these imports.
    import httpx2

    webhook = unsealed(database, webhook)
    with httpx2.Client(timeout=_TIMEOUT_S, trust_env=not _is_local(webhook.url)) as client:
        while True:
            with database.writing() as tx:
                if (delivery := stored.next_due(tx, webhook.id, clock())) is None:
                    return
                if not stored.claim(tx, delivery, clock() + _CLAIM):
                    continue
            failure = _post(client, webhook, delivery.event, clock())
            with database.writing() as tx:
                if failure is None:
                    stored.mark_delivered(tx, delivery)
                    continue
                pause_s = next(iter(RETRY_AFTER_S[delivery.attempts - 1 :]), None)
                due = clock() + timedelta(seconds=pause_s) if pause_s else None
                stored.mark_failed(tx, delivery, failure, due)
            level, next_step = (
                (logging.WARNING, "will retry") if due else (logging.ERROR, "gave up")
            )
            log.log(level, "webhook %s: %s; %s", webhook.id, failure, next_step)


def _post(client: "httpx2.Client", webhook: Webhook, event: Event, now: datetime) -> str | None:
    """Return why the event was not taken, if it was not."""
    import httpx2
    import standardwebhooks

    body = json.dumps(
        {
            "type": event.type,
            "timestamp": from_unix(event.occurred_at_s).isoformat(),
            "data": to_json(event.record()),
        }
    )
    headers = {
        "content-type": "application/json",
        "webhook-id": event.event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(
            event.event_id, now, body
        ),
    }
    try:
        # As a stream, so that the answer's body is never read.
        with client.stream("POST", webhook.url, content=body, headers=headers) as response:
            return None if response.is_success else f"HTTP {response.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        return f"{type(error).__name__}: {error}"[:200]
