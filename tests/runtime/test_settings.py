import re
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.metrics import MetricWrapperBase

from wheelwatch.records.errors import InputError
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.settings import Settings, from_environment
from wheelwatch_services.runtime.topics import PASSAGES
from wheelwatch_services.store.database import Database

PAGES = Path(__file__).parents[2] / "docs"
DOCS = (PAGES / "services.md").read_text() + (PAGES / "monitoring.md").read_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KAFKA_BROKERS", "kafka://no-port"),
        ("PARTITIONS", "0"),
        ("TOPIC_PREFIX", "two words"),
        ("KAFKA_CA_FILE", "missing.pem"),
        ("KAFKA_SECURITY_PROTOCOL", "SASL_SSL"),
        ("KAFKA_PASSWORD", "would be sent in the clear"),
        ("MAX_POLL_INTERVAL_S", "1"),
    ],
)
def test_wrong_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"WHEELWATCH_{name}", value)
    with pytest.raises(InputError, match=f"WHEELWATCH_{name}") as refusal:
        from_environment(Settings)
    assert "in the clear" not in str(refusal.value)


@pytest.mark.parametrize("url", ["me:hunter2@host", "mysql://me:hunter2@host/db?password=hunter2"])
def test_wrong_database_url_is_refused_without_its_password(url):
    with pytest.raises(InputError) as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)


def test_creating_the_topics_again_changes_nothing(network):
    more = network.settings.model_copy(update={"partitions": 5})
    assert Cluster(more).create_topics() == []
    assert network.cluster.partitions(PASSAGES) == [0]


def test_broker_with_an_unknown_authority_is_not_trusted(network, secure_kafka):
    update = {
        "kafka_brokers": secure_kafka.ssl_bootstrap,
        "kafka_security_protocol": "SSL",
        "kafka_ca_file": secure_kafka.ca_file,
    }
    trusting = network.settings.model_copy(update=update)
    assert Cluster(trusting).partitions(PASSAGES) == [0]
    doubting = trusting.model_copy(update={"kafka_ca_file": None, "publish_timeout_s": 1})
    with pytest.raises(OSError, match="cannot use Kafka"):
        Cluster(doubting).partitions(PASSAGES)


def test_every_setting_and_metric_is_documented():
    named = set(re.findall(r"`(\w+)`", DOCS))
    assert {name.upper() for name in Settings.model_fields} <= named
    for metric in vars(metrics).values():
        if isinstance(metric, MetricWrapperBase):
            name = metric.describe()[0].name
            assert {name, f"{name}_total"} & named


def test_commands_for_files_import_no_kafka_client():
    code = (
        "import sys, wheelwatch_services.cli.main, wheelwatch_services.local.analysis;"
        "sys.exit(len({'faust', 'confluent_kafka', 'grpc', 'prometheus_client'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
