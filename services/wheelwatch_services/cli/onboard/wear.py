"""`wheelwatch onboard wear`, and the commands that train it and simulate its recordings."""

from pathlib import Path
from typing import Annotated

import typer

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
)
from wheelwatch_services.cli.options import Seed
from wheelwatch_services.cli.terminal import say, with_progress
from wheelwatch_services.report.wording import counted


def wear(
    file: File,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tread, taken as in training.")
    ] = None,
    speed_kmh: Annotated[
        float | None, typer.Option(help="Checked against the speeds in training.")
    ] = None,
    channels: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="The file's names for the model's channels, in order, with commas.",
        ),
    ] = None,
    model: Model = None,
    sample_rate_hz: SampleRate = None,
    unit: Unit = None,
    json: Json = False,
) -> None:
    """Give a wheel's wear state and remaining life, from an IMU and, if there is one, a picture."""
    from wheelwatch_services.cli.onboard.wear_files import judge_file

    judge_file(file, picture, speed_kmh, channels, model, sample_rate_hz, unit, json)


def train_wear(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE.csv", help="recording,wheel,age,life, and if known picture,speed_kmh"
        ),
    ],
    out: Out,
    accelerometers: Annotated[
        str, typer.Option(metavar="NAMES", help="Remaining life is read from the first.")
    ] = "ax,ay,az",
    gyroscopes: Annotated[str, typer.Option(metavar="NAMES", help='"" for none.')] = "gx,gy,gz",
    window_s: Annotated[float, typer.Option(min=0.001, max=60, help="Judged at a time.")] = 1.0,
    sample_rate_hz: SampleRate = None,
    unit: Unit = None,
    steps: Steps = None,
) -> None:
    """Train a wear model on recordings of wheels that reached their limit. Needs `train`."""
    require_training()
    from wheelwatch_services.cli.onboard.wear_files import train_on_table

    train_on_table(table, out, accelerometers, gyroscopes, window_s, sample_rate_hz, unit, steps)


def simulate_wear(
    folder: Folder,
    wheels: Annotated[int, typer.Option(min=1, max=200)] = 8,
    visits: Annotated[int, typer.Option(min=2, max=31, help="In a life, at 3 speeds each.")] = 13,
    seed: Seed = 1,
) -> None:
    """Write recordings and pictures of a 1:20 rig's wheels as they wear out, and labels.csv."""
    import numpy as np

    from wheelwatch.files.pictures import write_picture
    from wheelwatch.files.recordings import write_recording
    from wheelwatch.files.wear_table import WearRow, write_wear_table
    from wheelwatch.records.recording import Recording
    from wheelwatch.sim.wear_rig import LIFE_CYCLES, simulate_life

    rows = []
    for wheel in with_progress(range(wheels), wheels, "Simulating"):
        life = simulate_life(visits, np.random.default_rng((seed, wheel)))
        for number, (cycles, record) in enumerate(life):
            path, picture = (folder / f"w{wheel}-{number}.{end}" for end in ("npz", "png"))
            channels = {name: values.astype(np.float32) for name, values in record.channels.items()}
            write_recording(Recording(record.sample_rate_hz, channels), path)
            assert record.tread is not None
            write_picture(record.tread, picture)
            rows.append(WearRow(path, f"w{wheel}", cycles, LIFE_CYCLES, picture, record.speed_m_s))
    write_wear_table(rows, "cycles", folder / "labels.csv")
    say(f"Wrote {counted(len(rows), 'recording')} and labels.csv to {folder}.")
