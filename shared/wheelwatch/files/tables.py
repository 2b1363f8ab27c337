"""The values in the cells of a table that people fill in."""

import re
from typing import TypeVar

from stdnum import luhn

from wheelwatch.files.cells import parse_number
from wheelwatch.files.labels import LENGTH_M, known_unit, quote
from wheelwatch.files.workbooks import StoredNumber
from wheelwatch.records.errors import InputError
from wheelwatch.records.site import Side
from wheelwatch.records.spelling import fold

_Choice = TypeVar("_Choice")

SIDE_WORDS: dict[str, Side] = {"left": "left", "right": "right", "l": "left", "r": "right"}
_QUANTITY = re.compile(r"([-+\d\s.,']*\d)\s*([A-Za-z/]+)")
_GROUPED_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}\s*[A-Za-z/]*")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|mean:?|average:?")


def is_total(cell: str) -> bool:
    return _TOTAL.fullmatch(fold(cell)) is not None


def require(row: dict[str, str], key: str) -> str:
    if key not in row:
        raise InputError(f"{key} is empty; fill it in, or remove the row")
    return row[key]


def whole_number(row: dict[str, str], key: str, highest: int) -> int:
    number = parse_number(require(row, key))
    if number is None or not number.is_integer() or not 1 <= number <= highest:
        raise InputError(f"{key} is {quote(row[key])}; give a whole number from 1 to {highest}")
    return int(number)


def choice(row: dict[str, str], key: str, choices: dict[str, _Choice]) -> _Choice:
    if fold(require(row, key)) not in choices:
        raise InputError(f"{key} is {quote(row[key])}; use one of {', '.join(choices)}")
    return choices[fold(row[key])]


def split_quantity(cell: str) -> tuple[float | None, str]:
    """Return the number in a cell, and the unit that is typed beside it, if any."""
    match = _QUANTITY.fullmatch(cell) if len(cell) < 100 else None
    return (parse_number(match[1].strip()), match[2]) if match else (parse_number(cell), "")


def may_be_thousands(cell: str) -> bool:
    """Return whether a cell such as `1,250` or `1.250 km` could be read in two ways."""
    return not isinstance(cell, StoredNumber) and _GROUPED_OR_DECIMAL.fullmatch(cell) is not None


def length_m(
    cell: str,
    column_unit: str | None,
    key: str = "length",
    limits_m: tuple[float, float] = (0.0, 0.5),
) -> float:
    number, unit = split_quantity(cell)
    unit_m = LENGTH_M.get(known_unit(unit or column_unit or "") or "")
    if number is not None and unit_m is None:
        raise InputError(f"{key} {quote(cell)} has no known unit; name the column {key}_mm")
    shortest_m, longest_m = limits_m
    if number is not None and unit_m is not None:
        # The limits leave at most one of the two readings.
        for reading in (number, 1000 * number) if may_be_thousands(cell) else (number,):
            if shortest_m <= reading * unit_m <= longest_m:
                return round(reading * unit_m, 9)
    raise InputError(f"{key} is {quote(cell)}; give {shortest_m * 1e3:g} to {longest_m * 1e3:g} mm")


def vehicle_cell(cell: str) -> str:
    """A European number may start with 0, and would be another vehicle's without it."""
    if isinstance(cell, StoredNumber) and len(cell) == 11 and luhn.is_valid(cell):
        raise InputError(f"vehicle {cell} may have lost a leading 0; format its column as text")
    return cell
