"""Checks the image, the Compose file, the chart and the monitoring, without a Docker engine."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from stack.deploy.chart import check_chart
from stack.deploy.chart_run import check_chart_run
from stack.deploy.compose_file import check_compose_file, read_compose
from stack.deploy.compose_run import check_compose_run
from stack.deploy.dockerfile import build_image
from stack.deploy.faults import DeployError
from stack.deploy.image import check_image
from stack.deploy.kubernetes import kubernetes_server
from stack.deploy.monitoring import MonitoringError, check_rules
from stack.deploy.sandbox import new_folder
from stack.process import ExitedError
from stack.running import as_command
from stack.servers.group import all_servers

_WITHOUT_IMAGE = ("compose-file", "chart", "rules")
_CHECKS = (*_WITHOUT_IMAGE, "image", "chart-run", "compose-run")


def main() -> None:
    parser = argparse.ArgumentParser("python -m stack.deploy", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_CHECKS, default=_CHECKS)
    parser.add_argument("--image", type=Path, metavar="DIR", help="build there once, then reuse it")
    options = parser.parse_args()
    needs_image = not set(options.only) <= set(_WITHOUT_IMAGE)
    if needs_image and os.geteuid() != 0:
        sys.exit(
            f"Only root can run the image as its user. Else: --only {' '.join(_WITHOUT_IMAGE)}"
        )
    # As in a build, whatever the caller's is.
    os.umask(0o022)

    with as_command(), ExitStack() as resources:
        scratch = Path(resources.enter_context(TemporaryDirectory(prefix="wheelwatch-deploy-")))

        def folder() -> Path:
            return new_folder(scratch, 0o755)

        build = cache(lambda: build_image((options.image or folder()).absolute()))
        # The build takes longest, so the checks that do not need it run meanwhile.
        building = resources.enter_context(ThreadPoolExecutor(1))
        image = building.submit(build).result if needs_image else build
        cluster = cache(lambda: resources.enter_context(kubernetes_server(folder())))
        servers = cache(lambda: resources.enter_context(all_servers()))
        compose = cache(lambda: read_compose(folder()))
        checks: dict[str, Callable[[], str]] = {
            "compose-file": lambda: check_compose_file(compose(), folder()),
            "chart": lambda: check_chart(cluster(), folder()),
            "rules": check_rules,
            "image": lambda: check_image(image(), folder()),
            "chart-run": lambda: check_chart_run(cluster(), image(), servers(), folder()),
            "compose-run": lambda: check_compose_run(compose(), image(), servers(), folder()),
        }
        passed = [_report(name, check) for name, check in checks.items() if name in options.only]
    sys.exit(not all(passed))


def _report(name: str, check: Callable[[], str]) -> bool:
    started_s = time.monotonic()
    try:
        outcome, passed = check(), True
    except (DeployError, MonitoringError, ExitedError, TimeoutError) as error:
        outcome, passed = f"FAILED: {error}", False
    print(f"{name:13}{time.monotonic() - started_s:4.0f} s  {outcome}", flush=True)
    return passed


main()
