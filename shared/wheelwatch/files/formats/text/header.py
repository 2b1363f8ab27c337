"""Finds the columns' names and units among the lines above a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from wheelwatch.files.cells import DELIMITERS, is_comment, split_cells, uncomment
from wheelwatch.files.columns import is_time
from wheelwatch.files.formats.text.kinds import Kind, kind_of
from wheelwatch.files.labels import ACCELERATION_M_S2, known_unit, quote, split_brackets
from wheelwatch.files.properties import Property, find_properties
from wheelwatch.records.errors import InputError

# Some loggers give each fact about the channels a row, with its label in the first column.
_NAMES_LABEL = re.compile(r"(?:(?:channel|trace|signal) ?)?names?:?", re.IGNORECASE)
_UNITS_LABEL = re.compile(r"(?:v|y[ _]?|vertical |channel )?units?:?|einheit:?", re.IGNORECASE)
_BRACKETED = re.compile(r"[\[(](?![\d.,]+\))")
_LEAD = re.compile(
    r"\s*(?:columns|channels|fields|names) *[:=] *(?=[^\W\d])(?!.*[:=])", re.IGNORECASE
)
_CATMAN_NUMBER = re.compile(r"\s+CH=\d+$")


@dataclass(frozen=True)
class Header:
    """Each list may be empty."""

    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """Those that gave the names and the units."""


def find_header(lines: Sequence[str], delimiter: str, kinds: Sequence[Kind]) -> Header:
    rows = {
        number: cells
        for number, line in enumerate(lines, 1)
        if not find_properties(line)
        and (cells := _split_labels(line, delimiter, kinds))
        and not _is_setting(cells)
    }
    # Rows may omit empty cells at their end, but with spaces a longer line is just a sentence.
    fitting = [
        number
        for number, cells in rows.items()
        if len(cells) == len(kinds) or (len(cells) > len(kinds) and delimiter != " ")
    ]
    if not fitting:
        for number in reversed(rows):
            if not is_comment(lines[number - 1]):
                raise InputError(
                    f"line {number}, {quote(lines[number - 1])}, has {len(rows[number])} names for "
                    f"{len(kinds)} columns; give each column one name, and separate the columns "
                    "with a mark that no name or number contains"
                )
        return Header()

    def likeness(number: int) -> tuple[bool | int, ...]:
        cells = rows[number]
        words = {cell for cell in cells if cell and kind_of(cell) == "text"}
        is_whole = len(cells) == len(kinds)
        return (
            not _are_units(cells),
            not is_comment(lines[number - 1]),
            is_whole and len(kinds) > 1 and _NAMES_LABEL.fullmatch(cells[0]) is not None,
            is_whole and len(words) == len(cells) and is_time(*split_brackets(cells[0])),
            2 * len(words) > len(kinds),
            number + 1 in fitting and _are_units(rows[number + 1]),
            number,
        )

    chosen = max(fitting, key=likeness)
    if len(kinds) > 1 and all(re.fullmatch(r"\[.*\]", cell) for cell in rows[chosen]):
        return Header(units=rows[chosen][: len(kinds)])
    names = [_CATMAN_NUMBER.sub("", name) for name in rows[chosen]]
    units = _find_units(rows, chosen, len(kinds))
    if delimiter == " " and units and len(units) != len(names):
        raise InputError(
            f"has {len(units)} units for {len(names)} columns; write - for a column without one"
        )
    if len(names) > 1 and _NAMES_LABEL.fullmatch(names[0]) and kinds[0] != "text":
        names[0] = ""
    properties = []
    # A Rigol oscilloscope counts the samples, and gives their interval past the last column.
    if names[-2:] == ["Start", "Increment"] and len(units) == len(names) > len(kinds):
        properties = [("dt", units[-1])]
        names, units = ["sample", *names[1 : len(kinds)]], ["", *units[1:]]
    used = [
        lines[n - 1] for n, cells in rows.items() if n == chosen or cells[1:] == units[1:] != []
    ]
    return Header(names, units[: len(names)], properties, used)


def is_row_of_names(line: str, delimiter: str, kinds: Sequence[Kind]) -> bool:
    """Return whether a line gives every column a word of its own, as no spoiled row does."""
    cells = [] if is_comment(line) else _split_labels(line, delimiter, kinds)
    words = {cell for cell in cells if kind_of(cell) == "text" and re.search(r"[^\W\d]", cell)}
    return 1 < len(kinds) == len(cells) == len(words)


def _is_setting(cells: Sequence[str]) -> bool:
    """Return whether a row is like `Operator:,Kim`, which two columns could take for names."""
    is_label = _NAMES_LABEL.fullmatch(cells[0]) or _UNITS_LABEL.fullmatch(cells[0])
    return cells[0].endswith(":") and len(cells) <= 2 and not is_label


def _find_units(rows: dict[int, list[str]], names_number: int, columns: int) -> list[str]:
    for number, cells in rows.items():
        if number > names_number and _are_units(cells):
            return ["", *cells[1:]] if _UNITS_LABEL.fullmatch(cells[0]) else cells
    above = rows.get(names_number - 1, [])
    if len(above) == columns > 1 and all(map(known_unit, filter(None, above))):
        return above
    labelled = (c for c in rows.values() if len(c) == columns > 1 and _UNITS_LABEL.fullmatch(c[0]))
    return next((["", *cells[1:]] for cells in labelled), [])


def _split_labels(line: str, delimiter: str, kinds: Sequence[Kind]) -> list[str]:
    line = uncomment(line)
    if lead := _LEAD.match(line):
        cells = _split_labels(line[lead.end() :], delimiter, kinds)
        if len(cells) == len(kinds) > 1:
            return cells
    if delimiter == "\t" and re.fullmatch(r"\[\S*\](?: +\[\S*\])+\s*", line):
        return line.split()
    if delimiter != " ":
        return split_cells(line, delimiter)
    for other in DELIMITERS[1:-1]:
        if f"{other} " in line or 1 < len(kinds) == line.count(other) + 1:
            return split_cells(line, other)
    cells = split_cells(line, " ")
    if len(cells) > len(kinds):
        cells = split_cells(re.sub(r"(?<=\S)\s+(?=[\[(])", "", line), " ")
    if len(cells) > len(kinds):
        # Names with spaces in them are set off by wider ones.
        cells = re.split(r"\s{2,}|\t", line.strip())
    if len(cells) == len(kinds) - 1 and list(kinds[:2]) == ["text", "stamp"]:
        cells.insert(0, "")  # One name over a date and a time.
    return cells


def _are_units(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell and kind_of(cell) == "text"]
    units = [known_unit(cell) or bool(_BRACKETED.match(cell)) for cell in given]
    # Missing a `g` would scale every value wrongly, so one among unknown units is enough.
    return 2 * sum(map(bool, units)) >= len(given) > 0 or (
        any(unit in ACCELERATION_M_S2 for unit in units) and not is_time(*split_brackets(cells[0]))
    )
