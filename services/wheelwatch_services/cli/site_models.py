"""The `wheelwatch site` commands that commission a site and change its model."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.acting import By, existing_stores
from wheelwatch_services.cli.listing import print_table, utc_minute
from wheelwatch_services.cli.options import Jobs, SiteOrUnitFile, Store
from wheelwatch_services.cli.site_options import LOGIN_NAME, SiteId, opened
from wheelwatch_services.cli.terminal import say, warn, with_progress

if TYPE_CHECKING:
    from datetime import datetime

    from wheelwatch.records.health import ModelVersion
    from wheelwatch_services.store.stores import Stores

Number = Annotated[
    int | None, typer.Argument(metavar="VERSION", help="As `wheelwatch site models` shows it.")
]

_STATES = {
    "learning": "Only gross impacts alert. After 20 trains, run `wheelwatch site learn`.",
    "shadow": "Only gross impacts alert, until `wheelwatch site promote`.",
    "live": "Every finding alerts.",
}


def add(site_file: SiteOrUnitFile, store: Store = None, by: By = LOGIN_NAME) -> None:
    """Register a site or an onboard unit, or apply its changed file. Learning stays if it fits."""
    from wheelwatch.files.unit import read_site_or_unit
    from wheelwatch_services.local.commissioning import add_site

    described = read_site_or_unit(site_file)
    with opened(store) as stores:
        version, notice = add_site(described, by, stores)
        warn(notice)
        announce(version, stores)


def learn(
    site_id: SiteId,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="When the track was last worked on, such as 2026-03-14 or 2026-03-14T05:00+01:00. "
            "Only with this does a learned site get a new whole-passage baseline.",
        ),
    ] = None,
    passages: Annotated[
        int, typer.Option(min=20, max=2000, help="How many of the latest to learn from.")
    ] = 200,
    store: Store = None,
    jobs: Jobs = 1,
) -> None:
    """Propose a model from the site's stored traffic and its workshop reports."""
    from wheelwatch_services.local.commissioning import learn_from_traffic

    start = None if since is None else _instant(since)
    with existing_stores(store) as stores:
        version, notice = learn_from_traffic(
            site_id, stores, start, passages, jobs, partial(with_progress, doing="Learning")
        )
        warn(notice)
        announce(version, stores)


def calibrate(site_id: SiteId, store: Store = None) -> None:
    """Propose the live model with its lengths fitted to the workshop reports."""
    from wheelwatch_services.local import commissioning

    with existing_stores(store) as stores:
        announce(commissioning.calibrate(site_id, stores), stores)


def approve(
    site_id: SiteId, version: Number = None, store: Store = None, by: By = LOGIN_NAME
) -> None:
    """Let a proposed model hold, by default the latest, from the site's next upload on."""
    from wheelwatch_services.operations import site_versions

    with existing_stores(store) as stores:
        announce(site_versions.approve(site_id, version, by, stores), stores)


def revert(
    site_id: SiteId, version: Number = None, store: Store = None, by: By = LOGIN_NAME
) -> None:
    """Go back to an approved model, by default the one before. The site's state stays."""
    from wheelwatch_services.operations import site_versions

    with existing_stores(store) as stores:
        announce(site_versions.revert(site_id, version, by, stores), stores)


def promote(
    site_id: SiteId,
    force: Annotated[
        bool, typer.Option("--force", help="Even without a learned model or a sound trial.")
    ] = False,
    store: Store = None,
    by: By = LOGIN_NAME,
) -> None:
    """Make a site live, so that every finding alerts."""
    from wheelwatch_services.operations.site_versions import set_state

    with existing_stores(store) as stores:
        announce(set_state(site_id, "live", by, stores, force=force), stores)


def demote(site_id: SiteId, store: Store = None, by: By = LOGIN_NAME) -> None:
    """Put a site back in shadow, so that only gross impacts alert."""
    from wheelwatch_services.operations.site_versions import set_state

    with existing_stores(store) as stores:
        announce(set_state(site_id, "shadow", by, stores), stores)


def models(site_id: SiteId, store: Store = None) -> None:
    """Show the versions of a site's model, oldest first."""
    from wheelwatch_services.operations.site_versions import list_versions, live_model

    with existing_stores(store) as stores:
        live_model(site_id, stores)
        versions = list_versions(site_id, stores)[::-1]
    rows = [
        (
            str(each.number),
            each.model_id[:12],
            each.state,
            f"{each.origin.capitalize()}: {each.summary}",
            f"{utc_minute(each.approved_at)} by {each.approved_by}" if each.approved_at else "no",
        )
        for each in versions
    ]
    print_table(("Version", "Model", "State", "Origin", "Approved"), rows)


def announce(version: "ModelVersion", stores: "Stores") -> None:
    name = f"Version {version.number} of site {version.site_id!r} (model {version.model_id[:12]})"
    if version.approved_at:
        state = f"The state is {version.state}. {_STATES[version.state]}"
        say(f"{name} holds in {stores.name}. {state}")
    else:
        advice = "It holds after `wheelwatch site approve`."
        say(f"{name} is proposed in {stores.name}. {version.summary} {advice}")


def _instant(text: str) -> "datetime":
    from wheelwatch.files.properties import parse_instant

    if instant := parse_instant(text) or parse_instant(f"{text.strip()} 00:00"):
        return instant
    raise InputError(f"--since is {text[:40]!r}; write it as 2026-03-14 or 2026-03-14T05:00+01:00")
