"""Runs Compose's own services in its order, beside this machine's Kafka and PostgreSQL."""

import re
import secrets
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from cryptography import x509
from psycopg import sql

from stack.deploy.compose_file import Services, listening_port
from stack.deploy.dockerfile import Image
from stack.deploy.faults import require
from stack.deploy.installation import SERVICES, Installation
from stack.deploy.sandbox import Container, Mount, new_folder
from stack.servers.group import Servers
from stack.servers.postgres import Postgres
from wheelwatch_services.runtime.settings import Settings


def check_compose_run(services: Services, image: Image, servers: Servers, folder: Path) -> str:
    kafka, postgres = servers.kafka, servers.postgres
    assert postgres
    role = f"compose_{secrets.token_hex(4)}"
    database = f"{role}@{urlsplit(postgres.url).netloc.rpartition('@')[2]}/{role}"
    wanted = "{POSTGRES_USER}@postgres:5432/{POSTGRES_DB}".format_map(
        services["postgres"]["environment"]
    )
    addresses = {_advertised(services["kafka"]): kafka.bootstrap, wanted: database}
    volumes: dict[str, Path] = {}
    order = TopologicalSorter({name: each.get("depends_on", ()) for name, each in services.items()})
    with closing(Installation(folder, {kafka.bootstrap, f"postgresql://{database}"})) as installed:
        for name in order.static_order():
            service = services[name]
            for needed, how in service.get("depends_on", {}).items():
                if how["condition"] == "service_healthy" and needed in installed.running:
                    _wait_healthy(installed, needed, services[needed])
            container = _container(name, service, image, addresses, volumes, folder)
            if name == "postgres":
                password_file = container.environment["POSTGRES_PASSWORD_FILE"]
                _create_database(postgres, role, container.execute("cat", password_file).strip())
            elif "build" in service and service["restart"] == "no":
                # Every `up` runs these again.
                installed.run(container)
                installed.run(container)
            elif "build" in service:
                ports = installed.launch(container).addresses
                addresses |= {f"{name}:{port}": address for port, address in ports.items()}

        for name in SERVICES:
            _wait_healthy(installed, name, services[name])
        _check_certificate(installed.running["ingest"].container)
        installed.first_line("prune", "^(Deleted)")
        installed.check_alert(Settings(kafka_brokers=kafka.bootstrap))
    return "a passage reached an alert"


def _advertised(kafka: Any) -> str:
    found = re.findall(r"kafka:\d+", kafka["environment"]["KAFKA_ADVERTISED_LISTENERS"])
    require(found, "Kafka advertises no address that other containers can reach")
    return str(found[0])


def _container(
    name: str,
    service: Any,
    image: Image,
    addresses: Mapping[str, str],
    volumes: dict[str, Path],
    folder: Path,
) -> Container:
    def on_loopback(text: str) -> str:
        for written, real in addresses.items():
            text = text.replace(written, real)
        require(not re.fullmatch(r"[a-z-]+:\d+", text), f"{name}: nothing listens at {text}")
        return text

    mounts = [
        Mount(new_folder(folder, 0o1777), each.partition(":")[0])
        for each in service.get("tmpfs", ())
    ]
    for each in service.get("volumes", ()):
        if each["type"] == "volume":
            if each["source"] not in volumes:
                volumes[each["source"]] = _new_volume(image.path(each["target"]), folder)
            mounts.append(Mount(volumes[each["source"]], each["target"], "read_only" in each))
    environment = service.get("environment", {})
    if "build" not in service:
        # Another's image, of which only the files are of use here.
        root, path = image.default.root, {"PATH": "/usr/bin"}
        return Container(name, root, environment=environment | path, mounts=mounts)
    environment = {variable: on_loopback(value) for variable, value in environment.items()}
    return replace(
        image.default,
        name=name,
        command=list(map(on_loopback, image.command(service["entrypoint"], service["command"]))),
        environment={**image.default.environment, **environment},
        read_only=service["read_only"],
        mounts=mounts,
    )


def _new_volume(covered: Path, folder: Path) -> Path:
    if not covered.exists():
        return new_folder(folder, 0o755)
    status = covered.stat()
    return new_folder(folder, status.st_mode, status.st_uid, status.st_gid)


def _create_database(postgres: Postgres, name: str, password: str) -> None:
    role = sql.Identifier(name)
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(sql.SQL("CREATE USER {} PASSWORD {}").format(role, password))
        connection.execute(sql.SQL("CREATE DATABASE {0} OWNER {0}").format(role))


def _wait_healthy(installed: Installation, name: str, service: Any) -> None:
    installed.wait_ready(name, listening_port(service, "HTTP"))
    installed.running[name].container.execute(*service["healthcheck"]["test"][1:])


def _check_certificate(ingest: Container) -> None:
    """Here ingest is reached by its address, which would hide a wrong name."""
    pem = ingest.execute("cat", ingest.environment["WHEELWATCH_INGEST_CERT_FILE"])
    extensions = x509.load_pem_x509_certificate(pem.encode()).extensions
    names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    require(x509.DNSName("ingest") in names, "ingest's certificate is not for the name ingest")
