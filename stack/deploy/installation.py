"""An installation's containers, run on loopback, and a passage through them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from stack.deploy.faults import require, require_none
from stack.deploy.image import COMPILED
from stack.deploy.sandbox import Container
from stack.listener import Listener
from stack.ports import HOST, free_port
from stack.process import Process
from stack.waiting import wait_until
from wheelwatch.files.site import write_site
from wheelwatch.records.result import Alert
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch_services.cli.serve import Service
from wheelwatch_services.console.settings import ConsoleSettings
from wheelwatch_services.ingest.settings import IngestSettings
from wheelwatch_services.runtime.settings import Settings

SERVICES = (*(each.value for each in Service), "console")

_SETTINGS = {
    f"{kind.model_config['env_prefix']}{name.upper()}"
    for kind in (Settings, IngestSettings, ConsoleSettings)
    for name in kind.model_fields
}
_SERVERS = ("WHEELWATCH_KAFKA_BROKERS", "WHEELWATCH_DATABASE_URL", "AWS_ENDPOINT")


def unknown_settings(owner: str, names: Collection[str]) -> Iterator[str]:
    """The services ignore a misspelt variable, so nothing else would show it."""
    for name in names:
        if name.startswith("WHEELWATCH_") and name not in _SETTINGS:
            yield f"{owner}: {name} is not a setting"


def get(address: str, path: str, token: str | None = None) -> httpx2.Response | None:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        return httpx2.get(f"http://{address}{path}", headers=headers, timeout=60, trust_env=False)
    except httpx2.TransportError:
        return None


def answers(address: str, path: str) -> bool:
    return (answer := get(address, path)) is not None and answer.status_code == HTTPStatus.OK


@dataclass(frozen=True)
class Running:
    container: Container
    process: Process
    addresses: Mapping[int, str]
    """For each port that it was to listen on, where it listens instead."""

    def at(self, port: int) -> str:
        require(port in self.addresses, f"{self.container.name} does not listen on {port}")
        return self.addresses[port]

    def address(self, variable: str) -> str:
        return self.container.environment[f"WHEELWATCH_{variable}_ADDRESS"]


@dataclass
class Installation:
    """`servers` are the only addresses that a container may be given to connect to."""

    folder: Path
    servers: Collection[str]
    running: dict[str, Running] = field(default_factory=dict)

    def run(self, container: Container) -> str:
        self._require_own_servers(container)
        return container.run()

    def launch(self, container: Container) -> Running:
        self._require_own_servers(container)
        environment, addresses = dict(container.environment), {}
        for name, value in container.environment.items():
            if re.fullmatch("WHEELWATCH_.*_ADDRESS", name):
                host, _, port = value.rpartition(":")
                require(host == "0.0.0.0", f"{container.name}: no one else could reach {value}")
                environment[name] = addresses[int(port)] = f"{HOST}:{free_port()}"
        container = replace(container, environment=environment)
        log_path = self.folder / f"{container.name}.log"
        process = Process(container.name, container.command_line(), log_path, lambda: True)
        process.launch()
        self.running[container.name] = Running(container, process, addresses)
        return self.running[container.name]

    def close(self) -> None:
        for each in self.running.values():
            each.process.kill()

    def wait_ready(self, name: str, port: int, path: str = "/readyz") -> None:
        service = self.running[name]
        service.process.is_ready = lambda: answers(service.at(port), path)
        service.process.wait_ready()

    def first_line(self, name: str, pattern: str) -> str:
        """Return the first group of the pattern, once that container has printed it."""
        process = self.running[name].process

        def printed() -> re.Match[str] | None:
            found = re.search(pattern, process.log(), re.MULTILINE)
            if not found:
                for each in self.running.values():
                    each.process.require_running()
            return found

        return wait_until(printed, f"{name} to print {pattern}")[1]

    def metrics_addresses(self) -> Sequence[str]:
        return [self.running[name].address("HTTP") for name in SERVICES]

    def check_alert(self, settings: Settings) -> None:
        """Follow the first train of the container `traffic` to the alert topic and the console."""
        passage_id = self.first_line("traffic", r"^([0-9a-f]{32}) ")
        self.running.pop("traffic").process.kill()
        with closing(Listener(settings)) as listener:
            listener.wait_for([passage_id], timeout_s=60)
            alerted = {each.passage_id for each in listener.heard(Alert)}
        require(passage_id in alerted, "the damaged train raised no alert")

        console = self.running["console"].address("CONSOLE")
        commands = self.running["alerter"].container
        stranger = get(console, "/api/cases")
        require(stranger is not None and stranger.status_code == 401, "the console is open to all")
        token = commands.execute("wheelwatch", "token", "issue", "check").split()[0]
        cases = get(console, "/api/cases", token)
        require(cases and passage_id in cases.text, "the console does not show the case")
        signal = get(console, f"/api/trains/{passage_id}/signals/0", token)
        require(signal and 'class="signal"' in signal.text, "the console cannot draw the signal")

        _add_site(commands)
        logs = ((path.stem, path.read_text()) for path in self.folder.glob("*.log"))
        require_none(f"{name} {COMPILED}s at its start" for name, log in logs if COMPILED in log)

    def _require_own_servers(self, container: Container) -> None:
        for name in _SERVERS:
            own = name not in container.environment or container.environment[name] in self.servers
            require(own, f"{container.name}: {name} does not name the installation's server")


def _add_site(commands: Container) -> None:
    """As docs/deployment.md does."""
    with TemporaryDirectory() as folder:
        write_site(papers_layout("north"), Path(folder, "site.toml"))
        site_file = Path(folder, "site.toml").read_text()
    script = "cat >site.toml && wheelwatch site add site.toml"
    commands.execute("sh", "-c", script, given=site_file)
