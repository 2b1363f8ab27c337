"""`make bench`: every feature beside its peer, in one table. Exits with 1 if a target is missed."""

import argparse
import sys
from collections.abc import Iterator

from benchmarks import (
    command_speed,
    console_scale,
    csv_speed,
    feature_speed,
    format_speed,
    history_scale,
    onboard_flats,
    onboard_wear,
    passage_speed,
    scaling,
)
from benchmarks.harness import Row, report
from benchmarks.services import cost, interfaces
from stack.running import as_command
from stack.servers.group import all_servers


def _services() -> Iterator[Row]:
    with all_servers() as servers:
        yield from cost.rows(servers)
        yield from interfaces.rows(servers)


def _history() -> Iterator[Row]:
    with all_servers() as servers:
        for name, filling in (
            ("SQLite", history_scale.filled_sqlite()),
            ("PostgreSQL", history_scale.filled_databases(servers.postgres.new_database)),
        ):
            with filling as both:
                yield from console_scale.rows(name, both, worst_only=True)
                yield from history_scale.rows(name, both)


PARTS = {
    "wayside": (passage_speed.rows, feature_speed.rows),
    "onboard": (onboard_flats.rows, onboard_wear.rows),
    "sizes": (scaling.rows,),
    "commands": (command_speed.rows,),
    "files": (csv_speed.rows, format_speed.rows),
    "services": (_services,),
    "history": (_history,),
}


def _rows(names: list[str]) -> Iterator[Row]:
    for name in names:
        print(f"Timing {name}", file=sys.stderr)
        yield Row(f"**{name}**", "")
        for rows in PARTS[name]:
            yield from rows()


parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
with as_command():
    status = report("", _rows(parser.parse_args().only))
raise SystemExit(status)
