"""The alerter on Kafka: results into the database, and the outbox onto the alert topic."""

import logging
from contextlib import closing, suppress
from functools import partial
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException

from wheelwatch.records.result import Result
from wheelwatch_services.alerter.catching_up import catch_up, note_handled, rewinds
from wheelwatch_services.alerter.gauges import gauge_timers, start_event_counts
from wheelwatch_services.alerter.relay import Relay
from wheelwatch_services.alerter.stage import raise_alerts
from wheelwatch_services.alerter.transactions import read_position
from wheelwatch_services.operations.timers import background
from wheelwatch_services.runtime.clients import consumer_config, milliseconds
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.lifetime import Lifetime, StoppedError, exit_without_commit
from wheelwatch_services.runtime.monitoring import start_monitoring
from wheelwatch_services.runtime.reading import as_received
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import RESULTS
from wheelwatch_services.runtime.worker import Worker
from wheelwatch_services.store.stores import Stores

SERVICE = "alerter"

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Run until SIGTERM."""
    start_event_counts()
    lifetime = Lifetime(SERVICE, settings, start_monitoring(SERVICE, settings))
    lifetime.stop_on_signals()
    with closing(Worker(Result, _record, RESULTS, lifetime)) as worker, suppress(StoppedError):
        database = lifetime.keep_trying("database", lambda: worker.stores.database)
        lifetime.health.watch("database", database.check)
        worker.start()
        cluster = Cluster(settings)
        partitions = lifetime.keep_trying("broker", lambda: cluster.partitions(RESULTS))
        # Before any result or timer, which would otherwise act on outdated cases.
        position = lifetime.keep_trying("broker", lambda: read_position(settings))
        while lifetime.keep_trying("restore", lambda: catch_up(database, settings, position)):
            if lifetime.stopping.is_set():
                return
        try:
            with background(database, exit_without_commit, gauge_timers(settings)):
                _consume(worker, Relay(database, lifetime), cluster, len(partitions), lifetime)
        except Exception as error:
            exit_without_commit(error)


def _record(result: Result, stores: Stores) -> None:
    raise_alerts(result, stores)


def _consume(
    worker: Worker, relay: Relay, cluster: Cluster, partitions: int, lifetime: Lifetime
) -> None:
    settings, database = lifetime.settings, worker.stores.database
    consumer = Consumer(
        consumer_config(settings, SERVICE)
        | {
            # The client commits by itself, but only the offsets that `mark_done` has stored.
            "enable.auto.commit": True,
            "enable.auto.offset.store": False,
            "auto.commit.interval.ms": milliseconds(settings.commit_interval_s),
        }
    )

    def on_assign(_: object, assigned: list[Any]) -> None:
        owned = sorted(each.partition for each in assigned)
        starts = lifetime.keep_trying("record", lambda: rewinds(database, cluster, owned))
        for each in assigned:
            each.offset = starts.get(each.partition, each.offset)
        consumer.assign(assigned)
        worker.resume(owned)
        # The group gives partition 0 to one replica, which makes it an election.
        relay.set_role(leads=0 in owned, alone=len(owned) >= partitions)

    def on_revoke(*_: object) -> None:
        relay.set_role(leads=False)

    consumer.subscribe([RESULTS.name(settings)], on_assign=on_assign, on_revoke=on_revoke)
    while not lifetime.stopping.is_set():
        if (message := consumer.poll(0.5)) is None:
            continue
        if (error := message.error()) is None:
            worker.handle(received := as_received(message))
            relay.wake()
            lifetime.keep_trying("record", partial(note_handled, database, received))
            mark_done(consumer, message)
        elif error.fatal():
            raise KafkaException(error)
        else:
            log.warning("cannot read results: %s", error.str())
    relay.close()
    consumer.close()


def mark_done(consumer: Consumer, message: Any) -> None:
    try:
        consumer.store_offsets(message)
    except KafkaException as error:
        # The partition has gone to another replica, which will repeat the record.
        if error.args[0].code() != KafkaError._STATE:
            raise
