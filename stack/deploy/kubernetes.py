"""A real kube-apiserver with etcd, on loopback. It has no nodes and no controllers."""

import json
import secrets
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import trustme

from stack.deploy.faults import require
from stack.ports import HOST, free_port, is_listening
from stack.process import Process
from stack.programs import find_program


@dataclass(frozen=True)
class Kubernetes:
    client: httpx2.Client
    environment: dict[str, str]
    """With these variables Helm knows this server alone."""

    def ask(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        answer = self.client.request(method, path, json=body, **options)
        require(answer.is_success, f"Kubernetes refused {method} {path}: {answer.text[:1500]}")
        return answer.json()

    def add_restricted_namespace(self, name: str) -> None:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.ask("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        # A controller would make this.
        account = {"metadata": {"name": "default"}}
        self.ask("POST", f"/api/v1/namespaces/{name}/serviceaccounts", account)

    def admit(self, namespace: str, template: Any) -> None:
        """Raise DeployError unless a pod of that template would be admitted."""
        pod = template | {"metadata": template.get("metadata", {}) | {"name": "trial"}}
        self.ask("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)

    def add_kind(self, group: str, version: str, kind: str) -> None:
        """Let an operator's resource be stored, whatever its fields."""
        plural = f"{kind.lower()}s"
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"name": version, "served": True, "storage": True}
        spec = {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [served | {"schema": {"openAPIV3Schema": schema}}],
        }
        definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
        self.ask("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)


@contextmanager
def kubernetes_server(folder: Path) -> Iterator[Kubernetes]:
    authority, token, port, etcd_port = trustme.CA(), secrets.token_hex(), free_port(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert(HOST)
    certificate.cert_chain_pems[0].write_to_path(folder / "server.pem")
    certificate.private_key_pem.write_to_path(folder / "server.key")
    (folder / "tokens.csv").write_text(f"{token},check,check,system:masters\n")
    url, etcd_url = f"https://{HOST}:{port}", f"http://{HOST}:{etcd_port}"
    peer_url = f"http://{HOST}:{free_port()}"
    etcd = {
        "data-dir": folder / "etcd",
        "listen-client-urls": etcd_url,
        "advertise-client-urls": etcd_url,
        "listen-peer-urls": peer_url,
        "initial-advertise-peer-urls": peer_url,
        "initial-cluster": f"default={peer_url}",
    }
    server = {
        "etcd-servers": etcd_url,
        "bind-address": HOST,
        "advertise-address": HOST,
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "tls-cert-file": folder / "server.pem",
        "tls-private-key-file": folder / "server.key",
        "token-auth-file": folder / "tokens.csv",
        "authorization-mode": "RBAC",
        "service-account-issuer": url,
        "service-account-key-file": folder / "server.key",
        "service-account-signing-key-file": folder / "server.key",
        "service-cluster-ip-range": "10.0.0.0/24",
    }
    with ExitStack() as resources:
        client = resources.enter_context(
            httpx2.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {token}"},
                verify=ssl.create_default_context(cafile=folder / "ca.pem"),
                timeout=60,
                trust_env=False,
            )
        )
        for name, options, is_ready in (
            ("etcd", etcd, lambda: is_listening(etcd_port)),
            ("kube-apiserver", server, lambda: _is_ready(client)),
        ):
            command = [str(find_program(name)), *(f"--{k}={v}" for k, v in options.items())]
            process = Process(name, command, folder / f"{name}.log", is_ready)
            process.launch()
            resources.callback(process.kill)
            process.wait_ready()
        config = _write_config(folder, url, token)
        yield Kubernetes(client, {"KUBECONFIG": str(config), "HOME": str(folder)})


def _is_ready(client: httpx2.Client) -> bool:
    try:
        return client.get("/readyz").is_success
    except httpx2.TransportError:
        return False


def _write_config(folder: Path, url: str, token: str) -> Path:
    cluster = {"server": url, "certificate-authority": str(folder / "ca.pem")}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "check", "cluster": cluster}],
        "users": [{"name": "check", "user": {"token": token}}],
        "contexts": [{"name": "check", "context": {"cluster": "check", "user": "check"}}],
        "current-context": "check",
    }
    path = folder / "kubeconfig"
    path.touch(0o600)
    path.write_text(json.dumps(config))
    return path
