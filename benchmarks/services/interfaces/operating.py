"""What operators ask of a store: the alerter, the console, the HTML report and the commands."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.testclient import TestClient

from benchmarks.harness import Row
from benchmarks.services.interfaces.growth import memory_growth, time_growth, traced_bytes
from benchmarks.services.interfaces.quiet import quietly
from benchmarks.services.interfaces.trains import AXLES, KEEPER, train
from stack.traffic import PLACE, as_new_passage
from wheelwatch.files.consists import write_consist
from wheelwatch.records.consist import Consist
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result
from wheelwatch.records.stages import Upload
from wheelwatch_services.cli import audit, cases, site_health, vehicles
from wheelwatch_services.console.app import create_app
from wheelwatch_services.console.settings import ConsoleSettings
from wheelwatch_services.console.signals import Signals
from wheelwatch_services.local.models import general_model
from wheelwatch_services.operations.passages import record_result, set_consist
from wheelwatch_services.operations.queries import list_cases
from wheelwatch_services.report.page import write_report
from wheelwatch_services.store.site_health import latest_checks, put_check
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.store.tokens import User, issue_token
from wheelwatch_services.topology import run_stages

SITES = (10, 100, 1000)
_CHECKS_A_SITE = 3


class Desk:
    """A store with one analysed train, and a console on it. Each method is one job."""

    def __init__(self, stack: ExitStack, axles: int) -> None:
        self.folder = Path(stack.enter_context(TemporaryDirectory()))
        self.stores = stores = stack.enter_context(closing(Stores.in_folder(self.folder)))
        self.passing, self._numbers = train(axles), count(1)
        stores.database.set_live_model(PLACE.site.id, general_model(PLACE.site, stores).id)
        upload = Upload(PLACE.site.id, "train", as_new_passage(self.passing.recording))
        passage_id = run_stages(upload, stores).passage_id
        self.result: Result = set_consist(stores.database, passage_id, self.passing.consist)
        assert all(each.wheel for each in self.result.alerts)
        assert len(self.result.alerts) >= axles / 10
        self.case_id = list_cases(stores.database)[0].id
        self._tokens = {
            keeper: issue_token(stores.database, User("benchmark", "operator", keeper), None)
            for keeper in (None, KEEPER)
        }
        self._app = create_app(ConsoleSettings(url="https://console.test"), stores)
        self._client = stack.enter_context(TestClient(self._app, follow_redirects=False))

    def get(self, url: str, keeper: str | None = None) -> str:
        headers = {"Authorization": f"Bearer {self._tokens[keeper]}"}
        answer = self._client.get(url.format(self.result.passage_id), headers=headers)
        return answer.raise_for_status().text

    def run(self, command: Callable[..., None], *arguments: object) -> str:
        return quietly(command, *arguments, store=self.folder)

    def draw_signals(self) -> None:
        self._app.state.signals = Signals(self.stores)
        for index in range(len(self.result.wheels)):
            assert 'class="signal"' in self.get(f"/api/trains/{{}}/signals/{index}")

    def write_report(self) -> None:
        passages = [(self.result, self.passing.recording)]
        write_report(self.folder / "report.html", PLACE.site, passages)

    def audit(self) -> None:
        assert "2 same" in self.run(audit.audit, self.result.alerts[0].vehicle)

    def correct_consist(self) -> None:
        """Every wagon gets another number, so every reading and every case moves."""
        given = self.passing.consist.vehicles
        shift = len(given) * next(self._numbers)
        moved = (replace(each, number=f"WW {at + shift}") for at, each in enumerate(given, 1))
        write_consist(Consist(tuple(moved)), self.folder / "consist.csv")
        self.run(vehicles.consist, self.result.passage_id, self.folder / "consist.csv")

    def record_again(self) -> None:
        passage_id, database = content_id(next(self._numbers)), self.stores.database
        set_consist(database, passage_id, self.passing.consist, site_id=PLACE.site.id)
        again = replace(self.result, passage_id=passage_id, started_at=datetime.now(UTC))
        assert record_result(database, again).alerts[0].wheel

    def file_reports(self) -> None:
        at = (datetime.now(UTC) - timedelta(seconds=next(self._numbers))).isoformat()
        lines = [f"{each.number},1,left,{at},measured,40" for each in self.passing.consist.vehicles]
        table = self.folder / "reports.csv"
        table.write_text("\n".join(["vehicle,axle,side,date,outcome,length_mm", *lines]))
        self.run(vehicles.workshop, table)

    def add_sites(self, total: int) -> None:
        """Each has seen a few trains."""
        with self.stores.database.reading() as tx:
            check = latest_checks(tx, PLACE.site.id, 1)[0]
        for site_id in (f"site-{number}" for number in range(1, total)):
            self.stores.database.set_live_model(site_id, self.result.model_id)
            with self.stores.database.writing() as tx:
                for passage_id in map(content_id, range(_CHECKS_A_SITE)):
                    put_check(tx, site_id, replace(check, passage_id=passage_id), check.passed_at)


# Those that add to the store come last.
ON_A_TRAIN: dict[str, Callable[[Desk], object]] = {
    "console, a train": lambda desk: desk.get("/trains/{}"),
    "console, a train as a keeper": lambda desk: desk.get("/trains/{}", KEEPER),
    "console, a case": lambda desk: desk.get(f"/cases/{desk.case_id}"),
    "API, a train": lambda desk: desk.get("/api/trains/{}"),
    "console, all its signals": Desk.draw_signals,
    "console, its cases as CSV": lambda desk: desk.get("/api/cases.csv"),
    "console, events as a keeper": lambda desk: desk.get("/api/events?after=0&limit=1000", KEEPER),
    "HTML report": Desk.write_report,
    "cases list": lambda desk: desk.run(cases.list_cases),
    "cases show": lambda desk: desk.run(cases.show, desk.case_id),
    "vehicle": lambda desk: desk.run(vehicles.vehicle, "WW 1"),
    "audit": Desk.audit,
    "alerter": Desk.record_again,
    "consist": Desk.correct_consist,
    "workshop, a report a wagon": Desk.file_reports,
    "site show, with those reports": lambda desk: desk.run(site_health.show, PLACE.site.id),
}
ON_SITES: dict[str, Callable[[Desk], object]] = {
    "console, sites": lambda desk: desk.get("/sites"),
    "API, sites": lambda desk: desk.get("/api/sites"),
    "site list": lambda desk: desk.run(site_health.list_sites),
}


def rows() -> Iterator[Row]:
    with ExitStack() as stack:
        desks = {axles: Desk(stack, axles) for axles in AXLES}
        for name, job in ON_A_TRAIN.items():
            yield time_growth(name, "axles", desks, job)
        longest = desks[AXLES[-1]]
        added_bytes = traced_bytes(longest.draw_signals)
        yield memory_growth("console, signals", longest.passing.recording, added_bytes)

        networks = dict(zip(SITES, desks.values(), strict=True))
        for sites, desk in networks.items():
            desk.add_sites(sites)
        for name, job in ON_SITES.items():
            yield time_growth(name, "sites", networks, job)
