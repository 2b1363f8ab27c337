"""`wheelwatch site list` and `show`: how the sites are doing."""

import json as json_format
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch_services.cli.acting import existing_stores
from wheelwatch_services.cli.listing import print_table, utc_minute
from wheelwatch_services.cli.options import Store
from wheelwatch_services.cli.site_options import SiteId
from wheelwatch_services.cli.terminal import output, plain

if TYPE_CHECKING:
    from wheelwatch.records.health import ErrorFigures, SiteNotice

Json = Annotated[bool, typer.Option("--json", help="Print JSON, in SI units.")]


def list_sites(store: Store = None, json: Json = False) -> None:
    """Show each site with its state, its live model and its open notices."""
    from wheelwatch_services.operations import sites

    with existing_stores(store) as stores:
        found = sites.list_sites(stores.database)
    if json:
        _print_json([asdict(each) for each in found])
        return
    rows = [
        (
            each.id,
            each.state,
            each.model_id[:12],
            _minute(each.last_passage_at),
            "; ".join(map(_subject, each.notices)) or each.health,
        )
        for each in found
    ]
    print_table(("Site", "State", "Live model", "Last passage", "Health"), rows)


def show(site_id: SiteId, store: Store = None, json: Json = False) -> None:
    """Show a site's sensors, its notices, and its errors against workshop measurements."""
    from wheelwatch_services.operations.sites import site_report

    with existing_stores(store) as stores:
        report = site_report(stores, site_id)
    if json:
        _print_json(asdict(report))
        return
    site = report.overview
    _line(f"Site {site.id}: {site.state}, health {site.health}.")
    _line(f"Model {site.model_id[:12]}. Last passage: {_minute(site.last_passage_at)}.")
    print_table(
        ("Sensor", "Rail", "Position m", "Checked", "Faulty", "Notice"),
        [
            (
                each.channel,
                each.rail or "",
                f"{each.position_m:g}",
                str(each.checked),
                str(each.faulty),
                each.fault.kind if each.fault else "",
            )
            for each in report.sensors
        ],
    )
    for notice in site.notices:
        _line(f"Open since {_minute(notice.since)}: {notice.message} {notice.action}")
    for notice in report.notices:
        if notice.cleared_at:
            _line(f"Cleared {_minute(notice.cleared_at)}: {_subject(notice)}.")
    _line(_errors(report.errors))


def _errors(errors: "ErrorFigures") -> str:
    if not errors.wheels:
        return "No workshop has measured a wheel that this site saw."
    text = (
        f"Wheels measured in a workshop: {errors.wheels}. Flats missed: {errors.missed}. "
        f"False findings: {errors.false_findings}."
    )
    if errors.bias_m is None or errors.mean_error_m is None or errors.interval_coverage is None:
        return text
    return (
        f"{text} Of {errors.sized} sized: bias {1000 * errors.bias_m:+.1f} mm, mean error "
        f"{1000 * errors.mean_error_m:.1f} mm, {100 * errors.interval_coverage:.0f} % inside the "
        "90 % interval."
    )


def _subject(notice: "SiteNotice") -> str:
    return " ".join((notice.kind, *notice.channels))


def _minute(time: datetime | None) -> str:
    return utc_minute(time) if time else "none"


def _line(text: str) -> None:
    output.print(plain(text), soft_wrap=True)


def _print_json(value: object) -> None:
    print(json_format.dumps(value, default=datetime.isoformat))
