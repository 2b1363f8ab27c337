"""Whether the console's pages slow down as readings are stored.

Usage: python -m benchmarks.console_scale [sqlite] [postgres]
"""

import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.testclient import TestClient

from benchmarks import history_scale
from benchmarks.harness import Row, report
from benchmarks.history_filler import SITES, Filled
from stack.servers.postgres import postgres_server
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch_services.console.app import create_app
from wheelwatch_services.console.settings import ConsoleSettings
from wheelwatch_services.local.models import general_model
from wheelwatch_services.operations.queries import get_vehicle, list_cases
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.store.tokens import User, issue_token

_ROUNDS = 21
# They rest on more measurements in the larger store, up to 500, so they have no target.
_ERROR_FIGURES = "a site with its error figures"
_PAGES = {
    "alerts": "/",
    "a case": "/cases/{0.case_id}",
    "a case as old as the store": "/cases/{1.id}",
    "closed cases": "/cases?state=closed",
    "trains": "/trains",
    "a site's trains with a defect": "/trains?site={0.site_id}&status=defect",
    "a train": "/trains/{0.passage_id}",
    "vehicles": "/vehicles",
    "a vehicle": "/vehicles/{0.vehicle}",
    "a wheel": "/vehicles/{0.vehicle}/wheels/{0.wheel.axle}/{0.wheel.side}",
    "a wheel that always alerts": "/vehicles/{1.wheel.vehicle}/wheels/1/left",
    "sites": "/sites",
    "a site": "/sites/{0.site_id}",
    "workshop": "/workshop",
    _ERROR_FIGURES: "/api/sites/{0.site_id}",
}
_KEEPERS_PAGES = ("alerts", "closed cases", "a train")


def rows(name: str, filled: history_scale.FilledDatabases, worst_only: bool = False) -> list[Row]:
    """Time whole requests, from the token's check to the compressed page."""
    with ExitStack() as stack:
        consoles = [_Console(stack, *each) for each in filled]
        asked = [(page, False) for page in _PAGES] + [(page, True) for page in _KEEPERS_PAGES]
        pages, untargeted = [], []
        for page, as_keeper in asked:
            # By the clock, which counts a server's work too. The sizes take turns, and their best
            # times count, so that other load on the machine does not.
            rounds = [[each.time_ms(page, as_keeper) for each in consoles] for _ in range(_ROUNDS)]
            best_ms = [min(times_ms) for times_ms in zip(*rounds, strict=True)]
            label = f"{name}: {page}{', as a keeper' * as_keeper}"
            row = history_scale.slowdown(label, [best_ms])
            if page == _ERROR_FIGURES:
                untargeted.append(Row(row.name, row.measured))
            else:
                pages.append((best_ms[1] / best_ms[0], row))
    if worst_only:
        worst = max(pages, key=lambda each: each[0])[1]
        return [replace(worst, name=f"{worst.name} (the worst of {len(pages)} pages)"), *untargeted]
    return [*(row for _, row in pages), *untargeted]


class _Console:
    def __init__(self, stack: ExitStack, database: Database, things: Filled) -> None:
        stores = Stores(Path(stack.enter_context(TemporaryDirectory())), "")
        stores.database = database
        oldest = min(list_cases(database), key=lambda case: case.opened_at)
        self._urls = {page: url.format(things, oldest) for page, url in _PAGES.items()}
        for site_id in SITES:
            database.set_live_model(site_id, general_model(papers_layout(site_id), stores).id)
        operator = User("benchmark", "operator")
        keeper = replace(operator, keeper=get_vehicle(database, things.vehicle).keeper)
        self._tokens = [issue_token(database, each, None) for each in (operator, keeper)]
        app = create_app(ConsoleSettings(url="https://console.test"), stores)
        self._client = stack.enter_context(TestClient(app, follow_redirects=False))

    def time_ms(self, page: str, as_keeper: bool) -> float:
        headers = {"Authorization": f"Bearer {self._tokens[as_keeper]}"}
        started_s = time.perf_counter()
        self._client.get(self._urls[page], headers=headers).raise_for_status()
        return 1e3 * (time.perf_counter() - started_s)


if __name__ == "__main__":
    asked, found = sys.argv[1:] or ["sqlite", "postgres"], []
    if "sqlite" in asked:
        with history_scale.filled_sqlite() as both:
            found += rows("SQLite", both)
    if "postgres" in asked:
        with postgres_server() as pg, history_scale.filled_databases(pg.new_database) as both:
            found += rows("PostgreSQL", both)
    raise SystemExit(report(history_scale.TITLE, found))
