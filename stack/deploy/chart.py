"""Lints, renders and installs the chart with each set of values in its ci folder."""

from dataclasses import replace
from pathlib import Path

from stack.deploy.chart_wiring import wiring_faults
from stack.deploy.faults import DeployError, require, require_none
from stack.deploy.helm import CHART, Release
from stack.deploy.kubernetes import Kubernetes

LEAST_VALUES = CHART / "ci/least-values.yaml"

_OPERATORS_KINDS = (
    ("kafka.strimzi.io", "v1", "KafkaTopic"),
    ("keda.sh", "v1alpha1", "ScaledObject"),
    ("keda.sh", "v1alpha1", "TriggerAuthentication"),
    ("monitoring.coreos.com", "v1", "ServiceMonitor"),
    ("monitoring.coreos.com", "v1", "PrometheusRule"),
)
_WRONG_VALUES = {
    "database.urlSecret=": "urlSecret",
    "kafka.loginSecret=": "loginSecret",
    "kafka.broker=kafka:9092": "broker",
    "services.fusion.replicas=0": "replicas",
    "settings.KAFKA_PASSWORD=written": "KAFKA_PASSWORD",
    "archive.endpoint=http://s3.example.org": "allowHttp",
    "console.url=http://wheels.example.org": "url",
    "console.ingress.enabled=true": "console.url",
}
"""Each with a word that its refusal must hold."""


def check_chart(cluster: Kubernetes, folder: Path) -> str:
    for kind in _OPERATORS_KINDS:
        cluster.add_kind(*kind)
    # The longest name that Helm allows, since every resource's must still fit.
    least = Release(cluster, "chart", [LEAST_VALUES], name="north".ljust(53, "x"))
    cluster.add_restricted_namespace(least.namespace)
    _check_refusals(least)
    value_sets = sorted(CHART.glob("ci/*-values.yaml"))
    # All but the first are upgrades, which Kubernetes refuses if they change a fixed field.
    for values in value_sets:
        release = replace(least, values=[values])
        release.lint()
        require_none(f"{values.name}: {each}" for each in wiring_faults(release.render(), folder))
        release.install()
        for template in release.pod_templates().values():
            cluster.admit(release.namespace, template)
    return f"{len(value_sets)} sets of values install, and their pods meet the restricted level"


def _check_refusals(release: Release) -> None:
    for setting, word in _WRONG_VALUES.items():
        try:
            release.render(f"--set={setting}")
        except DeployError as error:
            require(word in str(error), f"the refusal of {setting} does not name {word}: {error}")
        else:
            raise DeployError(f"the chart accepts {setting}")
    try:
        unguarded = {"spec": {"containers": [{"name": "unguarded", "image": "none"}]}}
        release.cluster.admit(release.namespace, unguarded)
    except DeployError as error:
        require("violates PodSecurity" in str(error), str(error))
    else:
        raise DeployError("the namespace does not enforce the restricted level")
