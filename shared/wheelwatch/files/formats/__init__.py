"""The formats of recordings.

A format is one module and one entry in `FORMATS`. Its module has a context manager
`open_contents(path)` that yields `Contents`, and raises `InputError` for a damaged file.
"""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from wheelwatch.files.access import reading
from wheelwatch.files.contents import Contents
from wheelwatch.files.labels import quote
from wheelwatch.files.unpacking import GZIP_ENDING, unpacked
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import check_recording_size


class Format(NamedTuple):
    endings: tuple[str, ...]
    signature: bytes | None = None
    """A pattern of the first bytes, by which a file with another ending is still read."""
    title: str | None = None
    """Given for a format whose library runs in a process of its own: see `isolation`."""
    extra: str | None = None
    """The library, if only the `formats` extra installs it."""


# Modules go by name, so that a format's library is imported only for a file that needs it.
FORMATS = {
    "npz": Format((".npz",), rb"PK\x03\x04.{26}[^\x00]{1,200}?\.npy"),
    "text": Format((".csv", ".tsv", ".txt", ".dat", ".asc")),
    "workbook": Format((".xlsx", ".xlsm", ".xls", ".ods")),
    "wav": Format((".wav", ".wave"), rb"(?:RIFF|RF64).{4}WAVE"),
    "matlab": Format((".mat",), rb"MATLAB \d\.\d MAT-file", "MATLAB"),
    "tdms": Format((".tdms",), rb"TDSm", "TDMS"),
    "hdf5": Format((".h5", ".hdf5", ".hdf", ".he5"), rb"\x89HDF\r\n", "HDF5"),
    "parquet": Format((".parquet", ".parq", ".pq"), rb"PAR1\x15", "Parquet"),
    "mdf": Format((".mf4", ".mdf"), rb"(?:MDF     |UnFinMF )\d\.\d", "MDF", "asammdf"),
    "uff": Format(
        (".uff", ".unv", ".uff58", ".bunv"),
        rb"    -1 *\r?\n(?:    58b|(?:    58|   151|   164) *\r?\n(?! *-?\d+ *\r?\n))",
        "UFF",
        "pyuff",
    ),
    "lvm": Format((".lvm",), rb"(?:\xef\xbb\xbf)?LabVIEW Measurement\W", "LVM", "lvm_read"),
}
_SIGNATURE_BYTES = 256


def format_of(path: Path) -> str | None:
    """Go by the ending. A file of any format may be packed with gzip, as `run.csv.gz`."""
    ending = Path(path.name.lower().removesuffix(GZIP_ENDING)).suffix
    return next((name for name, each in FORMATS.items() if ending in each.endings), None)


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    """Open a recording in any format. An `InputError` from the block gets the file's name."""
    with reading(path):
        check_recording_size(path.stat().st_size)
        with unpacked(path, format_of(path) == "text") as plain, _open(plain) as contents:
            if not contents.channels:
                remedy = [] if contents.left_out else ["save one array or column each"]
                raise InputError("; ".join(["has no channel", *contents.notes[:5], *remedy]))
            yield contents


def _open(path: Path) -> AbstractContextManager[Contents]:
    name = _format_of_content(path)
    if name is None:
        known = ", ".join(each.endings[0] for each in FORMATS.values())
        raise InputError(
            f"the file type {quote(path.suffix)} is not read; export it as one of {known}"
        )
    _, _, title, extra = FORMATS[name]
    if extra and not find_spec(extra):
        raise InputError(
            f"is in {title} format, which needs the formats extra; "
            "in a clone of wheelwatch, run: pip install '.[formats]'"
        )
    module = f"{__name__}.{name}"
    if title:
        from wheelwatch.files.formats.isolation.client import open_isolated

        return open_isolated(module, title, path)
    opened: AbstractContextManager[Contents] = import_module(module).open_contents(path)
    return opened


def _format_of_content(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(_SIGNATURE_BYTES)
    for name, each in FORMATS.items():
        if each.signature and re.match(each.signature, head, re.DOTALL):
            return name
    by_ending = format_of(path)
    # LabVIEW can also write the rows alone.
    return "text" if by_ending == "lvm" and re.match(rb"[\t,]?-?\d", head) else by_ending
