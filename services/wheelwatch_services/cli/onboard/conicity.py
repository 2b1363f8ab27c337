"""`wheelwatch onboard conicity`, and the commands that train it and simulate its recordings."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch.training import require_training
from wheelwatch_services.cli.onboard.verdicts import (
    File,
    Folder,
    Json,
    Model,
    Out,
    SampleRate,
    Steps,
    Unit,
    about,
    print_verdict,
)
from wheelwatch_services.cli.options import Seed
from wheelwatch_services.cli.terminal import say, warn, with_progress
from wheelwatch_services.report.wording import counted

SIMULATED_ONLY = (
    "The shipped model knows only simulated single wheelsets, and can read too low in a bogie. "
    "For a real vehicle, use `wheelwatch onboard train-conicity`."
)

Channel = Annotated[str, typer.Option(metavar="NAME", help="The axle's lateral acceleration.")]
Limit = Annotated[
    float | None,
    typer.Option(help="The conicity that calls for repair. Default: the model's, else 0.40."),
]


def conicity(
    file: File,
    speed_kmh: Annotated[float, typer.Option(help="It must be steady.")],
    wheel_diameter_m: Annotated[float, typer.Option()],
    channel: Channel = "ay",
    model: Model = None,
    limit: Limit = None,
    sample_rate_hz: SampleRate = None,
    unit: Unit = None,
    json: Json = False,
) -> None:
    """Estimate a wheelset's conicity from 20 s or more of its lateral acceleration."""
    from wheelwatch.files.model_file import read_model
    from wheelwatch.files.signals import read_signals
    from wheelwatch.onboard.conicity import SHIPPED_MODEL
    from wheelwatch.onboard.conicity.verdict import judge_conicity
    from wheelwatch.records.conicity import ConicityModel, ConicityRecord

    trained = read_model(ConicityModel, model or SHIPPED_MODEL)
    if limit is not None:
        lowest, highest = trained.conicities
        if not lowest < limit <= highest:
            raise InputError(f"--limit is {limit:g}; the model knows {lowest:g} to {highest:g}")
        trained = replace(trained, limit=limit)
    signals = read_signals(file, {channel: "acceleration"}, sample_rate_hz, unit)
    record = ConicityRecord(
        signals.sample_rate_hz, signals.channels[channel], speed_kmh / 3.6, wheel_diameter_m
    )
    verdict = judge_conicity(record, trained)
    figures = {"conicity": verdict.conicity, "interval": verdict.interval, "limit": trained.limit}
    lines = []
    if verdict.interval:
        low, high = verdict.interval
        lines = [f"Conicity {verdict.conicity:g} ({low:g} to {high:g}), limit {trained.limit:g}"]
    warn(None if model else SIMULATED_ONLY)
    print_verdict(verdict, model, figures, lines, json)


def train_conicity(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE.csv", help="recording,wheelset,conicity,speed_kmh,wheel_diameter_m"
        ),
    ],
    out: Out,
    channel: Channel = "ay",
    limit: Limit = None,
    sample_rate_hz: SampleRate = None,
    unit: Unit = None,
    steps: Steps = None,
) -> None:
    """Train a conicity model on recordings of measured wheelsets. Needs the `train` extra."""
    require_training()
    from wheelwatch.files.conicity_table import read_conicity_table
    from wheelwatch.files.model_file import write_model
    from wheelwatch.files.signals import read_signals
    from wheelwatch.records.conicity import DEFAULT_LIMIT, ConicityRecord
    from wheelwatch.training.onboard.conicity import STEPS, train_conicity_model
    from wheelwatch.training.onboard.conicity_examples import conicity_example

    rows, examples = read_conicity_table(table), []
    for row in with_progress(rows, len(rows), "Reading"):
        signals = read_signals(row.recording, {channel: "acceleration"}, sample_rate_hz, unit)
        record = ConicityRecord(
            signals.sample_rate_hz, signals.channels[channel], row.speed_m_s, row.wheel_diameter_m
        )
        with about(row.recording):
            examples.append(conicity_example(record, row.wheelset, row.conicity))
    with about(table):
        trained = train_conicity_model(
            examples, DEFAULT_LIMIT if limit is None else limit, steps or STEPS
        )
    write_model(trained, out)
    say(f"Wrote {out}, trained on {counted(len(rows), 'recording')}.")


def simulate_conicity(
    folder: Folder, wheelsets: Annotated[int, typer.Option(min=1, max=20_000)] = 200, seed: Seed = 1
) -> None:
    """Write one recording each of random wheelsets, and labels.csv with their conicities."""
    import numpy as np

    from wheelwatch.files.conicity_table import ConicityRow, write_conicity_table
    from wheelwatch.files.recordings import write_recording
    from wheelwatch.records.recording import Recording
    from wheelwatch.sim.hunting import random_run

    rows = []
    for number in with_progress(range(wheelsets), wheelsets, "Simulating"):
        true, record = random_run(np.random.default_rng((seed, number)))
        path = folder / f"run-{number}.npz"
        channels = {"ay": record.lateral_m_s2.astype(np.float32)}
        write_recording(Recording(record.sample_rate_hz, channels), path)
        rows.append(
            ConicityRow(path, f"w{number}", true, record.speed_m_s, record.wheel_diameter_m)
        )
    write_conicity_table(rows, folder / "labels.csv")
    say(f"Wrote {counted(wheelsets, 'recording')} and labels.csv to {folder}.")
