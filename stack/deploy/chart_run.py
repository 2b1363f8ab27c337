"""Installs the chart for real servers, and runs its pods as a node would."""

import json
import os
import secrets
from base64 import b64decode
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import trustme

from stack.deploy.chart import LEAST_VALUES
from stack.deploy.chart_wiring import policy_ports
from stack.deploy.dockerfile import Image
from stack.deploy.faults import require
from stack.deploy.helm import Release, Resource, container_of
from stack.deploy.installation import SERVICES, Installation, answers
from stack.deploy.kubernetes import Kubernetes
from stack.deploy.monitoring import check_queries
from stack.deploy.sandbox import Container, Mount, new_folder
from stack.ports import HOST
from stack.programs import UnavailableError
from stack.servers.group import Servers
from stack.servers.kafka import SecureListeners
from stack.servers.s3 import S3
from wheelwatch_services.runtime.settings import Settings

_TOPIC_PREFIX = "chart"


def check_chart_run(cluster: Kubernetes, image: Image, servers: Servers, folder: Path) -> str:
    kafka, s3 = servers.kafka.secure, servers.s3
    if not (kafka and s3 and servers.postgres):
        raise UnavailableError("this check needs a broker of its own; unset STACK_KAFKA")
    database_url = servers.postgres.new_database()
    release = Release(cluster, "running", [LEAST_VALUES, folder / "values.json"])
    release.values[1].write_text(json.dumps(_values(kafka, s3, database_url)))
    authority = trustme.CA()
    cluster.add_restricted_namespace(release.namespace)
    for name, texts in _secrets(kafka, s3, database_url, authority).items():
        secret = {"metadata": {"name": name}, "stringData": texts}
        cluster.ask("POST", f"/api/v1/namespaces/{release.namespace}/secrets", secret)

    own = {kafka.sasl_ssl_bootstrap, database_url, s3.environment["AWS_ENDPOINT"]}
    node = _Node(release, image, folder)
    with closing(Installation(folder, own)) as installed:
        release.install(lambda job: installed.run(node.container(job)))
        pods = release.pod_templates()
        for name in SERVICES:
            installed.launch(node.container(pods[name]))
        for name in SERVICES:
            _probe(installed, container_of(pods[name]))

        alerter = installed.running["alerter"].container
        scratch = next(each.source for each in alerter.mounts if each.target == "/tmp")
        authority.cert_pem.write_to_path(scratch / "ca.pem")
        ingest = installed.running["ingest"].address("INGEST")
        command = ["wheelwatch", "traffic", f"--to={ingest}", "--ca-file=/tmp/ca.pem"]
        sender = {k: v for k, v in alerter.environment.items() if not k.endswith("_ADDRESS")}
        installed.launch(replace(alerter, name="traffic", command=command, environment=sender))
        installed.check_alert(
            Settings(kafka_brokers=servers.kafka.bootstrap, topic_prefix=_TOPIC_PREFIX)
        )
        installed.run(node.container(pods["prune"]))
        queries = check_queries(installed.metrics_addresses(), new_folder(folder, 0o755))
    return f"a passage reached an alert, over TLS, SASL and S3; {queries}"


def _values(kafka: SecureListeners, s3: S3, database_url: str) -> dict[str, object]:
    endpoint = s3.environment["AWS_ENDPOINT"]
    return {
        "kafka": {
            "brokers": [kafka.sasl_ssl_bootstrap],
            "caSecret": "kafka-ca",
            "topicPrefix": _TOPIC_PREFIX,
        },
        "archive": {"url": s3.new_archive(), "endpoint": endpoint, "allowHttp": True},
        "webhookKeySecret": "webhooks",
        "networkPolicy": {"egress": {"database": {"ports": [urlsplit(database_url).port]}}},
    }


def _secrets(
    kafka: SecureListeners, s3: S3, database_url: str, authority: trustme.CA
) -> dict[str, dict[str, str]]:
    ingest = authority.issue_cert(HOST)
    return {
        "kafka": {"username": kafka.username, "password": kafka.password},
        "kafka-ca": {"ca.crt": kafka.ca_file.read_text()},
        "database": {"url": database_url},
        "archive": {name: value for name, value in s3.environment.items() if "KEY" in name},
        "webhooks": {"key": secrets.token_hex()},
        "ingest-tls": {
            "tls.crt": ingest.cert_chain_pems[0].bytes().decode(),
            "tls.key": ingest.private_key_pem.bytes().decode(),
        },
    }


@dataclass(frozen=True)
class _Node:
    release: Release
    image: Image
    folder: Path

    def container(self, pod: Resource) -> Container:
        spec, user = container_of(pod), pod["spec"]["securityContext"]
        environment = {
            each["name"]: each.get("value") or self._secret(**each["valueFrom"]["secretKeyRef"])
            for each in spec["env"]
        }
        self._require_egress(pod, environment)
        volumes = {each["name"]: each for each in pod["spec"]["volumes"]}
        mounts = [
            Mount(
                self._volume(volumes[each["name"]], user.get("fsGroup", 0)),
                each["mountPath"],
                each.get("readOnly", False),
            )
            for each in spec["volumeMounts"]
        ]
        default = self.image.default
        return replace(
            default,
            name=spec["name"],
            command=self.image.command(spec.get("command"), spec.get("args")),
            environment={**default.environment, **environment},
            uid=user.get("runAsUser", default.uid),
            gid=user.get("runAsGroup", default.gid),
            extra_gid=user.get("fsGroup"),
            read_only=spec["securityContext"]["readOnlyRootFilesystem"],
            mounts=mounts,
        )

    def _secret(self, name: str, key: str) -> str:
        path = f"/api/v1/namespaces/{self.release.namespace}/secrets/{name}"
        data = self.release.cluster.ask("GET", path)["data"]
        require(key in data, f"the Secret {name} has no key {key}")
        return b64decode(data[key]).decode()

    def _volume(self, volume: Resource, gid: int) -> Path:
        folder = new_folder(self.folder, 0o777, gid=gid)
        if secret := volume.get("secret"):
            for item in secret["items"]:
                path = folder / item["path"]
                path.write_text(self._secret(secret["secretName"], item["key"]))
                os.chown(path, 0, gid)
                path.chmod(secret["defaultMode"])
        return folder

    def _require_egress(self, pod: Resource, environment: dict[str, str]) -> None:
        """Nothing here enforces a network policy, so compare its ports with the servers'."""
        policies = self.release.stored("networkpolicies", "apis/networking.k8s.io/v1")
        allowed = policy_ports(pod, policies, "egress")
        for name in ("WHEELWATCH_KAFKA_BROKERS", "WHEELWATCH_DATABASE_URL", "AWS_ENDPOINT"):
            if address := environment.get(name):
                port = urlsplit(address if "//" in address else f"//{address}").port
                fault = f"{container_of(pod)['name']}: its network policy blocks {name}"
                require({port, 53} <= allowed, fault)


def _probe(installed: Installation, container: Resource) -> None:
    name, ports = container["name"], {p["name"]: p["containerPort"] for p in container["ports"]}
    addresses = {each: installed.running[name].at(port) for each, port in ports.items()}
    ready = container["readinessProbe"]["httpGet"]
    installed.wait_ready(name, ports[ready["port"]], ready["path"])
    for kind in ("startupProbe", "livenessProbe"):
        asked = container[kind]["httpGet"]
        require(answers(addresses[asked["port"]], asked["path"]), f"{name} fails its {kind}")
