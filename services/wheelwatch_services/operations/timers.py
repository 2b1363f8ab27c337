"""The work that time brings about. Any number of processes may do it at once."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from wheelwatch_services.operations import extensions
from wheelwatch_services.operations.cases import escalate_overdue
from wheelwatch_services.operations.extensions import Timer
from wheelwatch_services.operations.webhooks import Dispatcher
from wheelwatch_services.store.database import Database

log = logging.getLogger(__name__)

_TIMERS = (Timer(escalate_overdue, every_s=5), *extensions.TIMERS)
_WAIT_AT_END_S = 2


def run_timers(database: Database, now: datetime) -> None:
    for timer in _TIMERS:
        timer.run(database, now)


def _log_bug(error: BaseException) -> None:
    log.error("a timer failed, and will run again", exc_info=error)


@contextmanager
def background(
    database: Database,
    on_bug: Callable[[BaseException], None] = _log_bug,
    also: Sequence[Timer] = (),
) -> Iterator[None]:
    """Run the timers and the webhooks, each in its own thread, so that none delays another."""
    timers = (*_TIMERS, Timer(Dispatcher(), every_s=1), *also)
    stopping = threading.Event()

    def repeat(timer: Timer) -> None:
        pause_s = timer.first_after_s
        while not stopping.wait(pause_s):
            pause_s = timer.every_s
            try:
                timer.run(database, datetime.now(UTC))
            except OSError as error:
                log.warning("will try again: %s", error, extra={"job": "timer"})
            except Exception as error:
                on_bug(error)

    threads = [
        threading.Thread(target=repeat, args=(each,), name="timer", daemon=True) for each in timers
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(_WAIT_AT_END_S)
