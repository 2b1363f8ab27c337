"""The JSON API. Each route's docstring is its description in OpenAPI."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime

from wheelwatch.records.cases import Case, CaseEvent, CaseState, Trend, WorkshopReport
from wheelwatch.records.consist import Consist, Vehicle
from wheelwatch.records.health import SiteOverview, SiteReport
from wheelwatch.records.result import Result, Status
from wheelwatch_services.console.access import OPERATOR, WHOLE_NETWORK
from wheelwatch_services.console.messages import (
    Closing,
    Feed,
    FeedEvent,
    NewAcknowledgement,
    NewReport,
    Problem,
    Train,
)
from wheelwatch_services.console.parameters import WHEEL_PATH, Limit, Offset, WheelInPath
from wheelwatch_services.console.view import OPEN_STATES, View
from wheelwatch_services.operations import cases, passages, queries, sites
from wheelwatch_services.store.outbox import feed_after, feed_end


def api_router() -> APIRouter:
    return APIRouter(
        prefix="/api",
        # The gate checks the token. This only declares it in OpenAPI.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
    )


router = api_router()

States = Annotated[tuple[CaseState, ...], Query(alias="state")]


class Picture(Response):
    media_type = "image/svg+xml"


@router.get("/cases")
def list_cases(
    view: View,
    states: States = OPEN_STATES,
    vehicle: str | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> list[Case]:
    """Cases, worst and then newest first. Without a state, those that are not yet closed."""
    return view.cases(states, limit, offset, vehicle)


@router.get("/cases/{case_id}")
def get_case(view: View, case_id: str) -> Case:
    """One case, with its worst alert and the rule behind it."""
    return view.case(case_id)


@router.get("/cases/{case_id}/events")
def list_case_events(view: View, case_id: str) -> list[CaseEvent]:
    """Every change to a case, oldest first."""
    return queries.case_events(view.database, view.case(case_id).id, limit=None)


@router.post("/cases/{case_id}/acknowledge", dependencies=[OPERATOR])
def acknowledge(view: View, case_id: str, body: NewAcknowledgement) -> Case:
    """Acknowledge a case. Send the level that you saw, and get 409 if it is worse by now."""
    case = view.case(case_id)
    return cases.acknowledge(view.database, case.id, view.user.name, body.note, level=body.level)


@router.post("/cases/{case_id}/close", dependencies=[OPERATOR])
def close(view: View, case_id: str, body: Closing) -> Case:
    """Close a case, by filing a workshop report on its wheel as of now."""
    return cases.close_case(view.database, view.case(case_id).id, view.user.name, **dict(body))


@router.post("/workshop-reports", dependencies=[OPERATOR])
def file_reports(view: View, reports: list[NewReport]) -> list[Case]:
    """File all of the reports or none, and get the cases that they close."""
    return view.file([WorkshopReport(**dict(each)) for each in reports])


@router.get("/events")
def list_events(
    view: View, after: Annotated[int | None, Query(ge=0, lt=2**62)] = None, limit: Limit = 200
) -> Feed:
    """The alert topic's events, without Kafka. Ask again with the `after` of each answer. Without
    `after` the feed starts now. A keeper gets only the alerts and cases of its fleet."""
    if after is None:
        return Feed([], feed_end(view.database))
    found = feed_after(view.database, after, limit)
    events, own = [], view.visible(each.event.vehicle for each in found)
    for each in found:
        if each.event.vehicle in own:
            record = each.event.record()
            shown = Train.of(record) if isinstance(record, Result) else record
            events.append(FeedEvent(each.number, each.event.event_id, each.event.kind, shown))
    return Feed(events, found[-1].number if found else after)


@router.get("/trains", dependencies=[WHOLE_NETWORK])
def list_trains(
    view: View,
    site: str | None = None,
    status: Status | None = None,
    before: AwareDatetime | None = None,
    limit: Limit = 100,
) -> list[Train]:
    """Trains, newest first. Not for keepers."""
    results = queries.list_results(
        view.database, site_id=site, status=status, before=before, limit=limit
    )
    return [Train.of(each) for each in results]


@router.get("/trains/{passage_id}")
def get_train(view: View, passage_id: str) -> Train:
    """One passage of a train, with its findings and its consist."""
    return Train.of(view.train(passage_id))


def _train(view: View, passage_id: str) -> Result:
    return view.train(passage_id)


@router.get("/trains/{passage_id}/signals/{index}", response_class=Picture)
async def get_signal(
    request: Request, result: Annotated[Result, Depends(_train)], index: Annotated[int, Path(ge=0)]
) -> Picture:
    """The rail's acceleration under one of the train's `wheels`, counted from 0."""
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Picture(await request.app.state.signals.picture(result, index), headers=policy)


@router.put("/trains/{passage_id}/consist", dependencies=[OPERATOR, WHOLE_NETWORK])
def set_consist(
    view: View, passage_id: str, consist: Consist, site: str | None = None
) -> Train | None:
    """Name a train's vehicles. With `site`, this may come before the train's result, and then
    gives null. Not for keepers."""
    result = passages.set_consist(
        view.database, passage_id, consist, site_id=site, by=view.user.name
    )
    return Train.of(result) if result else None


@router.get("/vehicles")
def list_vehicles(
    view: View, prefix: str = "", after: str = "", limit: Limit = 100
) -> list[Vehicle]:
    """Vehicles in order of number. Give the last number as `after` for the next ones."""
    return view.vehicles(prefix, after, limit)


@router.get("/vehicles/{number}")
def get_vehicle(view: View, number: str) -> Vehicle:
    """What the latest consists have said of a vehicle."""
    return view.vehicle(number)


@router.get(WHEEL_PATH)
def get_trend(view: View, wheel: WheelInPath, limit: Limit = 200) -> Trend:
    """A wheel's latest readings and workshop reports, and when it is expected at its limit."""
    return view.trend(wheel, limit)


@router.get("/sites", dependencies=[WHOLE_NETWORK])
def list_sites(view: View) -> list[SiteOverview]:
    """Every site, with its health and its open notices. Not for keepers."""
    return sites.list_sites(view.database)


@router.get("/sites/{site_id:path}", dependencies=[WHOLE_NETWORK])
def get_site(view: View, site_id: str) -> SiteReport:
    """A site's sensors, notices, model versions and errors. Not for keepers."""
    return sites.site_report(view.stores, site_id)
