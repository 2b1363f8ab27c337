"""Helm against the API server. This process does the work of a node, for the hooks' jobs."""

import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import yaml

from stack.deploy.faults import CHECKOUT, output_of, require
from stack.deploy.kubernetes import Kubernetes
from stack.programs import find_program
from stack.waiting import wait_until

CHART = CHECKOUT / "charts/wheelwatch"

Resource = dict[str, Any]


@dataclass(frozen=True)
class Release:
    cluster: Kubernetes
    namespace: str
    values: Sequence[Path]
    name: str = "wheelwatch"

    def lint(self) -> None:
        output_of("helm lint", self._helm("lint", "--strict"), self.cluster.environment)

    def render(self, *options: str) -> list[Resource]:
        command = self._helm("template", self.name, *options)
        text = output_of("helm template", command, self.cluster.environment)
        return [each for each in yaml.safe_load_all(text) if each]

    def install(self, run_job: Callable[[Resource], object] = lambda _: None) -> None:
        """Install or upgrade. `run_job` gets each hook's pod template, once that is admitted."""
        command = self._helm("upgrade", "--install", self.name)
        with TemporaryFile("w+") as log:
            helm = subprocess.Popen(command, env=self.cluster.environment, stdout=log, stderr=log)

            def has_ended() -> bool:
                for job in self.stored("jobs", "apis/batch/v1"):
                    if not job["status"]:
                        self.cluster.admit(self.namespace, job["spec"]["template"])
                        run_job(job["spec"]["template"])
                        self._complete(job["metadata"]["name"])
                return helm.poll() is not None

            try:
                wait_until(has_ended, "Helm")
            finally:
                helm.kill()
            log.seek(0)
            require(helm.wait() == 0, f"helm upgrade --install failed:\n{log.read()[-3000:]}")

    def stored(self, plural: str, api: str = "api/v1") -> list[Resource]:
        return list(
            self.cluster.ask("GET", f"/{api}/namespaces/{self.namespace}/{plural}")["items"]
        )

    def pod_templates(self) -> dict[str, Resource]:
        """Return those of the installed services and timed jobs, by their container's name."""
        specs = [each["spec"] for each in self.stored("deployments", "apis/apps/v1")]
        timed = self.stored("cronjobs", "apis/batch/v1")
        specs += [each["spec"]["jobTemplate"]["spec"] for each in timed]
        return {container_of(each["template"])["name"]: each["template"] for each in specs}

    def _helm(self, *arguments: str) -> list[str]:
        options = [f"--namespace={self.namespace}", *(f"--values={each}" for each in self.values)]
        return [str(find_program("helm")), *arguments, str(CHART), *options]

    def _complete(self, job: str) -> None:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        met = [{"type": each, "status": "True"} for each in ("SuccessCriteriaMet", "Complete")]
        status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": met}
        self.cluster.ask(
            "PATCH",
            f"/apis/batch/v1/namespaces/{self.namespace}/jobs/{job}/status",
            {"status": status},
            headers={"Content-Type": "application/merge-patch+json"},
        )


def container_of(template: Resource) -> Resource:
    container: Resource = template["spec"]["containers"][0]
    return container
