"""A worker's place in its topic: how far behind it is, and what expired before it came."""

import logging
import time

from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.topics import Topic

log = logging.getLogger(__name__)


class Progress:
    """The stages' topics have no transactions and no compaction, so their offsets have no holes."""

    def __init__(self, service: str, topic: Topic, cluster: Cluster) -> None:
        self._service, self._topic, self._cluster = service, topic, cluster
        self._next_offsets: dict[int, int] = {}
        self._waiting_since_s: dict[tuple[int, int], float] = {}
        self._expired = metrics.EXPIRED.labels(service)

    def measure_lag(self) -> None:
        """Raises BrokerError, so this is also the broker's readiness check."""
        partitions = self._cluster.partitions(self._topic)
        committed = self._cluster.committed_offsets(self._service, self._topic, partitions)
        first = self._cluster.first_offsets(self._topic, partitions)
        end = self._cluster.end_offsets(self._topic, partitions)
        lags = {each: max(end[each] - max(committed[each], first[each]), 0) for each in partitions}
        metrics.LAG.labels(self._service).set(sum(lags.values()))
        # One stuck partition would not show in the totals while the others move.
        now_s, waiting = time.monotonic(), [(each, committed[each]) for each in lags if lags[each]]
        self._waiting_since_s = {each: self._waiting_since_s.get(each, now_s) for each in waiting}
        oldest_s = min(self._waiting_since_s.values(), default=now_s)
        metrics.STALLED_SECONDS.labels(self._service).set(now_s - oldest_s)

    def resume(self, partitions: list[int]) -> None:
        """Find where each partition goes on, and report what has expired before that."""
        if not partitions:
            return
        committed = self._cluster.committed_offsets(self._service, self._topic, partitions)
        for partition, first in self._cluster.first_offsets(self._topic, partitions).items():
            known = max(committed[partition], self._next_offsets.get(partition, 0))
            self.report_gap(partition, known, first)
            self._next_offsets[partition] = max(known, first)

    def arrive_at(self, partition: int, offset: int) -> None:
        """Raises RuntimeError if the client has passed over records that still exist."""
        if offset > self._next_offsets.get(partition, 0):
            self.resume([partition])
        expected = self._next_offsets.get(partition, 0)
        if offset > expected:
            # Faust would commit past them, so only a fresh start from the last commit saves them.
            raise RuntimeError(f"offsets {expected} to {offset - 1} of {partition=} were skipped")
        self._next_offsets[partition] = max(expected, offset + 1)

    def report_gap(self, partition: int, expected: int, found: int) -> None:
        if found > expected:
            self._expired.inc(found - expected)
            log.error(
                "gap: %d records expired before they were read; send those passages again",
                found - expected,
                extra={"partition": partition, "from_offset": expected, "to_offset": found - 1},
            )
