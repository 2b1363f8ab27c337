"""Reads and writes a table of recordings and what is known of each, to train on."""

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelwatch.files.access import document_bytes, reading, writing
from wheelwatch.files.labels import known_unit, quote, same_unit
from wheelwatch.files.table_files import find_table
from wheelwatch.files.tables import is_total, require, split_quantity
from wheelwatch.records.errors import InputError

MAX_ROWS = 20_000


@dataclass(frozen=True)
class Labelled:
    """One row. Its methods raise `InputError` with the table's name and the line."""

    table: Path
    line: int
    place: str
    cells: dict[str, str]
    """The filled cells, by heading without its unit: `speed_kmh` is `speed`."""
    units: dict[str, str | None]

    @property
    def recording(self) -> Path:
        return self.path("recording")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.table}: {self.place}: {message}")

    def text(self, key: str) -> str:
        try:
            return require(self.cells, key)
        except InputError as error:
            raise self.error(str(error)) from error

    def path(self, key: str) -> Path:
        """A relative path starts from the table's folder."""
        return self.table.parent / self.text(key).replace("\\", "/")

    def number(self, key: str, lowest: float = 0.0, highest: float = math.inf) -> float:
        """A cell may repeat its heading's unit."""
        number, unit = split_quantity(self.text(key))
        is_plain = not unit or same_unit(unit, self.units.get(key) or "")
        if number is None or not (
            is_plain and math.isfinite(number) and lowest <= number <= highest
        ):
            most = f"to {highest:g}" if math.isfinite(highest) else "up"
            raise self.error(
                f"{key} is {quote(self.text(key))}; give a number from {lowest:g} {most}"
            )
        return number

    def in_si(self, key: str, factors: dict[str, float], lowest: float, highest: float) -> float:
        """Return a number whose heading states one of the units in `factors`. Limits are in SI."""
        factor = factors.get(known_unit(self.units.get(key) or "") or "")
        if factor is None:
            raise InputError(
                f"{self.table}: the heading of {key} has no known unit; "
                f"add one of {', '.join(factors)}, as in {key} [{next(iter(factors))}]"
            )
        return factor * self.number(key, lowest / factor, highest / factor)


def read_labelled(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Labelled]:
    """Return the rows of a table with a `recording` column and the `required` ones.

    Name the columns without their units. Raises `InputError`, also for a table without rows.
    """
    keys = ("recording", *required)
    with reading(path):
        table = find_table(document_bytes(path), keys, optional, ",".join(keys))
        rows = [
            Labelled(path, line, table.place(line), cells, table.units)
            for line, cells in table.rows
            if not _is_remark(cells, required)
        ]
        if not 1 <= len(rows) <= MAX_ROWS:
            raise InputError(f"has {len(rows):,} rows; give 1 to {MAX_ROWS:,} recordings")
    return rows


def _is_remark(cells: dict[str, str], required: Sequence[str]) -> bool:
    """Return whether a row is empty, a total, or a footer, which names no file."""
    name = cells.get("recording", "")
    is_footer = not cells.keys() & set(required) and not Path(name).suffix[1:].isalnum()
    return is_footer or is_total(name)


def write_labelled(headings: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    with writing(path), path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([headings, *rows])
