"""`make bench-services`. Exits with 1 if a target is missed."""

import argparse

from benchmarks.harness import report
from benchmarks.services import cost, interfaces, large_passage, replicas, steady, storage
from stack.running import as_command
from stack.servers.group import all_servers

BENCHMARKS = {
    "cost": cost,
    "interfaces": interfaces,
    "large-passage": large_passage,
    "replicas": replicas,
    "steady": steady,
    "storage": storage,
}

parser = argparse.ArgumentParser("python -m benchmarks.services", description=__doc__)
parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
names = parser.parse_args().only
with as_command(), all_servers() as servers:
    statuses = [report(name, BENCHMARKS[name].rows(servers)) for name in names]
raise SystemExit(max(statuses))
