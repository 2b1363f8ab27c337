"""The commands that make a model for `wheelwatch onboard flats`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from wheelwatch.records.errors import InputError
from wheelwatch.training import require_training
from wheelwatch_services.cli.onboard.verdicts import Out
from wheelwatch_services.cli.options import Jobs
from wheelwatch_services.cli.terminal import say, warn, with_progress
from wheelwatch_services.cli.train import start_training
from wheelwatch_services.report.wording import counted


def train_flats(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE.csv", help="recording,channel,wheel_diameter_m,speed_kmh,flats_mm"
        ),
    ],
    out: Out,
    network: Annotated[
        Literal["lenet5", "resnet20", "mobilenet-v3", "deep-svdd"] | None,
        typer.Option(help="Default: lenet5, or deep-svdd if too few wheels are damaged."),
    ] = None,
) -> None:
    """Train on your own axle-box recordings. Needs the `train` extra."""
    require_training()
    from wheelwatch.files.axle_box import read_axle_box
    from wheelwatch.files.axle_box_table import read_known_wheels
    from wheelwatch.files.model_file import read_model, write_model
    from wheelwatch.onboard.flats import SHIPPED_MODEL
    from wheelwatch.records.axle_box import FlatsModel
    from wheelwatch.training.onboard.flats.own import make_lesson, train_on_lessons

    wheels, base, lessons = read_known_wheels(table), read_model(FlatsModel, SHIPPED_MODEL), []
    assumed = set()
    for wheel in with_progress(wheels, len(wheels), "Reading"):
        record, notes = read_axle_box(wheel.row.recording, wheel.channel)
        assumed |= set(notes)
        try:
            lessons.append(make_lesson(wheel.name, record, wheel.lengths_m, base))
        except InputError as error:
            warn(f"Line {wheel.row.line} is left out: {error}.")
    for note in sorted(assumed):
        warn(note)
    trained = train_on_lessons(lessons, base, network)
    write_model(trained.model, out)
    say(
        f"{trained.model.images.architecture} is right on {trained.right} of "
        f"{counted(trained.tested, 'recording')} of wheels that it never saw."
    )
    say(
        f"Lengths are scaled by {trained.model.length_scale:.2f}, "
        f"from {counted(trained.measured_flats, 'recording')} with a measured flat."
    )
    say(f"Wrote {out}.")


def train_flats_simulated(
    out: Out,
    rides: Annotated[int, typer.Option(min=40)] = 1800,
    cache: Annotated[
        Path, typer.Option(help="Keeps the simulated rides, about 60 kB each, for another run.")
    ] = Path("build/rides"),
    jobs: Jobs = 1,
) -> None:
    """Make the shipped axle-box model again, from simulation. Needs the `train` extra."""
    start_training()
    from wheelwatch.files.model_file import write_model
    from wheelwatch.training.onboard.flats.shipped import describe_ride, train_shipped_model
    from wheelwatch_services.local.parallel import map_in_order

    cache.mkdir(parents=True, exist_ok=True)
    described = map_in_order(partial(describe_ride, cache=cache), range(rides), jobs)
    write_model(train_shipped_model(with_progress(described, rides, "Simulating")), out)
    say(f"Wrote {out}.")
