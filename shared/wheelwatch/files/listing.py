"""Finds the recordings among files and folders."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from wheelwatch.files.access import decode
from wheelwatch.files.cells import DELIMITERS, split_cells
from wheelwatch.files.formats import format_of
from wheelwatch.files.workbooks import read_sheets
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import as_key

# Anything else is listed, so that a recording in a format that is not read gets a result.
_NOT_A_RECORDING = re.compile(
    r"(?:\.|~\$|__macosx).*|(?:readme|license|licence|notes)(?:\.txt)?|thumbs\.db"
    r"|.*\.consist\.\w+|.*\.tdms_index|.*\.lvm\.pkl|_success|_(?:common_)?metadata"
    r"|.*\.(?:toml|ya?ml|ini|jsonl?|md|rst|pdf|docx?|html?|png|jpe?g|svg|py|m|vi|ipynb|sh|log|sqlite)",
    re.IGNORECASE | re.DOTALL,
)
_TRAIN_TABLE_KEYS = {"axle", "axles"}
_HEAD_BYTES = 2048
_HEAD_ROWS = 100
# A workbook can only be parsed whole, which for a recording takes seconds.
_LARGEST_TABLE_BYTES = 200_000


def list_recordings(paths: Iterable[Path | str], exclude: Iterable[Path] = ()) -> list[Path]:
    """Return each file once, in the order given, with each folder's recordings sorted by path.

    A path that is not a folder is listed even if it is missing, so that it gets its own result.
    Subfolders are searched, except those in `exclude`, such as a store. A folder without any
    recording raises `InputError`.
    """
    excluded = {os.path.realpath(path) for path in exclude}
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        files = list(_search(path, set(excluded))) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not files:
            raise InputError(f"{path}: the folder has no recordings; name one that has")
        for file in files:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100
    return list(found.values())


def _search(folder: Path, visited: set[str]) -> Iterator[Path]:
    visited.add(os.path.realpath(folder))
    try:
        entries = [(entry, entry.is_dir()) for entry in sorted(folder.iterdir())]
    except OSError:
        yield folder  # Reading it gives a result that names it.
        return
    for entry, is_folder in entries:
        if is_folder:
            if not entry.name.startswith((".", "__")) and os.path.realpath(entry) not in visited:
                yield from _search(entry, visited)
        elif not _NOT_A_RECORDING.fullmatch(entry.name) and not _is_table_of_trains(entry):
            yield entry


def _is_table_of_trains(path: Path) -> bool:
    """Return whether a file has rows about recordings, as `truth.csv` has."""
    try:
        headings = (set(map(as_key, row)) for row in _first_rows(path)) if path.is_file() else ()
        return any("recording" in keys and keys & _TRAIN_TABLE_KEYS for keys in headings)
    except (OSError, InputError):
        return False


def _first_rows(path: Path) -> Iterator[list[str]]:
    if format_of(path) == "workbook" and path.stat().st_size <= _LARGEST_TABLE_BYTES:
        for rows in read_sheets(path.read_bytes()).values():
            yield from rows[:_HEAD_ROWS]
    elif format_of(path) == "text":
        with path.open("rb") as file:
            lines = decode(file.read(_HEAD_BYTES)).splitlines()
        for line in lines:
            if "recording" in line.lower():
                # Not split at spaces, because a recording's title may hold the same words.
                yield from (split_cells(line, each) for each in DELIMITERS if each != " ")
