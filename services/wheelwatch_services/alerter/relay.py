"""The thread that moves events from the outbox to the alert topic, in one replica at a time."""

import logging
import threading

from wheelwatch_services.alerter.catching_up import catch_up
from wheelwatch_services.alerter.transactions import EventWriter
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.clients import BrokerError
from wheelwatch_services.runtime.lifetime import Lifetime, exit_without_commit
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.outbox import count_after, events_after, highest_number

log = logging.getLogger(__name__)

# This replica's own events wake the relay at once. It has to look for those of other writers.
_POLL_ALONE_S = 1.0
_POLL_AMONG_REPLICAS_S = 0.04
# Consumers may not have read the end of a lost topic, but years of it would hold up new alerts.
_REPEATED_ON_A_NEW_TOPIC = 100_000


class Relay:
    """Two relays that both think that they lead only slow each other: the broker fences one."""

    def __init__(self, database: Database, lifetime: Lifetime) -> None:
        self._database, self._lifetime = database, lifetime
        self._leads = self._closing = False
        self._poll_s = _POLL_ALONE_S
        self._writer: EventWriter | None = None
        self._position: int | None = None
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name="relay", daemon=True)
        self._thread.start()

    def set_role(self, *, leads: bool, alone: bool = False) -> None:
        self._leads = leads
        self._poll_s = _POLL_AMONG_REPLICAS_S if leads and not alone else _POLL_ALONE_S
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        """Publish what is left, and end."""
        self._closing = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        try:
            closing = False
            while not closing:
                self._woken.wait(self._poll_s)
                self._woken.clear()
                closing = self._closing
                while self._lifetime.keep_trying("relay", self._step):
                    pass
        except BaseException as error:
            exit_without_commit(error)

    def _step(self) -> bool:
        """Publish one batch, and return whether more is waiting."""
        if not self._leads:
            self._writer = self._position = None
            metrics.OUTBOX.set(0)
            return False
        if self._writer is None:
            if self._position is not None:
                # The gauge matters most while the broker is away.
                metrics.OUTBOX.set(count_after(self._database, self._position))
            self._writer = EventWriter(self._lifetime.settings)
            if not self._writer.position:
                with self._database.reading() as tx:
                    self._writer.position = max(highest_number(tx) - _REPEATED_ON_A_NEW_TOPIC, 0)
            log.info("relaying", extra={"position": self._writer.position})
        self._position = self._writer.position
        waiting = count_after(self._database, self._position)
        # Numbering an event would hide that the database has gone back in time.
        if waiting and catch_up(self._database, self._lifetime.settings, self._position):
            return True
        events = events_after(self._database, self._position) if waiting else []
        if events:
            try:
                self._writer.publish(events)
            except BrokerError:
                self._writer = None
                raise
        metrics.OUTBOX.set(max(waiting - len(events), 0))
        return waiting > len(events)
