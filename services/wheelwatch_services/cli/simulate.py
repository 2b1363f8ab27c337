"""`wheelwatch simulate`: recordings of a simulated site, with their truth."""

from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ
from wheelwatch_services.cli.options import Jobs, Seed
from wheelwatch_services.cli.terminal import say, with_progress
from wheelwatch_services.report.wording import counted

if TYPE_CHECKING:
    from wheelwatch.sim.trains import Train


def simulate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    seed: Seed = 0,
    learn: Annotated[int, typer.Option(min=0, help="Passages to write to DIR/learn.")] = 60,
    check: Annotated[int, typer.Option(min=0, help="Passages to write to DIR/check.")] = 20,
    learn_flat_share: Annotated[
        float, typer.Option(min=0, max=1, help="Share of trains with a flat in DIR/learn.")
    ] = 0.1,
    flat_share: Annotated[
        float, typer.Option(min=0, max=1, help="Share of trains with a flat in DIR/check.")
    ] = 0.5,
    sample_rate_hz: Annotated[
        int, typer.Option(min=MIN_SAMPLE_RATE_HZ, max=MAX_SAMPLE_RATE_HZ, help="Of every channel.")
    ] = 10_000,
    jobs: Jobs = 1,
) -> None:
    """Simulate trains over a random site, and write the recordings with their truth."""
    refuse_to_overwrite(folder)
    traffic = {"learn": (learn, learn_flat_share), "check": (check, flat_share)}
    trains = simulate_into(folder, seed, traffic, sample_rate_hz, jobs)
    say(f"Wrote site.toml, {counted(len(trains), 'recording')} and their truth to {folder}.")


def refuse_to_overwrite(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: is already in use; name a new or empty folder")


def simulate_into(
    folder: Path,
    seed: int,
    traffic: dict[str, tuple[int, float]],
    sample_rate_hz: int,
    jobs: int,
    until: datetime | None = None,
) -> dict[Path, "Train"]:
    """Return each recording's train. `traffic` gives each subfolder's count and share of flats.

    With `until`, the last subfolder's passages have start times up to then, and consists.
    """
    from wheelwatch_services.local import simulation
    from wheelwatch_services.local.parallel import map_in_order

    place = simulation.write_random_site(folder, seed, float(sample_rate_hz))
    *earlier, last = (
        simulation.plan_traffic(folder / name, seed, count, flat_share)
        for name, (count, flat_share) in traffic.items()
    )
    plan = list(chain(*earlier, simulation.with_history(last, until) if until else last))
    writing = map_in_order(partial(simulation.write_passage, place), plan, jobs)
    written = with_progress(writing, len(plan), "Simulating")
    trains = {planned.path: train for planned, train in zip(plan, written, strict=True)}
    simulation.write_truth(folder, {path.name: train for path, train in trains.items()})
    return trains
