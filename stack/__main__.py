"""`make stack`: the servers, the services and the console on loopback, with simulated traffic."""

import argparse
import secrets
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from stack.network import SIX, Network
from stack.running import as_command
from stack.servers.group import all_servers
from stack.traffic import PLACE, short_passages
from wheelwatch.files.site import write_site
from wheelwatch.records.result import Result
from wheelwatch_services.runtime.topics import ALERTS


def main() -> None:
    parser = argparse.ArgumentParser("python -m stack", description=__doc__)
    parser.add_argument("--every-s", type=float, default=3, help="the time between trains")
    parser.add_argument("--passages", type=int, default=10_000, help="stop after so many")
    options = parser.parse_args()
    print("Starting PostgreSQL, S3, Kafka, the services and the console.", flush=True)
    with (
        as_command(),
        TemporaryDirectory(prefix="wheelwatch-stack-") as folder,
        all_servers() as servers,
        closing(Network(servers, Path(folder), webhook_key=secrets.token_hex(32))) as network,
    ):
        network.add_site(PLACE.site)
        network.start([*SIX, "large-feature-extractor", "console"])
        _describe(network)
        try:
            _run_trains(network, options.passages, options.every_s)
        finally:
            print("Stopping.", flush=True)
            network.stop(network.services)


def _describe(network: Network) -> None:
    ingest_address = network.replicas("ingest")[0].ingest_address
    variables = network.environment | {
        "WHEELWATCH_SEND_TO": ingest_address,
        "WHEELWATCH_CREDENTIAL": network.credentials[PLACE.site.id],
    }
    exports = "".join(f"export {name}={quote(value)}\n" for name, value in variables.items())
    (network.folder / "env").write_text(exports)
    write_site(PLACE.site, network.folder / "site.toml")
    places = {
        "open in a browser": f"http://{network.replicas('console')[0].console_address}",
        "logs and site.toml": network.folder,
        "for other commands": f"source {network.folder}/env",
        "uploads": ingest_address,
        "alerts": f"{ALERTS.name(network.settings)} at {network.settings.kafka_brokers}",
        **{each.name: f"http://{each.http_address}/metrics" for each in network.services},
    }
    print(*(f"  {name:24} {place}" for name, place in places.items()), sep="\n")
    print("Ctrl-C stops it all and deletes its data.", flush=True)


def _run_trains(network: Network, passages: int, every_s: float) -> None:
    shown = 0
    for each in islice(short_passages(), passages):
        for service in network.services:
            service.require_running()
        network.listener.wait_for([network.send(PLACE.site.id, each.recording, each.consist)])
        for result in network.listener.heard(Result)[shown:]:
            shown += 1
            print(_summary(result), flush=True)
        time.sleep(every_s)


def _summary(result: Result) -> str:
    alerts = ", ".join(f"{each.level} axle {each.axle} {each.side}" for each in result.alerts)
    return f"{result.passage_id}  {result.status:12} {alerts}".rstrip()


main()
