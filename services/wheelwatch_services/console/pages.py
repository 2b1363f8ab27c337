"""The pages, and the forms on them."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import AwareDatetime

from wheelwatch.files.workshop_reports import parse_reports
from wheelwatch.records.cases import CaseState
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Alert, Level, Result, Status
from wheelwatch.rules.identity import named_wheels
from wheelwatch_services.console import api
from wheelwatch_services.console.access import OPERATOR, WHOLE_NETWORK
from wheelwatch_services.console.messages import Closing, NewAcknowledgement
from wheelwatch_services.console.parameters import WHEEL_PATH, Limit, Offset, WheelInPath
from wheelwatch_services.console.rendering import PAGE, page
from wheelwatch_services.console.trend_chart import draw_trend
from wheelwatch_services.console.view import OPEN_STATES, NetworkView, View
from wheelwatch_services.operations import queries, sites
from wheelwatch_services.operations.errors import NotFoundError
from wheelwatch_services.report.flagged import FlaggedWheel, flagged_wheels, rank
from wheelwatch_services.report.train import draw_train
from wheelwatch_services.store.results import newest_results

router = APIRouter(include_in_schema=False)

_HEALTH_ORDER = ("silent", "attention", "unknown", "ok")
_PASSAGES_FOR_LATEST = 3
_READINGS = 40
_CHANGES = 10
_MILLIMETRES = r"^\s*([0-9]{1,3}([.,][0-9]{1,2})?)?\s*$"


@dataclass(frozen=True)
class Waiting:
    """The open cases by level, which every page shows in its header."""

    counts: Counter[Level]
    acknowledged: Counter[Level]

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def worst(self) -> str | None:
        return next((level for level in reversed(get_args(Level)) if self.counts[level]), None)


def _show(request: Request, view: NetworkView, template: str, /, **values: object) -> Response:
    counts = queries.count_open_cases(view.database, keeper=view.user.keeper)
    by_state = (
        Counter({level: count for (level, state), count in counts.items() if state == wanted})
        for wanted in OPEN_STATES
    )
    return page(request, template, waiting=Waiting(*by_state), **values)


@router.get("/waiting")
def waiting(request: Request, view: View, case: str = "", revision: int = 0) -> Response:
    now = view.case(case) if case else None
    changed = now if now and now.revision != revision else None
    return _show(request, view, "waiting.html", changed=changed)


@router.get("/")
def alerts(request: Request, view: View) -> Response:
    cases = {state: view.cases([state], PAGE + 1) for state in OPEN_STATES}
    overviews = request.app.state.slow_reads.overviews() if view.user.keeper is None else None
    return _show(request, view, "alerts.html", cases=cases, sites=overviews)


@router.get("/cases")
def cases(request: Request, view: View, state: CaseState = "open", offset: Offset = 0) -> Response:
    found = view.cases([state], PAGE + 1, offset)
    return _show(request, view, "cases.html", cases=found, state=state, offset=offset)


@router.get("/cases/{case_id}")
def case(request: Request, view: View, case_id: str, changes: Limit = _CHANGES) -> Response:
    case = view.case(case_id)
    try:
        result = view.train(case.alert.passage_id)
    except NotFoundError:
        result = None
    wheel = result and _wheel_of(case.alert, result)
    trend = case.wheel and view.trend(case.wheel, _READINGS)
    return _show(
        request,
        view,
        "case.html",
        case=case,
        events=queries.case_events(view.database, case.id, changes),
        result=result,
        wheel=wheel,
        strips=draw_train(result, [wheel] if wheel else [], 0.0) if result else [],
        trend=trend,
        chart=trend and draw_trend(trend),
    )


def _wheel_of(alert: Alert, result: Result) -> FlaggedWheel | None:
    """A later model may have judged the passage again, and moved the time of the finding."""
    if alert.condition:
        return None
    findings = [
        each for each in result.wheels if (each.axle, each.rail) == (alert.axle, alert.rail)
    ]
    nearest = min(findings, key=lambda each: abs(each.time_s - (alert.time_s or 0)), default=None)
    return FlaggedWheel(nearest, alert, index=result.wheels.index(nearest)) if nearest else None


@router.post("/cases/{case_id}/acknowledge", dependencies=[OPERATOR])
def acknowledge(view: View, case_id: str, form: Annotated[NewAcknowledgement, Form()]) -> Response:
    return RedirectResponse(f"/cases/{api.acknowledge(view, case_id, form).id}", 303)


@router.post("/cases/{case_id}/close", dependencies=[OPERATOR])
def close(
    view: View,
    case_id: str,
    outcome: Annotated[Literal["repaired", "no_fault_found"], Form()],
    length_mm: Annotated[str, Form(pattern=_MILLIMETRES)] = "",
    note: Annotated[str, Form()] = "",
) -> Response:
    length_m = float(length_mm.replace(",", ".")) / 1000 if length_mm.strip() else None
    closed = api.close(view, case_id, Closing(outcome=outcome, length_m=length_m, note=note))
    return RedirectResponse(f"/cases/{closed.id}", 303)


@router.get("/trains", dependencies=[WHOLE_NETWORK])
def trains(
    request: Request,
    view: View,
    site: str = "",
    status: Status | Literal[""] = "",
    before: AwareDatetime | None = None,
) -> Response:
    with view.database.reading() as tx:
        stored = newest_results(tx, PAGE + 1, site or None, status or None, before=before)
    filters, older = {"site": site, "status": status}, None
    if stored[PAGE:]:
        # Trains can share a time, so the next page starts at that of the first one left out.
        older = filters | {"before": (stored[PAGE].passed_at + timedelta.resolution).isoformat()}
    results = [each.result for each in stored[:PAGE]]
    return _show(request, view, "trains.html", results=results, filters=filters, older=older)


@router.get("/trains/{passage_id}")
def train(request: Request, view: View, passage_id: str) -> Response:
    result = view.train(passage_id)
    wheels = flagged_wheels(result)
    return _show(
        request,
        view,
        "train.html",
        result=result,
        wheels=wheels,
        strips=draw_train(result, wheels, 0.0),
        named=named_wheels(result),
        cases=sorted(view.cases_of_train(passage_id), key=lambda each: rank(each.level)),
    )


@router.get("/vehicles")
def vehicles(request: Request, view: View, number: str = "", after: str = "") -> Response:
    found = view.vehicles(number, after, PAGE + 1)
    return _show(request, view, "vehicles.html", vehicles=found, number=number)


@router.get("/vehicles/{number}")
def vehicle(request: Request, view: View, number: str) -> Response:
    vehicle = view.vehicle(number)
    limit = _PASSAGES_FOR_LATEST * 2 * (vehicle.axles or 1)
    return _show(
        request,
        view,
        "vehicle.html",
        vehicle=vehicle,
        latest=queries.latest_readings(view.database, vehicle.number, limit),
        cases=view.cases(OPEN_STATES, PAGE, vehicle=number),
        closed=view.cases(["closed"], PAGE, vehicle=number),
    )


@router.get(WHEEL_PATH)
def wheel(request: Request, view: View, wheel: WheelInPath, limit: Limit = _READINGS) -> Response:
    trend = view.trend(wheel, limit)
    of_vehicle = view.cases(OPEN_STATES, PAGE, vehicle=wheel.vehicle)
    own = [each for each in of_vehicle if each.wheel == trend.wheel]
    return _show(
        request, view, "wheel.html", trend=trend, chart=draw_trend(trend), cases=own, limit=limit
    )


@router.get("/sites", dependencies=[WHOLE_NETWORK])
def all_sites(request: Request, view: View) -> Response:
    overviews = sites.list_sites(view.database)
    worst_first = sorted(overviews, key=lambda each: _HEALTH_ORDER.index(each.health))
    return _show(request, view, "sites.html", sites=worst_first)


@router.get("/sites/{site_id:path}", dependencies=[WHOLE_NETWORK])
def site(request: Request, view: View, site_id: str) -> Response:
    report = sites.site_report(view.stores, site_id, with_errors=False)
    errors, errors_at = request.app.state.slow_reads.errors(site_id) or (None, None)
    return _show(request, view, "site.html", report=report, errors=errors, errors_at=errors_at)


@router.get("/workshop", dependencies=[OPERATOR])
def workshop(request: Request, view: View) -> Response:
    return _show(request, view, "workshop.html", filed=None)


@router.post("/workshop", dependencies=[OPERATOR])
def file_table(request: Request, view: View, table: UploadFile) -> Response:
    reports = parse_reports(table.file.read())
    if not reports:
        raise InputError("The table has a header and no rows, so nothing is filed.")
    return _show(request, view, "workshop.html", closed=view.file(reports), filed=len(reports))


@router.get("/docs")
def api_description(request: Request, view: View) -> Response:
    return _show(request, view, "docs.html", api=request.app.openapi())
