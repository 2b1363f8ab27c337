"""MATLAB files. Up to version 7 SciPy reads them; version 7.3 is HDF5."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.matlab.testlab import rearranged
from wheelwatch.files.formats.tree.channels import find_contents

_HDF5_AT_BYTE = 512


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        is_hdf5 = file.read(_HDF5_AT_BYTE + 4)[_HDF5_AT_BYTE:] == b"\x89HDF"
    if is_hdf5:
        from wheelwatch.files.formats.hdf5 import open_file
        from wheelwatch.files.formats.matlab.version73 import MatlabWalk

        with open_file(path) as hdf5:
            yield find_contents(rearranged(MatlabWalk().root(hdf5)))
    else:
        from wheelwatch.files.formats.matlab.version5 import read_root

        yield find_contents(rearranged(read_root(path)))
