"""Reads and writes tables of known defects: workshop measurements and the simulator's truth."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_args

from wheelwatch.files.access import document_bytes, reading, writing
from wheelwatch.files.table_files import find_table
from wheelwatch.files.tables import SIDE_WORDS, choice, is_total, length_m, require, whole_number
from wheelwatch.records.findings import Defect, KnownDefect
from wheelwatch.records.limits import MAX_AXLES

_REQUIRED = ("recording", "axle", "side", "length")
_OPTIONAL = ("defect", "polygon_order")
_DEFECTS: dict[str, Defect] = {defect: defect for defect in get_args(Defect)}
_HIGHEST_POLYGON_ORDER = 200
# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@#%\t\r]")


def read_known_defects(path: Path | str) -> dict[str, tuple[KnownDefect, ...]]:
    """Return each recording's defects, keyed by its name as the table writes it.

    A length of 0 is a wheel that was measured and found sound. Raises `InputError`.
    """
    path = Path(path)
    defects: dict[str, list[KnownDefect]] = {}
    with reading(path):
        example = "recording,axle,side,length_mm"
        table = find_table(document_bytes(path), _REQUIRED, _OPTIONAL, example)
        for number, row in table.rows:
            if not _is_remark(row):
                with table.at(number):
                    name = _unescape(require(row, "recording"))
                    defects.setdefault(name, []).extend(_parse_defect(row, table.units["length"]))
    return {name: tuple(found) for name, found in defects.items()}


def write_known_defects(defects: Mapping[str, Iterable[KnownDefect]], path: Path | str) -> None:
    """Write one row a defect, so none for a recording without one."""
    path = Path(path)
    with writing(path), path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["recording", "axle", "side", "defect", "length_mm", "polygon_order"])
        for name, found in defects.items():
            text = as_text_cell(name)
            for each in found:
                length_mm = None if each.length_m is None else f"{each.length_m * 1000:.6g}"
                table.writerow(
                    [text, each.axle, each.side, each.defect, length_mm, each.polygon_order]
                )


def as_text_cell(text: str) -> str:
    """Return `text` so that a spreadsheet shows it, and does not run it."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unescape(name: str) -> str:
    return name.removeprefix("'") if _FORMULA.match(name) else name


def _is_remark(row: dict[str, str]) -> bool:
    """Return whether a row is about no wheel: empty, a footer or a total."""
    is_sum = "side" not in row and any(map(is_total, row.values()))
    return is_sum or not row.keys() & {"axle", "side", "length", "defect"}


def _parse_defect(row: dict[str, str], length_unit: str | None) -> list[KnownDefect]:
    """Return the row's defect, or nothing for a flat of no length."""
    axle = whole_number(row, "axle", MAX_AXLES)
    side = choice(row, "side", SIDE_WORDS)
    defect = choice(row, "defect", _DEFECTS) if "defect" in row else "flat"
    has_length = "length" in row or "defect" not in row
    flat_m = length_m(require(row, "length"), length_unit) if has_length else None
    if defect == "flat" and flat_m == 0:
        return []
    order = (
        whole_number(row, "polygon_order", _HIGHEST_POLYGON_ORDER)
        if "polygon_order" in row
        else None
    )
    return [KnownDefect(axle, side, defect, flat_m or None, order)]
