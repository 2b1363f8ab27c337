"""The metrics behind the alert rules. `make check-deploy` tests the rules themselves."""

from contextlib import closing
from unittest.mock import Mock, patch

from prometheus_client import REGISTRY

from stack.deploy.monitoring import RULES, dead_links, read_rules
from stack.network import Network
from stack.servers.group import Servers
from wheelwatch_services.runtime import dead_letters, progress
from wheelwatch_services.runtime.envelope import Received
from wheelwatch_services.runtime.topics import FEATURES


def test_each_alert_links_to_an_entry_that_names_it():
    alerts = [each for each in read_rules(RULES) if "alert" in each]
    assert list(dead_links(alerts)) == []
    for link in (
        "docs/runbook.md#nothing",
        "docs/gone.md#service-down",
        "docs/runbook.md#late-alerts",
    ):
        assert list(dead_links([alerts[0] | {"annotations": {"runbook_url": link}}]))


def test_dead_letter_is_counted_until_it_is_replayed_or_discarded(kafka, tmp_path):
    with closing(Network(Servers(kafka), tmp_path, partitions=1)) as network:
        settings, count = network.settings, dead_letters.LetterCount(network.settings)
        assert count() == 0
        for offset in (0, 1, 1, 2):
            record = Received(FEATURES.name(settings), b"p", b"?", {}, 0, offset, 0.0)
            letter = dead_letters.dead_letter(record, "fusion", "bad", settings, network.stores)
            network.publisher.send(letter)
        assert count() == 3
        first, second, third = dead_letters.waiting_letters(settings)
        dead_letters.replay(first, network.publisher, settings)
        dead_letters.discard(second, network.publisher, settings)
        assert (count(), dead_letters.waiting_letters(settings)) == (1, [third])
        assert [each.value for each in network.read(FEATURES)] == [b"?"]


class TwoPartitions:
    """Stands for the cluster, with 100 records in each."""

    def partitions(self, _):
        return [0, 1]

    def first_offsets(self, *_):
        return {0: 0, 1: 0}

    def end_offsets(self, *_):
        return {0: 100, 1: 100}

    def committed_offsets(self, *_):
        return self.committed


def test_one_stuck_partition_is_timed_while_another_moves():
    cluster, stalls_s = TwoPartitions(), []
    measured = progress.Progress("stuck", FEATURES, cluster)
    for now_s, committed in ((0, (5, 5)), (60, (5, 50)), (120, (5, 100)), (180, (6, 100))):
        cluster.committed = dict(enumerate(committed))
        with patch.object(progress, "time", Mock(monotonic=Mock(return_value=now_s))):
            measured.measure_lag()
        stalls_s.append(
            REGISTRY.get_sample_value("wheelwatch_stalled_seconds", {"service": "stuck"})
        )
    assert stalls_s == [0, 60, 120, 0]
