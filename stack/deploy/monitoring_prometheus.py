"""A real Prometheus on loopback."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import httpx2

from stack.ports import HOST, free_port
from stack.process import Process
from stack.programs import find_program
from stack.waiting import wait_until


@dataclass(frozen=True)
class Prometheus:
    client: httpx2.Client

    def query(self, text: str) -> list[Any]:
        """Return the samples. Raises ValueError with Prometheus's reason."""
        answer = self.client.post("/api/v1/query", data={"query": text}).json()
        if answer["status"] != "success":
            raise ValueError(answer["error"])
        samples: list[Any] = answer["data"]["result"]
        return samples


@contextmanager
def prometheus_scraping(
    addresses: Sequence[str], rules: Path, folder: Path
) -> Iterator[Prometheus]:
    """Yield once each address has been scraped twice, which a rate needs."""
    folder.mkdir(parents=True, exist_ok=True)
    own, address = Path(mkdtemp(prefix="prometheus-", dir=folder)), f"{HOST}:{free_port()}"
    # Kubernetes's service discovery adds this label.
    targets = {"targets": list(addresses), "labels": {"namespace": "wheelwatch"}}
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(rules)],
        "scrape_configs": [{"job_name": "wheelwatch", "static_configs": [targets]}],
    }
    (own / "config.json").write_text(json.dumps(config))
    with httpx2.Client(base_url=f"http://{address}", trust_env=False, timeout=60) as client:
        prometheus = Prometheus(client)

        def has_scraped() -> bool:
            process.require_running()
            with suppress(httpx2.HTTPError, ValueError):
                return len(prometheus.query("sum_over_time(up[5m]) >= 2")) == len(addresses)
            return False

        options = [f"--config.file={own}/config.json", f"--storage.tsdb.path={own}/data"]
        command = [str(find_program("prometheus")), *options, f"--web.listen-address={address}"]
        process = Process("prometheus", command, own / "prometheus.log", has_scraped)
        process.launch()
        try:
            wait_until(has_scraped, f"Prometheus to scrape {', '.join(addresses)}")
            yield prometheus
        finally:
            process.kill()
