"""The one Faust adapter. Faust delivers records and commits them; the worker does the rest."""

import asyncio
import logging
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

import faust

from wheelwatch_services.runtime.clients import group_id, heartbeat_interval_s
from wheelwatch_services.runtime.envelope import Received, headers_from
from wheelwatch_services.runtime.lifetime import Lifetime, StoppedError, exit_without_commit
from wheelwatch_services.runtime.monitoring import start_monitoring
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import Topic
from wheelwatch_services.runtime.worker import Run, Worker

# Enough to keep fetching during a burst, and at most 60 MB.
_BUFFERED_RECORDS = 64
_FOREVER_S = 10**9


def serve_stage(service: str, consumes: type, run: Run, topic: Topic, settings: Settings) -> None:
    """Run a stateless stage until SIGTERM."""
    lifetime = Lifetime(service, settings, start_monitoring(service, settings))
    lifetime.stop_on_signals()
    with closing(Worker(consumes, run, topic, lifetime)) as worker, suppress(StoppedError):
        worker.start()
        asyncio.run(_host(worker, topic, lifetime))


async def _host(worker: Worker, topic: Topic, lifetime: Lifetime) -> None:
    app = _App(group_id(lifetime.settings, lifetime.service), **_options(lifetime.settings))
    # One thread keeps the records in order, and leaves the event loop free for rebalances.
    thread = ThreadPoolExecutor(1, "stage")

    async def consume(stream: Any) -> None:
        async for event in stream.events():
            await guarded(thread, worker.handle, _as_received(event.message), lifetime.settings)

    async def resume(_: object, assigned: set[Any], **__: object) -> None:
        partitions = sorted(each.partition for each in assigned)
        # Only queued, because the group must not wait for the record that is being handled.
        resuming = thread.submit(worker.resume, partitions)
        resuming.add_done_callback(
            lambda done: (error := done.exception()) and exit_without_commit(error)
        )

    name = topic.name(lifetime.settings)
    app.agent(app.topic(name, key_serializer="raw", value_serializer="raw"), name=name)(consume)
    app.on_partitions_assigned.connect(resume)
    running = asyncio.create_task(_run(app, lifetime))
    await asyncio.to_thread(lifetime.stopping.wait)
    # This waits for the record in hand, commits it, and leaves the group.
    await app.stop()
    running.cancel()


async def guarded(
    thread: ThreadPoolExecutor, handle: Any, received: Received, settings: Settings
) -> None:
    try:
        async with asyncio.timeout(settings.max_poll_interval_s):
            await asyncio.get_running_loop().run_in_executor(thread, handle, received)
    except TimeoutError as error:
        error.add_note("a record outlasted WHEELWATCH_MAX_POLL_INTERVAL_S; others will take over")
        exit_without_commit(error)
    except BaseException as error:
        # Faust commits a record however its agent ends, even when the agent is cancelled.
        exit_without_commit(error)


async def _run(app: Any, lifetime: Lifetime) -> None:
    try:
        await app.start()
        await app.wait_until_stopped()
    except Exception as error:
        exit_without_commit(error)
    if not lifetime.stopping.is_set():
        exit_without_commit(app.crash_reason or RuntimeError("Faust stopped by itself"))


class _App(faust.App):  # type: ignore[misc]
    # Otherwise Faust would log as this module, and so at our level.
    logger = logging.getLogger("faust.app")

    def _create_directories(self) -> None:
        """There are no tables, so a read-only working folder will do."""

    def _on_rebalance_when_stopped(self) -> None:
        """Faust would close the connection here, and then wait for ever to commit over it."""


def _options(settings: Settings) -> dict[str, Any]:
    return {
        "broker": [f"kafka://{each}" for each in settings.kafka_brokers.split(",")],
        "broker_client_id": "wheelwatch",
        "broker_credentials": _credentials(settings),
        "broker_commit_interval": settings.commit_interval_s,
        "broker_session_timeout": settings.session_timeout_s,
        "broker_heartbeat_interval": heartbeat_interval_s(settings),
        # Past this interval aiokafka leaves the group and waits for a fetch, while Faust waits for
        # the group before it fetches. So it must never pass, and `guarded` keeps the limit.
        "broker_max_poll_interval": _FOREVER_S,
        "broker_rebalance_timeout": 3 * settings.session_timeout_s,
        "broker_request_timeout": 4 * settings.session_timeout_s,
        "broker_max_poll_records": _BUFFERED_RECORDS,
        "stream_buffer_maxsize": _BUFFERED_RECORDS,
        "stream_processing_timeout": settings.stage_timeout_s,
        "stream_recovery_delay": 0,
        "consumer_auto_offset_reset": "earliest",
        # Faust's `exactly_once` sends outside its transaction.
        "processing_guarantee": "at_least_once",
        "table_standby_replicas": 0,
        "topic_allow_declare": False,
        "topic_disable_leader": True,
        "web_enabled": False,
    }


def _credentials(settings: Settings) -> Any:
    if settings.kafka_security_protocol == "PLAINTEXT":
        return None
    context = ssl.create_default_context(cafile=settings.kafka_ca_file)
    if settings.kafka_cert_file is not None:
        context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file)
    if settings.kafka_password is None:
        return faust.SSLCredentials(context)
    return faust.SASLCredentials(
        username=settings.kafka_username,
        password=settings.kafka_password.get_secret_value(),
        ssl_context=context,
        mechanism=settings.kafka_sasl_mechanism,
    )


def _as_received(message: Any) -> Received:
    return Received(
        message.topic,
        message.key,
        message.value,
        headers_from(message.headers),
        message.partition,
        message.offset,
        written_at_s=message.timestamp,
    )
