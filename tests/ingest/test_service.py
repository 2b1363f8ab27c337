"""Ingest as a process: TLS, limits on time and memory, a broker that refuses, and SIGTERM."""

import secrets
import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import trustme
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from stack.ports import is_listening
from stack.waiting import wait_until
from tests.ingest.fixtures import needs_proc
from tests.ingest.running import THREE_MB, header_for, new_topics, recording
from wheelwatch.records.errors import InputError
from wheelwatch.wire.upload import SERVICE, encode_header, encode_samples
from wheelwatch_services.addresses import is_loopback
from wheelwatch_services.ingest.settings import IngestSettings
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.send.client import IngestClient, TryLaterError


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "localhost.example"])
def test_tls_is_required_anywhere_but_loopback(host):
    with pytest.raises(ValueError, match="TLS"):
        IngestSettings(address=f"{host}:50051")
    assert all(is_loopback(f"{each}:1") for each in ("localhost", "127.0.0.2", "[::1]"))
    with pytest.raises(InputError, match="HOST:PORT"):
        is_loopback(host)


def test_tls_serves_only_those_who_trust_it_and_takes_up_a_renewal(
    start_ingest, s3_url, postgres_url, tmp_path
):
    def certify(name):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(tmp_path / name)
        issued = authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(tmp_path / "certificate")
        issued.private_key_pem.write_to_path(tmp_path / "key")

    def upload(trusting):
        with closing(IngestClient(ingest.address, trusting and tmp_path / trusting)) as client:
            return client.upload(site.credential, site.id, "p", recording())

    certify("old")
    ingest = start_ingest(
        {"archive": s3_url, "database_url": postgres_url},
        cert_file=tmp_path / "certificate",
        key_file=tmp_path / "key",
    )
    site = ingest.new_site()
    upload("old")
    certify("new")
    upload("new")
    for trusting, cause in ((None, "--ca-file"), ("old", "CERTIFICATE_VERIFY_FAILED")):
        with pytest.raises(TryLaterError, match=cause):
            upload(trusting)
    assert len(site.published()) == 2


def test_upload_that_stalls_or_trickles_loses_its_place(start_ingest):
    ingest = start_ingest(stall_s=0.3)
    site = ingest.new_site()
    header = encode_header(header_for(site.id, samples=10_000_000))
    assert site.begin().code() == StatusCode.DEADLINE_EXCEEDED
    assert site.begin(header).code() == StatusCode.DEADLINE_EXCEEDED
    call = site.begin(header)
    wait_until(lambda: call.send(encode_samples(b"x")) or call.done(), "the trickle to be ended")
    assert "less than 256 KiB" in call.details()


def test_health_follows_the_broker(start_ingest):
    ingest = start_ingest({"topic_prefix": secrets.token_hex(4), "partitions": 1})

    def serving():
        answer = HealthStub(ingest.channel).Check(HealthCheckRequest(service=SERVICE))
        return answer.status == answer.SERVING

    wait_until(lambda: "cannot use the topic" in ingest.process.log(), "the first check")
    assert not serving()
    Cluster(ingest.settings).create_topics()
    wait_until(serving, "it to find the topic")


def test_broker_that_rejects_gives_no_ok(start_ingest, kafka):
    ingest = start_ingest(new_topics(kafka))
    site = ingest.new_site()
    ingest.reject_messages()

    def refusal():
        try:
            site.upload(recording())
        except TryLaterError as error:
            return error
        accepted.append(True)

    accepted = []
    assert "UNAVAILABLE" in str(wait_until(refusal, "the broker's new limit to hold"))
    assert len(site.published()) == len(accepted)


@needs_proc
def test_long_train_is_archived_without_being_held_in_memory(ingest, site):
    site.upload(recording())
    before_bytes = ingest.peak_memory_bytes()
    samples = np.resize(np.arange(999, dtype=np.float32), 4_000_000)
    site.upload(replace(recording(), channels=dict.fromkeys("abcdefgh", samples)))

    archived = max((each.recording for each in site.published()), key=lambda a: a.size_bytes)
    assert archived.size_bytes > 128e6
    assert ingest.peak_memory_bytes() - before_bytes < archived.size_bytes / 2
    assert np.array_equal(ingest.stores.archive.recording(archived).channels["h"], samples)


@needs_proc
def test_sigterm_takes_no_new_upload_but_finishes_those_begun(start_ingest):
    # So that the upload outlasts its connection's age too.
    ingest = start_ingest(max_connection_age_s=0.1)
    site = ingest.new_site()
    call = site.begin(encode_header(header_for(site.id, samples=3_000_000)), *THREE_MB)
    wait_until(ingest.spool_files, "the upload to begin")
    ingest.process.send(signal.SIGTERM)
    wait_until(lambda: not is_listening(ingest.port), "the port to close")

    call.send(*THREE_MB)
    assert call.end().code() == StatusCode.OK
    wait_until(lambda: ingest.process.exit_status is not None, "it to end")
    assert (ingest.process.exit_status, len(site.published())) == (0, 1)
