"""Ways to send traffic. Each is bounded, and returns once all its passages have a result."""

import re
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from stack.network import Network
from stack.servers.group import Servers
from stack.service import Service
from stack.traffic import as_new_passage
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import Site
from wheelwatch_services.runtime.settings import Settings

_SITES = 8


class Load:
    """The same train, as a new passage each time, from several sites with the same layout."""

    def __init__(self, network: Network, site: Site, recording: Recording) -> None:
        self.network, self._recording = network, recording
        site_ids = [f"site-{number}" for number in range(_SITES)]
        for site_id in site_ids:
            network.add_site(replace(site, id=site_id))
        self._site_ids = cycle(site_ids)

    def send_one(self) -> float:
        """Return when its result reached a consumer of the alert topic."""
        passage_id = self.network.send(next(self._site_ids), as_new_passage(self._recording))
        self.network.listener.wait_for([passage_id])
        judged_at_s = self.network.listener.judged_at_s(passage_id)
        assert judged_at_s is not None
        return judged_at_s

    def saturate(self, in_flight: int, duration_s: float) -> float:
        """Keep so many passages under way, and return the results a second."""
        end_s = time.monotonic() + duration_s

        def keep_sending(_: int) -> list[float]:
            times_s = []
            while time.monotonic() < end_s:
                times_s.append(self.send_one())
            return times_s

        with ThreadPoolExecutor(in_flight) as threads:
            senders = list(threads.map(keep_sending, range(in_flight)))
        # The first fifth fills the pipeline, and what comes after the end only empties it.
        start_s = end_s - 0.8 * duration_s
        times_s = [each for sender in senders for each in sender if start_s <= each <= end_s]
        return (len(times_s) - 1) / (max(times_s) - min(times_s))

    def on_schedule(self, gaps_s: Iterable[float]) -> list[float]:
        """Send after each gap, whatever is still under way, and return each passage's delay.

        A delay runs from when the upload was due, so a late sender cannot hide a slow service.
        """
        due_s = time.monotonic()
        sent = []
        with ThreadPoolExecutor(64) as threads:
            for gap_s in gaps_s:
                due_s += gap_s
                time.sleep(max(due_s - time.monotonic(), 0))
                sent.append((due_s, threads.submit(self.send_one)))
        return [judged.result() - due_s for due_s, judged in sent]


@contextmanager
def default_network(servers: Servers) -> Iterator[Network]:
    """Return a network with the settings that a user gets."""
    partitions = Settings.model_fields["partitions"].default
    with (
        TemporaryDirectory(prefix="wheelwatch-bench-") as folder,
        closing(Network(servers, Path(folder), partitions=partitions)) as network,
    ):
        yield network


def peak_memory_bytes(service: Service) -> int:
    # Linux keeps the true peak, which sampling could miss.
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{service.pid}/status").read_text())
    assert peak is not None
    return int(peak[1]) * 1024
