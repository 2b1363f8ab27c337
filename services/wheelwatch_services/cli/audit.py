"""`wheelwatch audit` and `wheelwatch prune`: answering for the past, and keeping its evidence."""

import json
from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.acting import VehicleNumber, existing_stores
from wheelwatch_services.cli.options import Jobs, Store
from wheelwatch_services.cli.terminal import say, with_progress
from wheelwatch_services.report.wording import counted


def audit(
    number: VehicleNumber,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day, UTC.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day, UTC.")] = None,
    recordings: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy each recording here, as .npz.")
    ] = None,
    jobs: Jobs = 1,
    store: Store = None,
) -> None:
    """Print all that is known of a vehicle as JSON, and replay each decision on it."""
    from wheelwatch_services.local.audit import audit_passage, document, gather
    from wheelwatch_services.local.parallel import map_in_order

    start, end = _time(since, timedelta()), _time(until, timedelta(days=1))
    if start and end and start >= end:
        raise InputError("--since is after --until; swap them")
    with existing_stores(store) as stores:
        dossier = gather(stores, number, start, end)
        ids = dossier.passage_ids
        work = map_in_order(partial(audit_passage, stores=stores, recordings=recordings), ids, jobs)
        exported = document(dossier, with_progress(work, len(ids), "Replaying"), stores)
    print(json.dumps(exported, indent=1))
    outcomes = Counter(
        each["replay"]["outcome"] for p in exported["passages"] for each in p["decisions"]
    )
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "none"
    say(
        f"{counted(len(ids), 'passage')}, {counted(len(dossier.cases), 'case')}. Replays: {counts}."
    )
    if outcomes["different"] or outcomes["failed"]:
        raise typer.Exit(1)


def prune(
    older_than_days: Annotated[int, typer.Option(min=30, max=36_500, metavar="DAYS")] = 90,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    store: Store = None,
) -> None:
    """Delete old clear recordings from the archive. The evidence of a case always stays."""
    from wheelwatch_services.operations import retention

    with existing_stores(store) as stores:
        before = stores.clock() - timedelta(days=older_than_days)
        sizes_bytes = list(retention.prune(stores, before, dry_run=dry_run))
    say(
        f"{'Would delete' if dry_run else 'Deleted'} {counted(len(sizes_bytes), 'recording')} "
        f"({sum(sizes_bytes) / 1e6:,.1f} MB) from before {before:%Y-%m-%d}."
    )


def _time(text: str | None, after_midnight: timedelta) -> datetime | None:
    from wheelwatch.files.properties import parse_instant

    if text is None:
        return None
    if (day := parse_instant(f"{text} 00:00")) and day.year < 9999:
        return day + after_midnight
    if time := parse_instant(text):
        return time
    raise InputError(f"{text[:40]!r} is not a date; write it as 2025-03-01 or 2025-03-01T12:00Z")
