"""The wrapper, and the Faust adapter around it, with stages that fail on purpose."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from prometheus_client import REGISTRY

from stack.ports import free_port
from stack.waiting import wait_until
from tests.runtime.faulty import make_faulty, pass_on
from wheelwatch.records.archived import ArchivedRecording
from wheelwatch.records.impacts import Impacts, ImpactSeries
from wheelwatch.records.result import Result
from wheelwatch.records.stages import Features, Observation, Passage
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.runtime.clients import BrokerError, client_config
from wheelwatch_services.runtime.dead_letters import waiting_letters
from wheelwatch_services.runtime.envelope import Envelope, unseal
from wheelwatch_services.runtime.health import Health
from wheelwatch_services.runtime.lifetime import Lifetime
from wheelwatch_services.runtime.topics import FEATURES, LARGE_PASSAGES, PASSAGES, RESULTS
from wheelwatch_services.runtime.worker import Worker
from wheelwatch_services.store.errors import StoreError

PASSAGE = Passage("p", "site", "train.npz", None, "model", ArchivedRecording("a", "0", 100))

STAGE = "feature-extractor"


def send(network, *ids):
    for passage_id in ids:
        network.publisher.publish(replace(PASSAGE, id=passage_id), network.stores, time.time())


def keys(network, topic):
    return [each.key.decode() for each in network.read(topic)]


def launch_faulty(network, **settings):
    return network.launch(STAGE, [make_faulty], **settings)


def new_worker(network, run):
    """Return a worker in this process, whose metrics carry the network's prefix."""
    settings = network.settings
    lifetime = Lifetime(settings.topic_prefix, settings, Health(settings))
    return closing(Worker(Passage, run, PASSAGES, lifetime)), lifetime


def limit_message_size(network, topic, size_bytes):
    limit = ConfigEntry(
        "max.message.bytes", str(size_bytes), incremental_operation=AlterConfigOpType.SET
    )
    resource = ConfigResource("topic", topic.name(network.settings), incremental_configs=[limit])
    admin = AdminClient(client_config(network.settings))
    admin.incremental_alter_configs([resource])[resource].result()


def test_bug_commits_nothing_and_a_record_that_keeps_crashing_is_set_aside(network):
    send(network, "before", "crash", "after")
    options = {"max_attempts": 1, "session_timeout_s": 2, "commit_interval_s": 30}
    first = launch_faulty(network, **options)
    wait_until(lambda: first.exit_status is not None, "the crash")
    assert first.exit_status == 1
    assert "'passage_id': 'crash'" in first.lines()[-1]["exception"]
    assert network.cluster.committed_offsets(STAGE, PASSAGES, [0])[0] <= 1

    launch_faulty(network, **options)
    wait_until(lambda: "after" in keys(network, FEATURES), "the record after it")
    (letter,) = waiting_letters(network.settings)
    assert (letter.original.key, "died" in letter.cause) == (b"crash", True)
    (result,) = (decode(Result, each.value) for each in network.read(RESULTS))
    assert (result.passage_id, result.status) == ("crash", "not_measured")


def test_hung_stage_fails_liveness_and_sigterm_waits_for_its_record(network):
    service = launch_faulty(network, stage_timeout_s=0.5)
    service.wait_ready()
    send(network, "hang")
    wait_until(lambda: service.metric("wheelwatch_lag_records") == 1, "the lag to show")
    wait_until(lambda: (network.folder / "hanging").exists(), "the stage")
    wait_until(lambda: service.get("/healthz")[0] == 503, "liveness to fail")
    service.send(signal.SIGTERM)
    wait_until(lambda: "stopping" in service.get("/readyz")[1], "the drain")
    (network.folder / "release").touch()
    assert service.stop() == 0
    assert keys(network, FEATURES) == ["hang"]
    assert network.cluster.committed_offsets(STAGE, PASSAGES, [0]) == {0: 1}


def test_rebalance_during_a_drain_does_not_keep_the_service_from_ending(network):
    """As in a rolling update."""
    old = launch_faulty(network, session_timeout_s=3)
    send(network, "hang")
    wait_until(lambda: (network.folder / "hanging").exists(), "the stage")
    old.send(signal.SIGTERM)
    new = launch_faulty(network)
    wait_until(lambda: any("rebalancing" in line["message"] for line in old.lines()), "a rebalance")
    new.wait_ready()
    (network.folder / "release").touch()
    assert old.stop() == 0
    assert set(keys(network, FEATURES)) == {"hang"}


