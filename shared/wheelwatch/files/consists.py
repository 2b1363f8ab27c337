"""Reads and writes a train's consist: one row a vehicle, from the front."""

import csv
import os
import unicodedata
from pathlib import Path
from typing import get_args

from wheelwatch.files.access import document_bytes, reading, writing
from wheelwatch.files.cells import parse_number
from wheelwatch.files.labels import known_unit, quote
from wheelwatch.files.table_files import find_table
from wheelwatch.files.tables import choice, is_total, length_m, vehicle_cell, whole_number
from wheelwatch.files.workbooks import WORKBOOK_ENDINGS
from wheelwatch.records.consist import Consist, ConsistVehicle, Orientation, VehicleClass
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_AXLES
from wheelwatch.records.spelling import fold
from wheelwatch.records.vehicle_numbers import tag_number

_COLUMNS = ("vehicle", "axles", "orientation", "wheel_diameter_mm", "class", "keeper")
_OTHER_NAMES = {
    "diameter": "wheel_diameter",
    "vehicle_class": "class",
    "temperature_c": "temperature",
}
_OPTIONAL = ("position", "orientation", "keeper", *_OTHER_NAMES, *_OTHER_NAMES.values())
_ORIENTATIONS: dict[str, Orientation] = {
    **dict.fromkeys(("forward", "a"), "forward"),
    **dict.fromkeys(("reversed", "reverse", "b"), "reversed"),
}
_CLASSES: dict[str, VehicleClass] = {
    **{each: each for each in get_args(VehicleClass)},
    "multiple unit": "multiple_unit",
}
_UNKNOWN = {"unknown", "none", "null", "nan", "na", "n/a", "?"}


def consist_path(recording: Path) -> Path:
    """Return where a recording's consist lies: `p0070.consist.csv` for `p0070.npz`.

    Without such a file, a workbook of that name is the consist.
    """
    stem = Path(recording.name.removesuffix(".gz")).stem
    paths = [recording.parent / f"{stem}.consist{end}" for end in (".csv", *WORKBOOK_ENDINGS)]
    return next(filter(os.path.exists, paths), paths[0])


def consist_beside(recording: Path) -> Consist | InputError | None:
    """Return the recording's consist, if it has one, or why that cannot be read."""
    path = consist_path(recording)
    try:
        return read_consist(path) if path.exists() else None
    except (InputError, OSError) as error:
        return InputError(str(error).replace(str(path), path.name))


def read_consist(path: Path | str) -> Consist:
    with reading(Path(path)):
        return parse_consist(document_bytes(Path(path)))


def parse_consist(document: bytes | str) -> Consist:
    """Take a text table or a workbook. Raises InputError, which names the line."""
    table = find_table(document, _COLUMNS[:2], _OPTIONAL, ",".join(_COLUMNS))
    units = {_OTHER_NAMES.get(key, key): unit for key, unit in table.units.items()}
    vehicles: dict[int, ConsistVehicle] = {}
    temperatures_c = set()
    for number, cells in table.rows:
        row = {_OTHER_NAMES.get(key, key): c for key, c in cells.items() if fold(c) not in _UNKNOWN}
        if any(is_total(row.get(key, "")) for key in ("position", "vehicle")):
            continue
        with table.at(number):
            if "temperature" in row:
                temperatures_c.add(_temperature_c(row["temperature"], units["temperature"]))
            if _is_vehicle(row):
                vehicles[_position(row, "position" in units, vehicles)] = _vehicle(row, units)
    if len(temperatures_c) > 1:
        raise InputError("states more than one temperature; give the train's, once")
    if not vehicles and not temperatures_c:
        raise InputError("has no vehicles; list them from the front of the train")
    in_order = tuple(vehicles[each] for each in sorted(vehicles))
    return Consist(in_order, next(iter(temperatures_c), None))


def write_consist(consist: Consist, path: Path | str) -> None:
    with writing(Path(path)), Path(path).open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*_COLUMNS, "temperature_c"])
        for each in consist.vehicles:
            diameter_mm = each.wheel_diameter_m and f"{each.wheel_diameter_m * 1000:.6g}"
            cells = (each.number, each.axles, each.orientation, diameter_mm, each.vehicle_class)
            table.writerow([*cells, each.keeper, consist.temperature_c])
        if not consist.vehicles:
            table.writerow([*[None] * len(_COLUMNS), consist.temperature_c])


def _is_vehicle(row: dict[str, str]) -> bool:
    """A footer is one cell of prose. A vehicle left out by mistake shows in the axle count."""
    return bool(row.keys() & {"axles", "orientation", "wheel_diameter", "class"})


def _position(row: dict[str, str], is_numbered: bool, vehicles: dict[int, ConsistVehicle]) -> int:
    if len(vehicles) >= MAX_AXLES:
        raise InputError(f"a train has at most {MAX_AXLES:,} axles; list one train")
    if not is_numbered:
        return len(vehicles) + 1
    if (position := whole_number(row, "position", MAX_AXLES)) in vehicles:
        raise InputError(f"position {position} is taken; number the vehicles from the front")
    return position


def _vehicle(row: dict[str, str], units: dict[str, str | None]) -> ConsistVehicle:
    key, keeper = "wheel_diameter", row.get("keeper")
    return ConsistVehicle(
        tag_number(vehicle_cell(row.get("vehicle", ""))),
        whole_number(row, "axles", MAX_AXLES),
        choice(row, "orientation", _ORIENTATIONS) if "orientation" in row else None,
        length_m(row[key], units[key], key, (0.2, 2.5)) if key in row else None,
        choice(row, "class", _CLASSES) if "class" in row else None,
        keeper and unicodedata.normalize("NFC", str(keeper)),
    )


def _temperature_c(cell: str, unit: str | None) -> float:
    celsius = unit is None or fold(unit) == "c" or known_unit(unit) in ("°c", "degc")
    if (number := parse_number(cell.rstrip("°Cc "))) is None or not celsius:
        raise InputError(f"temperature is {quote(cell)}; give a number under temperature_c")
    return number
