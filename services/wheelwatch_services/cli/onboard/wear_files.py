"""The work behind `wheelwatch onboard wear` and `train-wear`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wheelwatch.files.labels import quote
from wheelwatch.files.model_file import read_model, write_model
from wheelwatch.files.pictures import read_picture
from wheelwatch.files.signals import Quantity, read_signals
from wheelwatch.files.wear_table import read_wear_table
from wheelwatch.onboard.wear import SHIPPED_MODEL
from wheelwatch.onboard.wear.features import FEWEST_WINDOW_SAMPLES, STATE_NAMES, named
from wheelwatch.onboard.wear.verdict import judge_wear
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_CHANNELS
from wheelwatch.records.spelling import fold
from wheelwatch.records.wear import Sensor, WearModel, WearRecord, WearVerdict
from wheelwatch.training.onboard.wear_examples import wear_example
from wheelwatch_services.cli.onboard.verdicts import about, print_verdict
from wheelwatch_services.cli.terminal import output, plain, say, warn, with_progress
from wheelwatch_services.report.wording import counted

SIMULATED_ONLY = (
    "The shipped model knows only a simulated 1:20 rig. "
    "For a real vehicle, use `wheelwatch onboard train-wear`."
)
SHOWN_COMPONENTS = 3
SHOWN_LOADINGS = 6


def judge_file(
    file: Path,
    picture: Path | None,
    speed_kmh: float | None,
    channels: str | None,
    model: Path | None,
    sample_rate_hz: float | None,
    unit: str | None,
    as_json: bool,
) -> None:
    trained = read_model(WearModel, model or SHIPPED_MODEL)
    sensor = trained.sensor
    names = _names(channels) if channels else sensor.channels
    if len(names) != len(sensor.channels):
        raise InputError(f"--channels needs one name each for {', '.join(sensor.channels)}")
    record = _read_record(file, picture, sensor, names, sample_rate_hz, unit)
    verdict = judge_wear(replace(record, speed_m_s=speed_kmh and speed_kmh / 3.6), trained)
    left = verdict.life_left
    figures = {
        "state": verdict.state,
        "life_left": left,
        "interval": verdict.interval,
        "remaining": None if left is None else float(f"{left * trained.typical_life:.3g}"),
        "remaining_unit": trained.life_unit,
        "damage_ratio": verdict.damage_ratio and round(verdict.damage_ratio, 3),
    }
    warn(None if model else SIMULATED_ONLY)
    print_verdict(verdict, model, figures, _lines(verdict, trained), as_json)


def train_on_table(
    table: Path,
    out: Path,
    accelerometers: str,
    gyroscopes: str,
    window_s: float,
    sample_rate_hz: float | None,
    unit: str | None,
    steps: int | None,
) -> None:
    from wheelwatch.training.onboard.wear import STEPS, train_wear_model

    names = _names(f"{accelerometers},{gyroscopes}")
    if not _names(accelerometers):
        raise InputError("--accelerometers is empty; name at least one channel")
    rows, life_unit = read_wear_table(table)
    # The first recording sets the rate.
    sensor = Sensor(0.0, 0, _names(accelerometers), _names(gyroscopes))
    rate_hz = _read_record(
        rows[0].recording, None, sensor, names, sample_rate_hz, unit
    ).sample_rate_hz
    if not window_s * rate_hz >= FEWEST_WINDOW_SAMPLES:
        raise InputError(f"--window-s needs to be {FEWEST_WINDOW_SAMPLES / rate_hz:g} or more")
    sensor = replace(sensor, sample_rate_hz=rate_hz, window_samples=round(window_s * rate_hz))

    rng, examples = np.random.default_rng(0), []
    for row in with_progress(rows, len(rows), "Reading"):
        record = _read_record(row.recording, row.picture, sensor, names, sample_rate_hz, unit)
        record = replace(record, speed_m_s=row.speed_m_s)
        with about(row.recording):
            examples.append(wear_example(record, sensor, row.wheel, 1 - row.age / row.life, rng))
    typical_life = float(np.median(list({row.wheel: row.life for row in rows}.values())))
    with about(table):
        trained = train_wear_model(examples, sensor, typical_life, life_unit, steps or STEPS)
    write_model(trained, out)
    _print_loadings(trained)
    say(f"Wrote {out}, trained on {counted(len(rows), 'recording')}.")


def _names(listed: str) -> tuple[str, ...]:
    names = tuple(filter(None, map(str.strip, listed.split(","))))
    if len(set(map(fold, names))) < len(names) or len(names) > MAX_CHANNELS:
        raise InputError(f"the channels are {quote(listed)}; name up to {MAX_CHANNELS}, each once")
    return names


def _read_record(
    file: Path,
    picture: Path | None,
    sensor: Sensor,
    names: tuple[str, ...],
    sample_rate_hz: float | None,
    unit: str | None,
) -> WearRecord:
    """`names` are the file's, for the sensor's channels."""
    own = dict(zip(names, sensor.channels, strict=True))
    wanted: dict[str, Quantity] = {
        name: "angular_rate" if own[name] in sensor.gyroscopes else "acceleration" for name in names
    }
    signals = read_signals(file, wanted, sample_rate_hz, unit)
    channels = {own[name]: values for name, values in signals.channels.items()}
    return WearRecord(signals.sample_rate_hz, channels, read_picture(picture) if picture else None)


def _lines(verdict: WearVerdict, model: WearModel) -> list[str]:
    if verdict.life_left is None or verdict.interval is None:
        return []
    (low, high), remaining = verdict.interval, verdict.life_left * model.typical_life
    return [
        f"Wear state: {verdict.state}",
        f"Life left: {verdict.life_left:.1%} ({low:.1%} to {high:.1%}), or about "
        f"{float(f'{remaining:.3g}'):g} of a typical {model.typical_life:g} {model.life_unit}",
        "" if verdict.damage_ratio is None else f"Damaged tread: {verdict.damage_ratio:.1%}",
    ]


def _print_loadings(model: WearModel) -> None:
    names = named(STATE_NAMES, model.sensor.channels)
    for number, loadings in enumerate(model.states.loadings[:SHOWN_COMPONENTS]):
        output.print(
            f"Component {number + 1}, {model.states.explained[number]:.0%} of the variance"
        )
        for place in np.argsort(-np.abs(loadings))[:SHOWN_LOADINGS]:
            output.print(plain(f"  {loadings[place]:+.2f} {names[place]}"))