def test_stage_that_outlasts_the_poll_interval_exits_without_a_commit(network):
    send(network, "hang")
    service = launch_faulty(network, session_timeout_s=2, max_poll_interval_s=2)
    wait_until(lambda: service.exit_status is not None, "the exit")
    assert "MAX_POLL_INTERVAL_S" in service.lines()[-1]["exception"]
    assert network.cluster.committed_offsets(STAGE, PASSAGES, [0]) == {0: 0}


def test_absent_broker_fails_readiness_but_not_liveness(network):
    absent = f"127.0.0.1:{free_port()}"
    service = launch_faulty(network, kafka_brokers=absent, publish_timeout_s=0.2)
    wait_until(
        lambda: service.probe("/readyz") and absent in service.get("/readyz")[1], "the cause"
    )
    assert (service.get("/readyz")[0], service.get("/healthz")[0]) == (503, 200)
    assert service.stop() == 0


def test_store_outage_is_waited_out_and_leaves_no_dead_letter(network):
    outages = [StoreError("the archive is down")] * 2

    def run(passage, stores):
        if outages:
            raise outages.pop()
        return pass_on(passage, stores)

    send(network, "p")
    opened, lifetime = new_worker(network, run)
    with opened as worker:
        worker.handle(*network.read(PASSAGES))
    assert (keys(network, FEATURES), waiting_letters(network.settings)) == (["p"], [])
    assert lifetime.health.why_not_ready() == []
    assert list((network.settings.store / "archive/attempts").iterdir()) == []


def test_record_is_not_done_while_the_broker_rejects_its_output(network):
    def is_rejected():
        try:
            network.publisher.send(Envelope(FEATURES.name(network.settings), b"probe", b"x", {}))
        except BrokerError:
            return True

    limit_message_size(network, FEATURES, 20)
    wait_until(is_rejected, "the limit to hold")
    send(network, "p")
    opened, lifetime = new_worker(network, pass_on)
    with opened as worker, ThreadPoolExecutor() as thread:
        handling = thread.submit(worker.handle, *network.read(PASSAGES))
        wait_until(lambda: handling.done() or lifetime.health.why_not_ready(), "the rejection")
        assert not handling.done()
        limit_message_size(network, FEATURES, 1_000_000)
        handling.result()
    assert keys(network, FEATURES).count("p") == 1


@pytest.mark.parametrize("expires_before_assignment", [True, False])
def test_expired_records_are_counted_once(network, expires_before_assignment):
    send(network, "a", "b", "c", "kept")
    admin = AdminClient(client_config(network.settings))
    opened, lifetime = new_worker(network, pass_on)
    with opened as worker:
        if not expires_before_assignment:
            worker.resume([0])
        expired = TopicPartition(PASSAGES.name(network.settings), 0, 3)
        (deleting,) = admin.delete_records([expired]).values()
        deleting.result()
        if expires_before_assignment:
            worker.resume([0])
        worker.handle(*network.read(PASSAGES))
    labels = {"service": lifetime.service}
    assert REGISTRY.get_sample_value("wheelwatch_expired_records_total", labels) == 3
    assert keys(network, FEATURES) == ["kept"]


def test_client_that_skips_a_record_is_not_followed(network):
    send(network, "first", "skipped", "third")
    first, _, third = network.read(PASSAGES)
    with new_worker(network, pass_on)[0] as worker:
        worker.handle(first)
        with pytest.raises(RuntimeError, match="offsets 1 to 1"):
            worker.handle(third)


def test_features_of_a_thousand_flats_pass_a_broker_with_default_limits(network):
    size_features = np.random.default_rng(0).random(1500, np.float32)
    series = ImpactSeries("left", 1, 1.0, 1.0, 0.1, 50.0, False, 3.0, size_features)
    features = Features(Observation(PASSAGE, (), None), Impacts(1, (series,) * 1000, ()), None)
    assert len(encode(features)) > 5_000_000
    network.publisher.publish(features, network.stores, time.time())
    (message,) = network.read(FEATURES)
    assert encode(unseal(Features, message, network.stores)) == encode(features)


def test_very_large_recording_goes_to_its_own_topic(network):
    large = replace(PASSAGE, id="large", recording=ArchivedRecording("a", "0", 308_000_000))
    network.publisher.publish(large, network.stores, time.time())
    send(network, "short")
    assert (keys(network, LARGE_PASSAGES), keys(network, PASSAGES)) == (["large"], ["short"])
