"""The network's state as metrics. Every alerter exports it, so take the `max` over replicas."""

from collections import Counter
from datetime import datetime
from itertools import product
from typing import get_args

from wheelwatch.records.health import Health
from wheelwatch.records.result import Level, Status
from wheelwatch_services.operations.extensions import Timer
from wheelwatch_services.operations.sites import list_sites
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.dead_letters import LetterCount
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.store.cases import count_unclosed
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.webhooks import all_webhooks, backlog

_CHECKS_APART = 3


def start_event_counts() -> None:
    """A series that starts at 0 lets Prometheus see its first rise."""
    for kind, verdicts in (("alert", Level), ("result", Status)):
        for verdict, late in product(get_args(verdicts), ("false", "true")):
            metrics.EVENTS.labels(kind, verdict, late)


def gauge_timers(settings: Settings) -> tuple[Timer, ...]:
    every_s, count_letters = _CHECKS_APART * settings.check_interval_s, LetterCount(settings)
    return (
        Timer(_measure_database, every_s),
        Timer(lambda *_: metrics.DEAD_LETTERS.set(count_letters()), every_s),
    )


def _measure_database(database: Database, _: datetime) -> None:
    sites = Counter(each.health for each in list_sites(database))
    for health in get_args(Health):
        metrics.SITES.labels(health).set(sites[health])
    with database.reading() as tx:
        cases = count_unclosed(tx, None)
        backlogs = [backlog(tx, each.id) for each in all_webhooks(tx)]
    for (level, state), count in cases.items():
        metrics.CASES.labels(level, state).set(count)
    metrics.WEBHOOK_EVENTS.labels("waiting").set(sum(each.waiting for each in backlogs))
    metrics.WEBHOOK_EVENTS.labels("given_up").set(sum(each.given_up for each in backlogs))
