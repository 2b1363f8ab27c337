"""What Kubernetes would accept, but would not work: resources that miss each other or the code."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from stack.deploy.faults import output_of
from stack.deploy.helm import Resource, container_of
from stack.deploy.installation import SERVICES, unknown_settings
from stack.network import INPUTS
from stack.programs import find_program
from wheelwatch_services.runtime.clients import group_id
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import LARGE_PASSAGES, TOPICS

Kinds = dict[str, list[Resource]]

_INPUTS = INPUTS | {"large-feature-extractor": LARGE_PASSAGES}
_MS_A_DAY = 86_400_000


def wiring_faults(resources: list[Resource], folder: Path) -> Iterator[str]:
    kinds: Kinds = defaultdict(list)
    for each in resources:
        kinds[each["kind"]].append(each)
    pods = {each["metadata"]["name"]: each["spec"]["template"] for each in kinds["Deployment"]}
    if sorted(container_of(each)["name"] for each in pods.values()) != sorted(SERVICES):
        yield f"the deployments are not those of {SERVICES}"
    if kinds["Secret"]:
        yield "the chart makes a Secret"
    for pod in pods.values():
        yield from _pod_faults(pod, kinds)
    yield from _route_faults(list(pods.values()), kinds)
    for scaled in kinds["ScaledObject"]:
        yield from _scaling_faults(scaled["spec"], pods, kinds)
    settings = _settings(next(each for name, each in pods.items() if name.endswith("alerter")))
    if not any(job["metadata"]["name"].endswith("topics") for job in kinds["Job"]):
        yield from _topic_faults(kinds["KafkaTopic"], settings)
    yield from _monitoring_faults(kinds, folder)


def selects(labels: dict[str, str], resource: Resource) -> bool:
    return bool(labels.items() <= resource["metadata"]["labels"].items())


def policy_ports(pod: Resource, policies: list[Resource], direction: str) -> set[int]:
    own = (each["spec"] for each in policies)
    own = (each for each in own if selects(each["podSelector"]["matchLabels"], pod))
    return {port["port"] for each in own for rule in each[direction] for port in rule["ports"]}


def _settings(pod: Resource) -> Settings:
    values = {each["name"]: each.get("value", "") for each in container_of(pod)["env"]}
    prefix, partitions = values["WHEELWATCH_TOPIC_PREFIX"], int(values["WHEELWATCH_PARTITIONS"])
    return Settings(topic_prefix=prefix, partitions=partitions)


def _pod_faults(pod: Resource, kinds: Kinds) -> Iterator[str]:
    container = container_of(pod)
    name = container["name"]
    yield from unknown_settings(name, [each["name"] for each in container["env"]])
    if not container["securityContext"].get("readOnlyRootFilesystem"):
        yield f"{name} has a writable root"
    if pod["spec"].get("enableServiceLinks", True):
        yield f"{name} would get the Services' variables among its settings"
    if not {"cpu", "memory"} <= container["resources"].get("requests", {}).keys():
        yield f"{name} requests no processor time or no memory"
    budgets = (each["spec"]["selector"]["matchLabels"] for each in kinds["PodDisruptionBudget"])
    if sum(selects(each, pod) for each in budgets) != 1:
        yield f"{name} needs one disruption budget"
    ports = {each["containerPort"] for each in container["ports"]}
    if kinds["NetworkPolicy"] and ports != policy_ports(pod, kinds["NetworkPolicy"], "ingress"):
        yield f"{name}: the network policies do not open just its ports"


def _route_faults(pods: list[Resource], kinds: Kinds) -> Iterator[str]:
    offered = set()
    for service in kinds["Service"]:
        name, spec = service["metadata"]["name"], service["spec"]
        behind = [container_of(each) for each in pods if selects(spec["selector"], each)]
        for port in spec["ports"]:
            offered.add((name, port["name"]))
            listed = [port["targetPort"] in {p["name"] for p in each["ports"]} for each in behind]
            if not (listed and all(listed)):
                yield f"the Service {name} leads to no pod's port"
    for ingress in kinds["Ingress"]:
        backend = ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
        if (backend["name"], backend["port"]["name"]) not in offered:
            yield f"the Ingress {ingress['metadata']['name']} leads to no Service's port"


def _scaling_faults(spec: Resource, pods: dict[str, Resource], kinds: Kinds) -> Iterator[str]:
    pod = pods[spec["scaleTargetRef"]["name"]]
    name, settings, (trigger,) = container_of(pod)["name"], _settings(pod), spec["triggers"]
    watched = trigger["metadata"]["consumerGroup"], trigger["metadata"]["topic"]
    if watched != (group_id(settings, name), _INPUTS[name].name(settings)):
        yield f"KEDA scales {name} on another lag than its own: {watched}"
    if not 1 <= spec["minReplicaCount"] <= spec["maxReplicaCount"] <= settings.partitions:
        yield f"KEDA must keep {name} between one replica and one for each partition"
    if not all(isinstance(each, str) for each in trigger["metadata"].values()):
        yield f"KEDA takes only text in the trigger of {name}"
    logins = {each["metadata"]["name"] for each in kinds["TriggerAuthentication"]}
    if logins != set(trigger.get("authenticationRef", {}).values()):
        yield f"KEDA cannot sign in to Kafka for {name}"


def _topic_faults(declared: list[Resource], settings: Settings) -> Iterator[str]:
    specs = (each["spec"] for each in declared)
    found = {each["topicName"]: (each["partitions"], each["config"]) for each in specs}
    for topic in TOPICS:
        days = topic.retention_days
        config = {"retention.ms": str(days * _MS_A_DAY)} if days else {"cleanup.policy": "compact"}
        if found.get(topic.name(settings)) != (topic.partitions or settings.partitions, config):
            yield f"the topic {topic.suffix} is not as `wheelwatch topics` makes it"


def _monitoring_faults(kinds: Kinds, folder: Path) -> Iterator[str]:
    for monitor in (each["spec"] for each in kinds["ServiceMonitor"]):
        scraped = (s for s in kinds["Service"] if selects(monitor["selector"]["matchLabels"], s))
        (endpoint,) = monitor["endpoints"]
        if [port["name"] for each in scraped for port in each["spec"]["ports"]] != ["metrics"]:
            yield "the ServiceMonitor does not select just the metrics' Service"
        if endpoint["port"] != "metrics" or not endpoint.get("honorLabels"):
            yield "the ServiceMonitor must scrape the port `metrics`, and keep its labels"
    for rules in kinds["PrometheusRule"]:
        text = json.dumps(rules["spec"])
        (folder / "rules.json").write_text(text)
        output_of("promtool", [find_program("promtool"), "check", "rules", folder / "rules.json"])
        if "absent(wheelwatch_ready{namespace=" not in text or '"docs/' in text:
            yield "the rules were not fitted to the namespace and to monitoring.docsUrl"
    for dashboard in kinds["ConfigMap"]:
        if '"panels"' not in dashboard["data"]["wheelwatch.json"]:
            yield "the dashboard is empty"
