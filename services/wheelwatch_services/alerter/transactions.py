"""Publishes events together with the relay's position, so that neither exists without the other."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from confluent_kafka import KafkaException, Producer

from wheelwatch_services.alerter.events import cloud_event, is_late
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.clients import BrokerError, group_id, milliseconds, producer_config
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.reading import read_topic
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import ALERTS, RELAY
from wheelwatch_services.store.outbox import NumberedEvent


class EventWriter:
    """After a BrokerError the outcome is unknown, so make a new writer, which finds it out."""

    def __init__(self, settings: Settings) -> None:
        """Fence every earlier writer, and learn the number of the last event that one committed."""
        self._settings = settings
        self._timeout_s = max(settings.publish_timeout_s, 1)
        config = producer_config(settings) | {
            "transactional.id": transactional_id(settings),
            "transaction.timeout.ms": milliseconds(self._timeout_s),
            # The broker asks for a retry while it finishes the transaction before.
            "retry.backoff.ms": 10,
        }
        self._producer = Producer(config)
        with self._reporting_failure():
            for topic in (ALERTS, RELAY):
                # Unasked, the client would look a topic up only at its next one-second scan.
                self._producer.list_topics(topic.name(settings), self._timeout_s)
            self._producer.init_transactions(self._timeout_s)
        # Only now has the last writer's open transaction been settled, one way or the other.
        self.position = read_position(settings)

    def publish(self, events: list[NumberedEvent]) -> None:
        now_s, settings, producer = time.time(), self._settings, self._producer
        with self._reporting_failure():
            producer.begin_transaction()
            for each in events:
                message = cloud_event(each, now_s, settings)
                headers = message.headers.items()
                producer.produce(message.topic, message.value, message.key, 0, headers=[*headers])
            producer.produce(RELAY.name(settings), b"%d" % events[-1].number, b"position", 0)
            # This fails if the broker refused any of the messages.
            producer.commit_transaction(self._timeout_s)
        self.position = events[-1].number
        for each in events:
            late = str(is_late(each.event, now_s, settings)).lower()
            metrics.EVENTS.labels(each.event.kind, each.event.verdict, late).inc()
        metrics.ALARMED_PASSAGES.inc(
            len({each.event.subject for each in events if each.event.kind == "alert"})
        )

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            raise BrokerError(f"cannot publish events: {error.args[0].str()}") from error
        finally:
            # This passes on the client's log lines, and raises a fatal error a second time.
            with suppress(KafkaException):
                self._producer.poll(0)


def transactional_id(settings: Settings) -> str:
    """All replicas share one, which is what lets the broker refuse a relay that was replaced."""
    return group_id(settings, "relay")


def read_position(settings: Settings) -> int:
    end = Cluster(settings).end_offsets(RELAY, [0])[0]
    # The topic is long until it is compacted, and its last records may all have been aborted.
    span = 64
    while True:
        start = max(end - span, 0)
        positions = [int(each.value or 0) for each in read_topic(RELAY, settings, start)]
        if positions or start == 0:
            return max(positions, default=0)
        span *= 16
