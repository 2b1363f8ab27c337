"""The Compose file as Compose reads it, and what must hold of it."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from stack.deploy.dockerfile import DOCKERFILE
from stack.deploy.faults import CHECKOUT, output_of, require_none
from stack.deploy.image import is_pinned
from stack.deploy.installation import SERVICES, unknown_settings
from stack.programs import find_program

Services = dict[str, Any]


def read_compose(folder: Path) -> Services:
    command = [str(find_program("docker-compose")), "--file", str(CHECKOUT / "docker-compose.yml")]
    text = output_of("Compose", [*command, "config", "--format=json"], {"HOME": str(folder)})
    services: Services = json.loads(text)["services"]
    return services


def check_compose_file(services: Services, folder: Path) -> str:
    expected = {*SERVICES, "kafka", "postgres", "prometheus", "grafana", "gateway", "traffic"}
    require_none(f"Compose has no {name}" for name in expected - services.keys())
    require_none(fault for each in services.items() for fault in _service_faults(*each))
    require_none([*_gateway_faults(services), *_prometheus_faults(services, folder)])
    return f"{len(services)} services, with ports on loopback only"


def listening_port(service: Any, variable: str) -> int:
    return int(service["environment"][f"WHEELWATCH_{variable}_ADDRESS"].rpartition(":")[2])


def _service_faults(name: str, service: Any) -> Iterator[str]:
    yield from unknown_settings(name, service.get("environment", {}))
    for variable in service.get("environment", {}):
        if variable.endswith(("PASSWORD", "SECRET", "_KEY")):
            yield f"{name}: {variable} is written in the file"
    for port in service.get("ports", ()):
        if port.get("host_ip") != "127.0.0.1":
            yield f"{name}: port {port['target']} is published beyond loopback"
    for source in _bound_files(service).values():
        if not source.exists():
            yield f"{name}: {source} does not exist"
    if (name in SERVICES or "image" in service) and "healthcheck" not in service:
        yield f"{name} has no health check"
    if name in SERVICES and service.keys() & {"ports", "container_name"}:
        yield f"{name} cannot be scaled, with a published port or a container's name"
    if build := service.get("build"):
        if Path(build["context"], build["dockerfile"]) != DOCKERFILE:
            yield f"{name} is not built from {DOCKERFILE}"
        if not service.get("read_only"):
            yield f"{name} has a writable root"
    elif not is_pinned(service["image"]):
        yield f"{name}: {service['image']} names no exact version"


def _bound_files(service: Any) -> dict[str, Path]:
    bound = (each for each in service.get("volumes", ()) if each["type"] == "bind")
    return {each["target"]: Path(each["source"]) for each in bound}


def _gateway_faults(services: Services) -> Iterator[str]:
    (settings,) = _bound_files(services["gateway"]).values()
    routes = re.findall(r"(\d+) ([a-z]+):(\d+);", settings.read_text())
    published = {each["target"] for each in services["gateway"]["ports"]}
    reached = {(name, int(port)) for front, name, port in routes if int(front) in published}
    for name in ("ingest", "console"):
        if (name, listening_port(services[name], name.upper())) not in reached:
            yield f"the gateway does not lead to {name}"


def _prometheus_faults(services: Services, folder: Path) -> Iterator[str]:
    for target, source in _bound_files(services["prometheus"]).items():
        shutil.copy(source, folder / Path(target).name)
    settings = folder / "prometheus.yml"
    output_of("promtool", [find_program("promtool"), "check", "config", settings])
    jobs = yaml.safe_load(settings.read_text())["scrape_configs"]
    found = (each for job in jobs for each in job["dns_sd_configs"])
    scraped = {(name, each["port"]) for each in found for name in each["names"]}
    for name in SERVICES:
        if (name, listening_port(services[name], "HTTP")) not in scraped:
            yield f"Prometheus does not scrape {name}"
