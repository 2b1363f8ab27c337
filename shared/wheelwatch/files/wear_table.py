"""The table of recordings, with each wheel's age and final life, that a model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelwatch.files.labelled import Labelled, read_labelled, write_labelled
from wheelwatch.files.labels import SPEED_M_S, quote
from wheelwatch.files.tables import may_be_thousands
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import fold


@dataclass(frozen=True)
class WearRow:
    recording: Path
    wheel: str
    age: float
    life: float
    """The age at which the wheel reached its limit."""
    picture: Path | None
    speed_m_s: float | None


def read_wear_table(path: Path) -> tuple[list[WearRow], str]:
    """Return the rows, and the unit of age and life. Raises `InputError`."""
    found = read_labelled(path, ("wheel", "age", "life"), ("picture", "speed"))
    unit, *others = sorted({found[0].units[key] or "" for key in ("age", "life")} - {""}) or [""]
    if others and fold(others[0]) != fold(unit):
        raise InputError(f"{path}: has both {quote(unit)} and {quote(others[0])}; use one unit")
    rows = []
    for row in found:
        life = _count(row, "life")
        if (age := _count(row, "age")) > life or life == 0:
            raise row.error(f"age is {age:g} and life {life:g}; life is the age at the limit")
        picture = row.path("picture") if "picture" in row.cells else None
        speed_m_s = row.in_si("speed", SPEED_M_S, 0, 400 / 3.6) if "speed" in row.cells else None
        rows.append(WearRow(row.recording, fold(row.text("wheel")), age, life, picture, speed_m_s))
    return rows, unit or "units"


def _count(row: Labelled, key: str) -> float:
    cell = row.text(key)
    if may_be_thousands(cell):
        raise row.error(
            f"{key} is {quote(cell)}, which may be thousands or a decimal; "
            "write it without a thousands mark, or with another number of decimals"
        )
    return row.number(key)


def write_wear_table(rows: Sequence[WearRow], unit: str, path: Path) -> None:
    """The recordings and pictures lie beside the table."""
    cells = (
        (
            row.recording.name,
            row.wheel,
            f"{row.age:g}",
            f"{row.life:g}",
            row.picture and row.picture.name,
            row.speed_m_s and round(row.speed_m_s * 3.6, 2),
        )
        for row in rows
    )
    write_labelled(
        ("recording", "wheel", f"age [{unit}]", f"life [{unit}]", "picture", "speed_kmh"),
        cells,
        path,
    )
