"""MATLAB files. Up to version 7 SciPy reads them; version 7.3 is HDF5."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.matlab.testlab import rearranged
from wheelwatch.files.formats.tree.channels import find_contents

_HDF5_AT_BYTE = 512


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if file.read(_HDF5_AT_BYTE + 4)[_HDF5_AT_BYTE:] == b"\x89HDF":
            from wheelwatch.files.formats.hdf5 import open_file
            from wheelwatch.files.formats.matlab.version73 import MatlabWalk

            root = MatlabWalk().root(stack.enter_context(open_file(path)))
        else:
            from wheelwatch.files.formats.matlab.version5 import read_root

            root = read_root(file)
        yield find_contents(rearranged(root))
