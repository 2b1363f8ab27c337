"""The values in the cells of a table that people fill in."""

import re
from string import ascii_letters
from typing import TypeVar

from stdnum import luhn

from wheelwatch.files.cells import parse_number
from wheelwatch.files.labels import LENGTH_M, fold, known_unit, quote
from wheelwatch.files.workbooks import StoredNumber
from wheelwatch.records.errors import InputError
from wheelwatch.records.site import Side

_Choice = TypeVar("_Choice")

SIDE_WORDS: dict[str, Side] = {"left": "left", "right": "right", "l": "left", "r": "right"}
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


def length_m(
    cell: str, column_unit: str | None, key: str = "length", longest_m: float = 0.5
) -> float:
    digits = cell.rstrip(ascii_letters)
    number = parse_number(digits.strip())
    unit_m = LENGTH_M.get(known_unit(cell[len(digits) :] or column_unit or "") or "")
    if number is not None and unit_m is None:
        raise InputError(f"{key} {quote(cell)} has no known unit; name the column {key}_mm")
    if number is None or unit_m is None or not 0 <= number * unit_m <= longest_m:
        raise InputError(f"{key} is {quote(cell)}; give 0 to {longest_m * 1000:g} mm")
    return round(number * unit_m, 9)


def vehicle_cell(cell: str) -> str:
    """A European number may start with 0, and would be another vehicle's without it."""
    if isinstance(cell, StoredNumber) and len(cell) == 11 and luhn.is_valid(cell):
        raise InputError(f"vehicle {cell} may have lost a leading 0; format its column as text")
    return cell
