"""`wheelwatch onboard simulate-flats`: axle-box recordings, with a table of their flats."""

from pathlib import Path
from typing import Annotated

import typer

from wheelwatch_services.cli.simulate import refuse_to_overwrite
from wheelwatch_services.cli.terminal import say, with_progress
from wheelwatch_services.report.wording import counted

CHANNEL = "axle_box_m_s2"


def simulate_flats(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    wheels: Annotated[int, typer.Option(min=1, max=20_000)] = 40,
    speed_kmh: Annotated[float, typer.Option(min=7, max=350, help="Each is within 25 %.")] = 20,
    turns: Annotated[int, typer.Option(min=1, max=500, help="Of each recording.")] = 10,
    noise: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Recorded running noise to add.")
    ] = None,
    noise_channel: Annotated[str, typer.Option(metavar="NAME")] = "z",
    noise_rate_hz: Annotated[
        float | None, typer.Option(metavar="HZ", help="If its file does not state it.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Simulate wheels of 800-860 mm with 0, 1, 2 or 4 flats, and write DIR/wheels.csv."""
    refuse_to_overwrite(folder)
    import numpy as np

    from wheelwatch.files.axle_box_table import HEADINGS
    from wheelwatch.files.labelled import write_labelled
    from wheelwatch.files.recordings import write_recording
    from wheelwatch.files.signals import read_signals
    from wheelwatch.records.recording import Recording
    from wheelwatch.sim.axle_box import simulate_axle_box, with_running_noise
    from wheelwatch.sim.rides import random_metro_ride, random_metro_sensor

    running = noise and read_signals(noise, {noise_channel: "acceleration"}, noise_rate_hz)
    rows = []
    for number in with_progress(range(wheels), wheels, "Simulating"):
        rng = np.random.default_rng((seed, number))
        ride = random_metro_ride(rng, speed_kmh / 3.6, turns)
        record = simulate_axle_box(ride, random_metro_sensor(rng), rng)
        if running:
            noise_m_s2 = running.channels[noise_channel]
            record = with_running_noise(record, noise_m_s2, running.sample_rate_hz, rng)
        name, channels = f"wheel-{number:04d}.npz", {CHANNEL: record.acceleration_m_s2}
        write_recording(Recording(record.sample_rate_hz, channels), folder / name)
        lengths = " + ".join(f"{1000 * each:.1f}" for each in ride.flat_lengths_m) or "0"
        diameter, speed = f"{record.wheel_diameter_m:.3f}", f"{3.6 * ride.mean_speed_m_s:.1f}"
        rows.append((name, CHANNEL, diameter, speed, lengths))
    write_labelled(HEADINGS, rows, folder / "wheels.csv")
    say(f"Wrote {counted(wheels, 'recording')} and wheels.csv to {folder}.")
