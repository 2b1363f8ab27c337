"""Reads the table of axle-box recordings and their wheels' flats, to train on."""

import re
from dataclasses import dataclass
from pathlib import Path

from wheelwatch.files.axle_box import AxleBoxChannel
from wheelwatch.files.cells import parse_number
from wheelwatch.files.labelled import Labelled, read_labelled
from wheelwatch.files.labels import LENGTH_M, SPEED_M_S, known_unit, quote
from wheelwatch.records.spelling import fold

HEADINGS = ("recording", "channel", "wheel_diameter_m", "speed_kmh", "flats_mm")
_LONGEST_FLAT_M = 0.5


@dataclass(frozen=True)
class KnownWheel:
    row: Labelled
    name: str
    """Recordings of one wheel stay on one side of every split."""
    channel: AxleBoxChannel
    lengths_m: tuple[float, ...]


def read_known_wheels(path: Path) -> list[KnownWheel]:
    """Raises `InputError`."""
    optional = ("speed", "wheel", "sample_rate", "unit")
    rows = read_labelled(path, ("channel", "wheel_diameter", "flats"), optional)
    return [_known_wheel(row) for row in rows]


def _known_wheel(row: Labelled) -> KnownWheel:
    channel = AxleBoxChannel(
        row.text("channel"),
        row.in_si("wheel_diameter", LENGTH_M, 0.1, 3),
        row.in_si("speed", SPEED_M_S, 0, 200) if "speed" in row.cells else None,
        sample_rate_hz=row.number("sample_rate", 1) if "sample_rate" in row.cells else None,
        unit=row.cells.get("unit"),
    )
    name = fold(row.cells.get("wheel", f"{row.recording} {channel.name}"))
    return KnownWheel(row, name, channel, _lengths_m(row))


def _lengths_m(row: Labelled) -> tuple[float, ...]:
    """An empty cell is refused, because a wheel that nobody looked at is not a sound one."""
    unit_m = LENGTH_M.get(known_unit(row.units.get("flats") or "") or "")
    if unit_m is None:
        raise row.error("the heading of flats has no known unit; name the column flats_mm")
    text, lengths_m = row.text("flats"), []
    bare = re.sub(rf"\s?{re.escape(row.units['flats'] or '')}", "", text, flags=re.IGNORECASE)
    for part in re.split(r",\s+|[\s+;/]+", bare):
        number = parse_number(part)
        # 50,55 may be two flats or one.
        if (
            number is None
            or not 0 <= number * unit_m <= _LONGEST_FLAT_M
            or re.search(r",\d\d", part)
        ):
            raise row.error(f"flats is {quote(text)}; give 0, or each length, as 52.5 + 30")
        lengths_m.append(number * unit_m)
    return tuple(each for each in lengths_m if each)
