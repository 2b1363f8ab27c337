"""The commands that tell a store of vehicles, and ask it about them."""

from dataclasses import replace
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.acting import By, Json, VehicleNumber, existing_stores
from wheelwatch_services.cli.cases import wheel_name
from wheelwatch_services.cli.listing import print_table, utc_minute
from wheelwatch_services.cli.options import Store
from wheelwatch_services.cli.site_options import LOGIN_NAME
from wheelwatch_services.cli.terminal import say, warn
from wheelwatch_services.report.wording import counted

if TYPE_CHECKING:
    from wheelwatch.records.cases import Forecast, Reading


def consist(
    passage_id: Annotated[str, typer.Argument(metavar="PASSAGE", help="Its id.")],
    file: Annotated[Path, typer.Argument(metavar="CONSIST.csv", help="One row a vehicle.")],
    by: By = LOGIN_NAME,
    store: Store = None,
) -> None:
    """Name the vehicles of a passage that has been judged, or correct them."""
    from wheelwatch.files.consists import read_consist
    from wheelwatch_services.operations.passages import set_consist

    given = read_consist(file)
    with existing_stores(store) as stores:
        result = set_consist(stores.database, passage_id, given, by=by)
    assert result is not None
    if result.consist_fault:
        raise InputError(f"{file}: is kept, but flagged. {result.consist_fault}")
    say(f"Named {counted(len(given.vehicles), 'vehicle')}.")
    for alert in result.alerts:
        if alert.wheel:
            say(f"{alert.level}: {alert.wheel}")


def workshop(
    file: Annotated[Path, typer.Argument(metavar="REPORTS.csv", help="One row a report.")],
    by: By = LOGIN_NAME,
    store: Store = None,
) -> None:
    """File a workshop's reports, which close cases. Filing them again changes nothing."""
    from wheelwatch.files.workshop_reports import read_reports
    from wheelwatch.records.vehicle_numbers import vehicle_number
    from wheelwatch_services.operations.queries import known_vehicles, open_cases_of_vehicles
    from wheelwatch_services.operations.workshop import file_reports

    reports = [replace(each, by=each.by or by) for each in read_reports(file)]
    with existing_stores(store) as stores:
        closed = file_reports(stores.database, reports)
        numbers = {vehicle_number(each.vehicle) for each in reports if each.vehicle}
        for each in known_vehicles(stores.database, numbers):
            if each.last_seen_at is None:
                warn(f"No site has seen vehicle {each.number}; check its number.")
        for case in open_cases_of_vehicles(stores.database, numbers):
            warn(f"Still open: {wheel_name(case)} ({case.level}).")
    for case in closed:
        say(f"Closed: {wheel_name(case)}.")
    say(f"Filed {counted(len(reports), 'report')}, and closed {counted(len(closed), 'case')}.")


def vehicle(number: VehicleNumber, json: Json = False, store: Store = None) -> None:
    """Show each wheel of a vehicle: its last reading, its growth, and when it is due."""
    from wheelwatch.wire.codec import to_json
    from wheelwatch_services.operations.queries import get_vehicle, latest_readings, wheel_trend

    with existing_stores(store) as stores:
        number = get_vehicle(stores.database, number).number
        latest = latest_readings(stores.database, number)
        wheels = dict.fromkeys(each.wheel for each in latest if each.wheel)
        trends = {each: wheel_trend(stores.database, each) for each in wheels}
    if json:
        for trend in trends.values():
            print(dumps(to_json(trend)))
        return
    rows = [
        (
            str(each.wheel).removeprefix(number).strip(),
            utc_minute(each.measured_at),
            _finding(each),
            *_growth(None if each.condition else trends[each.wheel].forecast),
        )
        for each in latest
        if each.wheel
    ]
    print_table(("Wheel", "Last seen", "Found", "mm a day", "At its limit"), rows)


def _finding(reading: "Reading") -> str:
    from wheelwatch_services.cli.result_table import describe_defect

    if reading.finding:
        return describe_defect(reading.finding)
    if reading.condition:
        return reading.condition.summary or f"{reading.condition.name} not measured"
    return "nothing" if reading.checked else "not checked"


def _growth(forecast: "Forecast | None") -> tuple[str, str]:
    if forecast is None:
        return "", ""
    rate = f"{forecast.growth_m_per_day * 1000:.2f}"
    if forecast.length_m >= forecast.limit_m:
        return rate, "already"
    if forecast.reaches_limit_at is None or forecast.earliest_at is None:
        return rate, "no growth shown"
    return rate, f"{forecast.reaches_limit_at:%Y-%m-%d} (earliest {forecast.earliest_at:%Y-%m-%d})"
