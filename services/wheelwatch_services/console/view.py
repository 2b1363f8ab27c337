"""The network as one user may see it. Every route reaches vehicles and cases through here.

What lies outside a keeper's fleet is not found, so that even its existence stays private.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from fastapi import Depends

from wheelwatch.records.cases import Case, CaseState, Trend, WorkshopReport
from wheelwatch.records.consist import ConsistVehicle, Vehicle, Wheel
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Result
from wheelwatch.records.vehicle_numbers import vehicle_number
from wheelwatch.rules.identity import vehicles_by_axle
from wheelwatch_services.console.access import OpenStores, Viewer
from wheelwatch_services.operations import queries
from wheelwatch_services.operations.errors import NotFoundError
from wheelwatch_services.operations.workshop import file_reports

OPEN_STATES: tuple[CaseState, ...] = ("open", "acknowledged")


class NetworkView:
    def __init__(self, stores: OpenStores, user: Viewer) -> None:
        self.stores, self.database, self.user = stores, stores.database, user

    def cases(
        self, states: Sequence[CaseState], limit: int, offset: int = 0, vehicle: str | None = None
    ) -> list[Case]:
        return queries.list_cases(
            self.database,
            states=tuple(states),
            keeper=self.user.keeper,
            vehicle=vehicle or None,
            limit=limit,
            offset=offset,
        )

    def case(self, case_id: str) -> Case:
        missing = NotFoundError("There is no such case.")
        try:
            case = queries.get_case(self.database, case_id)
        except NotFoundError:
            raise missing from None
        if not self.visible([case.alert.vehicle]):
            raise missing
        return case

    def cases_of_train(self, passage_id: str) -> list[Case]:
        cases = queries.cases_of_passage(self.database, passage_id)
        own = self.visible(each.alert.vehicle for each in cases)
        return [each for each in cases if each.alert.vehicle in own]

    def vehicles(self, prefix: str, after: str, limit: int) -> list[Vehicle]:
        try:
            prefix = vehicle_number(prefix)
        except InputError:
            prefix = re.sub(r"[\W_]", "", prefix)
        return queries.list_vehicles(
            self.database, keeper=self.user.keeper, prefix=prefix, after=after, limit=limit
        )

    def vehicle(self, number: str) -> Vehicle:
        number = vehicle_number(number)
        vehicle = next(iter(queries.known_vehicles(self.database, [number])), None)
        if vehicle is None or self.user.keeper not in (None, vehicle.keeper):
            raise NotFoundError(f"Vehicle {number} is not known here.")
        return vehicle

    def trend(self, wheel: Wheel, limit: int) -> Trend:
        vehicle = self.vehicle(wheel.vehicle)
        if vehicle.axles is not None and wheel.axle > vehicle.axles:
            raise NotFoundError(f"Vehicle {vehicle.number} has only {vehicle.axles} axles.")
        wheel = replace(wheel, vehicle=vehicle.number)
        return queries.wheel_trend(self.database, wheel, limit=limit)

    def train(self, passage_id: str) -> Result:
        missing = NotFoundError("There is no such train.")
        try:
            result = queries.get_result(self.database, passage_id)
        except NotFoundError:
            raise missing from None
        if self.user.keeper is None:
            return result
        own = self.visible(each.number for each in vehicles_by_axle(result).values())
        if not own:
            raise missing
        return result if result.onboard else _only_vehicles(result, own)

    def file(self, reports: Sequence[WorkshopReport]) -> list[Case]:
        """File all the reports in the user's name, or none. Return the cases that they close."""
        typed = {each.vehicle and vehicle_number(each.vehicle): each.vehicle for each in reports}
        if others := typed.keys() - self.visible(typed):
            number = typed[others.pop()]
            raise NotFoundError(f"Vehicle {number} is not in your fleet, so nothing is filed.")
        name = self.user.name
        signed = [
            replace(each, by=f"{each.by}, filed by {name}" if each.by else name) for each in reports
        ]
        return file_reports(self.database, signed)

    def visible(self, numbers: Iterable[str | None]) -> set[str | None]:
        """Return those of the vehicles that the user may see. None stands for no vehicle."""
        if self.user.keeper is None:
            return set(numbers)
        vehicles = queries.known_vehicles(self.database, numbers)
        return {each.number for each in vehicles if each.keeper == self.user.keeper}


View = Annotated[NetworkView, Depends()]


def _only_vehicles(result: Result, numbers: set[str | None]) -> Result:
    """Return a result that tells nothing of the other vehicles but their count of axles."""
    assert result.consist is not None
    axles = {axle for axle, each in vehicles_by_axle(result).items() if each.number in numbers}
    wheels = tuple(each for each in result.wheels if each.axle in axles)
    unplaced = None in {each.axle for each in result.wheels} | {each.axle for each in result.alerts}
    reason = result.reason or ("A finding could not be given to an axle." if unplaced else None)
    status = result.status
    if status == "defect" and not wheels:
        status = "degraded" if reason else "clear"
    vehicles = tuple(
        each if each.number in numbers else ConsistVehicle(None, each.axles)
        for each in result.consist.vehicles
    )
    return replace(
        result,
        status=status,
        reason=reason,
        consist=replace(result.consist, vehicles=vehicles),
        wheels=wheels,
        alerts=tuple(each for each in result.alerts if each.axle in axles),
        withheld=tuple(each for each in result.withheld if each.axle in axles),
        track_faults=(),
        whole_passage=None,
    )
