"""Reads a workshop's table of what it found and did."""

import re
from datetime import datetime
from pathlib import Path

from wheelwatch.files.access import document_bytes, reading
from wheelwatch.files.labels import quote
from wheelwatch.files.properties import parse_instant
from wheelwatch.files.table_files import find_table
from wheelwatch.files.tables import (
    SIDE_WORDS,
    choice,
    is_total,
    length_m,
    require,
    vehicle_cell,
    whole_number,
)
from wheelwatch.records.cases import Outcome, WorkshopReport
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_AXLES
from wheelwatch.records.spelling import as_key, fold
from wheelwatch.records.vehicle_numbers import vehicle_number

# Even axle and side, because a column under another name would close the cases of every wheel.
_REQUIRED = ("vehicle", "axle", "side", "date", "outcome")
_OPTIONAL = ("time", "length", "by", "note")
_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(("repaired", "reprofiled", "replaced"), "repaired"),
    "no_fault_found": "no_fault_found",
    "measured": "measured",
}
_ALL = ("all", "both")
# How a spreadsheet writes a date that has no time.
_MIDNIGHT = re.compile(r"[T ]+(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)$", re.IGNORECASE)


def read_reports(path: Path | str) -> list[WorkshopReport]:
    with reading(Path(path)):
        return parse_reports(document_bytes(Path(path)))


def parse_reports(document: bytes | str) -> list[WorkshopReport]:
    """Take a text table or a workbook. Raises InputError, which names the line."""
    table = find_table(document, _REQUIRED, _OPTIONAL, ",".join((*_REQUIRED, "length_mm")))
    reports = []
    for number, row in table.rows:
        is_footer = not row.keys() & {"axle", "side", "date", "outcome", "length"}
        if is_footer or ("outcome" not in row and any(map(is_total, row.values()))):
            continue
        with table.at(number):
            reports.append(_report(row, table.units.get("length")))
    return reports


def _report(row: dict[str, str], length_unit: str | None) -> WorkshopReport:
    every_axle = fold(require(row, "axle")) in _ALL
    both_sides = fold(row.get("side", "both") if every_axle else require(row, "side")) in _ALL
    return WorkshopReport(
        vehicle_number(vehicle_cell(require(row, "vehicle"))),
        _time(f"{require(row, 'date')} {row.get('time', '')}".strip()),
        choice({"outcome": as_key(require(row, "outcome"))}, "outcome", _OUTCOMES),
        None if every_axle else whole_number(row, "axle", MAX_AXLES),
        None if both_sides else choice(row, "side", SIDE_WORDS),
        length_m(row["length"], length_unit) if "length" in row else None,
        str(row.get("by", "")),
        str(row.get("note", "")),
    )


def _time(text: str) -> datetime:
    """A date alone is the end of that day, so that the run to the workshop comes before it."""
    time = parse_instant(f"{_MIDNIGHT.sub('', text[:60])} 23:59:59") or parse_instant(text)
    if time is None:
        raise InputError(
            f"date is {quote(text)}, which is no date or either of two; "
            "write it as 2025-03-01 or 2025-03-01T12:00:00+01:00"
        )
    return time
