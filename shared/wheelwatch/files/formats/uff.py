"""Universal files: one dataset 58, in text or binary, for each channel.

pyuff parses the headers. Its own reading holds the whole file and a Python object for each
sample, several times the memory limit, so the samples are taken from here in blocks.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pyuff.datasets.dataset_58 import _extract58

from wheelwatch.files.access import encoding_of
from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.batch import BLOCK_VALUES, Batch, Column
from wheelwatch.files.formats.findings import (
    COMPLEX,
    EMPTY,
    SPECTRUM,
    Clock,
    Findings,
    check_entries,
    why_not_time,
)
from wheelwatch.files.labels import TIME_S, known_unit
from wheelwatch.records.errors import InputError

_DELIMITER = re.compile(rb"    -1 *(?:\r?\n|\Z)")
_BINARY_END = re.compile(rb"[\r\n\0]*" + _DELIMITER.pattern)
_LONGEST_LINE = 256
_HEADER_LINES = 11
_GENERAL, _TIME_RESPONSE = 0, 1
_SINGLE, _DOUBLE = 2, 4
_ACCELERATION, _TIME, _FREQUENCY = 12, 17, 18
_DIRECTIONS = dict(zip((1, 2, 3, -1, -2, -3), ("+X", "+Y", "+Z", "-X", "-Y", "-Z"), strict=True))
_LENGTH_UNITS = {1.0: "m", 100.0: "cm", 1000.0: "mm"}


@dataclass(frozen=True)
class _Function:
    header: dict[str, Any]
    start: int
    stop: int
    """Where its samples lie in the file."""
    length_unit: str | None

    def text(self, key: str) -> str:
        value = str(self.header.get(key, "")).strip()
        return "" if value.upper() == "NONE" else value


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        functions, findings = list(_list_functions(file)), Findings()
        if not functions:
            file.seek(0)
            if re.match(rb"\s*-1 *\r(?!\n)", file.read(_LONGEST_LINE)):
                raise InputError("ends its lines with a bare CR; save it with LF or CRLF line ends")
            raise InputError("has no dataset 58; export the time histories as UFF58")
        uses = Counter(name for each in functions for name in _names(each))
        for number, function in enumerate(functions, 1):
            names = [*_names(function), f"ch{number}"]
            name = next(each for each in names if uses[each] <= 1)
            _add(findings, file, function, name, (name, *names))
        yield findings.contents()


def _names(function: _Function) -> list[str]:
    entity, node = function.text("rsp_ent_name"), function.header.get("rsp_node")
    direction = _DIRECTIONS.get(function.header.get("rsp_dir", 0), "")
    point = f"{entity or node}:{direction}" if (entity or node) and direction else ""
    title = function.text("id1")
    # catman writes `acc1 : m/s2`.
    names = (title.removesuffix(f" : {function.text('ordinate_axis_units_lab')}"), title)
    return list(dict.fromkeys(each for each in (*names, entity, point) if each))


def _add(
    findings: Findings, file: BinaryIO, function: _Function, name: str, aliases: tuple[str, ...]
) -> None:
    if reason := _why_left_out(function):
        findings.leave_out([name], reason)
        return
    header = function.header
    column = Column(Batch(partial(_blocks, file, function)), "y", header["num_pts"], np.dtype("f4"))
    unit = function.text("ordinate_axis_units_lab") or None
    if not unit and header["ordinate_spec_data_type"] == _ACCELERATION and function.length_unit:
        unit = f"{function.length_unit}/s2"
    signal = column.as_signal(name, unit, aliases)
    time_unit = known_unit(function.text("abscissa_axis_units_lab")) or "s"
    time_unit = time_unit if time_unit in TIME_S else "s"
    if header["abscissa_spacing"]:
        signal = replace(signal, offset_s=header["abscissa_min"] * TIME_S[time_unit])
        findings.add([signal], None, [(f"dt [{time_unit}]", repr(header["abscissa_inc"]))])
    else:
        findings.add([signal], Clock("time", time_unit, replace(column, key="x")), [])


def _why_left_out(function: _Function) -> str | None:
    header = function.header
    kind, abscissa = header["func_type"], header["abscissa_spec_data_type"]
    if abscissa == _FREQUENCY or (kind not in (_GENERAL, _TIME_RESPONSE) and abscissa != _TIME):
        return SPECTRUM
    if kind not in (_GENERAL, _TIME_RESPONSE):
        return f"its function type is {kind}, not a time response; export the time history"
    if header["ord_data_type"] not in (_SINGLE, _DOUBLE):
        return COMPLEX
    label = function.text("abscissa_axis_units_lab") or function.text("abscissa_axis_lab")
    reason = why_not_time(label)
    if reason == SPECTRUM or (reason and kind == _GENERAL and abscissa != _TIME):
        return reason
    return EMPTY if header["num_pts"] < 1 else None


def _list_functions(file: BinaryIO) -> Iterator[_Function]:
    length_unit, count = None, 0
    while line := file.readline(_LONGEST_LINE):
        if not _DELIMITER.fullmatch(line):
            continue
        check_entries(count := count + 1)
        kind = file.readline(_LONGEST_LINE)
        header = None
        if kind[:6].strip() == b"58":
            lines = b"".join(file.readline(_LONGEST_LINE) for _ in range(_HEADER_LINES))
            # pyuff counts columns in characters, and the file in bytes of any encoding.
            lines = lines.decode(encoding_of(lines), "replace").encode()
            header = _extract58(line + kind + lines, header_only=True)
        start = file.tell()
        if kind[:6].strip() == b"164":
            factor = file.read(_LONGEST_LINE).splitlines()[1][:25]
            length_unit = _LENGTH_UNITS.get(float(factor.upper().replace(b"D", b"E")))
            file.seek(start)
        if header and header["binary"]:
            # Its bytes could spell a delimiter. Some writers state their count wrongly.
            file.seek(start + max(header["num_pts"], 0) * _binary_type(header).itemsize)
            stop = file.tell()
            ending = file.read(_LONGEST_LINE)
            if not (match := _BINARY_END.match(ending)):
                raise InputError(
                    f"is cut short, or dataset {count} is not as long as it says; export it again"
                )
            file.seek(stop + match.end())
        else:
            stop = _skip_to_delimiter(file)
        if header:
            yield _Function(header, start, stop, length_unit)


def _skip_to_delimiter(file: BinaryIO) -> int:
    """Move past the delimiter that ends a dataset, and return where it starts."""
    size = _LONGEST_LINE
    while True:
        position, size = file.tell(), min(8 * size, BLOCK_VALUES)
        block = file.read(size) + file.readline(_LONGEST_LINE)
        if not block:
            raise InputError("is cut short in its last dataset; copy it again")
        for match in _DELIMITER.finditer(block):
            # In a table of integers, as of nodes, -1 may also end a line.
            if not match.start() or block[match.start() - 1] in b"\r\n":
                file.seek(position + match.end())
                return position + match.start()


def _binary_type(header: dict[str, Any]) -> np.dtype[Any]:
    order = "<" if header["byte_ordering"] == 1 else ">"
    value = order + {2: "f4", 4: "f8", 5: "c8", 6: "c16"}[header["ord_data_type"]]
    time = order + ("f8" if header["ord_data_type"] in (4, 6) else "f4")
    if header["abscissa_spacing"]:
        return np.dtype([("y", value)])
    # The standard keeps the time in single precision, which not every writer does.
    narrow = np.dtype([("x", f"{order}f4"), ("y", value)])
    fits = header["n_bytes"] == header["num_pts"] * narrow.itemsize
    return narrow if fits else np.dtype([("x", time), ("y", value)])


def _blocks(file: BinaryIO, function: _Function, keys: list[str]) -> Iterator[list[NDArray[Any]]]:
    header, position, left = function.header, function.start, function.header["num_pts"]
    if header["binary"] and header["fp_format"] != 2:
        raise InputError("holds VAX or IBM numbers; export it as text, or with IEEE numbers")
    while left and position < function.stop:
        file.seek(position)
        if header["binary"]:
            dtype = _binary_type(header)
            points = np.frombuffer(file.read(min(left, BLOCK_VALUES) * dtype.itemsize), dtype)
        else:
            lines = file.read(min(function.stop - position, BLOCK_VALUES))
            lines += file.readline(min(function.stop - file.tell(), _LONGEST_LINE))
            # The last line may be filled up with zeros.
            points = _parse(lines, header)[:left]
        position, left = file.tell(), left - len(points)
        yield [points[key].astype(points[key].dtype if header["binary"] else "f8") for key in keys]


def _parse(text: bytes, header: dict[str, Any]) -> NDArray[Any]:
    """Numbers are in fields of a fixed width, and may touch."""
    fields = [("y", "S13" if header["ord_data_type"] == _SINGLE else "S20")]
    dtype = np.dtype(fields if header["abscissa_spacing"] else [("x", "S13"), *fields])
    lines = map(bytes.rstrip, text.replace(b"D", b"E").replace(b"d", b"E").splitlines())
    whole = (line.ljust(len(line) + -len(line) % dtype.itemsize) for line in lines)
    return np.frombuffer(b"".join(whole), dtype)
