"""The table of recordings and measured conicities that a model is trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from wheelwatch.files.labelled import read_labelled, write_labelled
from wheelwatch.files.labels import LENGTH_M, SPEED_M_S
from wheelwatch.records.spelling import fold


@dataclass(frozen=True)
class ConicityRow:
    recording: Path
    wheelset: str
    conicity: float
    speed_m_s: float
    wheel_diameter_m: float


def read_conicity_table(path: Path) -> list[ConicityRow]:
    """Raises `InputError`."""
    return [
        ConicityRow(
            row.recording,
            fold(row.text("wheelset")),
            row.number("conicity", 0.01, 1.5),
            row.in_si("speed", SPEED_M_S, 0, 400 / 3.6),
            row.in_si("wheel_diameter", LENGTH_M, 0.3, 1.5),
        )
        for row in read_labelled(path, ("wheelset", "conicity", "speed", "wheel_diameter"))
    ]


def write_conicity_table(rows: Iterable[ConicityRow], path: Path) -> None:
    """The recordings lie beside the table."""
    cells = (
        (
            row.recording.name,
            row.wheelset,
            row.conicity,
            round(row.speed_m_s * 3.6, 1),
            round(row.wheel_diameter_m, 3),
        )
        for row in rows
    )
    write_labelled(
        ("recording", "wheelset", "conicity", "speed_kmh", "wheel_diameter_m"), cells, path
    )
