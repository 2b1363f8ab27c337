"""Checks the alert rules and the dashboard. `python -m stack.deploy.monitoring` needs no stack."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from stack.deploy.monitoring_prometheus import prometheus_scraping
from stack.deploy.monitoring_queries import Query, faults_of
from stack.deploy.monitoring_scenarios import scenarios
from stack.programs import UnavailableError, find_program

_CHECKOUT = Path(__file__).parents[2]
RULES = _CHECKOUT / "charts/wheelwatch/files/rules.yaml"
DASHBOARD = RULES.with_name("dashboard.json")

_GRAFANA_VARIABLES = {"$namespace": ".*", "$__rate_interval": "1m"}


class MonitoringError(Exception):
    """The message lists every fault."""


def check_rules(rules_path: Path = RULES) -> str:
    """Check that each alert fires and stays quiet when it should, and links to its runbook."""
    alerts, tested = [each for each in read_rules(rules_path) if "alert" in each], list(scenarios())
    fired = {f"Wheelwatch{name.partition('/')[0]}" for each in tested for name in each.fires}
    faults = [f"{a['alert']}: fires in no scenario" for a in alerts if a["alert"] not in fired]
    faults += dead_links(alerts)
    faults += _promtool("check", "rules", "--lint-fatal", rules_path)
    with TemporaryDirectory() as folder:
        paths = []
        # Each length of step needs a file, because the rules run once a step.
        for minutes in {each.step_minutes for each in tested}:
            tests = [each.as_promtool_test() for each in tested if each.step_minutes == minutes]
            suite = {"rule_files": [str(rules_path)], "evaluation_interval": f"{minutes}m"}
            paths.append(Path(folder, f"{minutes}.json"))
            paths[-1].write_text(json.dumps(suite | {"tests": tests}))
        faults += _promtool("test", "rules", *paths)
    _require_none(faults)
    return f"{len(alerts)} alerts fire and stay quiet as they should in {len(tested)} scenarios"


def check_queries(addresses: Sequence[str], folder: Path) -> str:
    """Scrape every service of a running network, and check each query against what is there."""
    rules = read_rules(RULES)
    queries = [*_rule_queries(rules), *_dashboard_queries(json.loads(DASHBOARD.read_text()))]
    recorded = {each["record"]: each["expr"] for each in rules if "record" in each}
    with prometheus_scraping(addresses, RULES, folder) as prometheus:
        _require_none(
            [fault for each in queries for fault in faults_of(each, prometheus, recorded)]
        )
    return f"{len(queries)} queries use only series that {len(addresses)} services export"


def read_rules(path: Path) -> list[dict[str, Any]]:
    return [rule for group in yaml.safe_load(path.read_text())["groups"] for rule in group["rules"]]


def dead_links(alerts: Sequence[dict[str, Any]]) -> Iterator[str]:
    for alert in alerts:
        link = alert.get("annotations", {}).get("runbook_url", "")
        page, _, anchor = link.partition("#")
        text = (_CHECKOUT / page).read_text() if (_CHECKOUT / page).is_file() else ""
        entries = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", text, re.MULTILINE))
        entry = {title.lower().replace(" ", "-"): each for title, each in entries.items()}
        if alert["alert"] not in entry.get(anchor, ""):
            yield f"{alert['alert']}: {link!r} is not a runbook entry that names it"


def _rule_queries(rules: Sequence[dict[str, Any]]) -> Iterator[Query]:
    for rule in rules:
        shown = re.findall(r"\$labels\.(\w+)", json.dumps(rule.get("annotations", {})))
        yield Query(rule.get("alert") or rule["record"], rule["expr"], tuple(shown))


def _dashboard_queries(dashboard: dict[str, Any]) -> Iterator[Query]:
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.findall(r"label_values\((.+), (\w+)\)", variable["query"])[0]
            yield Query(f"variable {variable['name']}", series, (label,))
    for panel in dashboard["panels"]:
        for target in panel.get("targets", ()):
            text = target["expr"]
            for name, value in _GRAFANA_VARIABLES.items():
                text = text.replace(name, value)
            shown = re.findall(r"{{\s*(\w+)\s*}}", target.get("legendFormat", ""))
            yield Query(f"panel {panel['title']!r}", text, tuple(shown))


def _promtool(*arguments: str | Path) -> list[str]:
    done = subprocess.run([find_program("promtool"), *arguments], capture_output=True, text=True)
    return [done.stdout + done.stderr] if done.returncode else []


def _require_none(faults: Sequence[str]) -> None:
    if faults:
        raise MonitoringError("\n".join(faults))


if __name__ == "__main__":
    try:
        print(check_rules())
    except (MonitoringError, UnavailableError) as error:
        sys.exit(str(error))
