"""MATLAB versions 4 to 7. A large plain array is loaded only if a channel in it is needed."""

import math
import os
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, matlab
from scipy.sparse import issparse

from wheelwatch.files.formats.batch import Batch, Column
from wheelwatch.files.formats.findings import check_entries
from wheelwatch.files.formats.isolation.allowance import admit
from wheelwatch.files.formats.matlab.values import OBJECT, SPARSE, TOO_MANY, add_cell, element_name
from wheelwatch.files.formats.tree.nodes import (
    DEEPEST,
    MOST_COLUMNS,
    Group,
    Vector,
    as_fact,
    why_no_signal,
)
from wheelwatch.records.errors import InputError

_HEADER_BYTES = 128
_COMPRESSED = 15
_OPAQUE_CLASS = 17
_COMPLEX_FLAG = 0x800
_NUMBER_CLASSES = dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], 6))
_LOADED_AT_ONCE_BYTES = 1 << 16


class _Variable(NamedTuple):
    name: str
    size_bytes: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any] | None
    """None for all but an array of numbers."""
    is_object: bool


def read_root(path: Path) -> Group:
    root = Group("")
    if matlab.matfile_version(str(path), appendmat=False)[0] == 0:
        _add_all(root, _load(path, None))
        return root
    with path.open("rb") as file:
        variables = list(_list_variables(file))
    admit(sum(each.size_bytes for each in variables))

    vectors = Batch(partial(_load_vectors, path))
    small = []
    for name, size_bytes, shape, dtype, is_object in variables:
        lengths = [length for length in shape if length != 1]
        if is_object:
            root.left_out[name] = OBJECT
        elif dtype is None or size_bytes <= _LOADED_AT_ONCE_BYTES or not lengths:
            small.append(name)
        elif len(lengths) == 1 and not why_no_signal(dtype, shape):
            # SciPy looks through the file for each call, so vectors are loaded together.
            root.arrays.append(Vector(name, Column(vectors, name, lengths[0], dtype)))
        else:
            root.add_unloaded(name, shape, dtype, partial(_load_array, path, name))
    _add_all(root, _load(path, small) if small else {})
    order = {each.name: index for index, each in enumerate(variables)}
    root.arrays.sort(key=lambda array: order[array.name])
    return root


def _load(path: Path, names: list[str] | None) -> dict[str, Any]:
    loaded: dict[str, Any] = loadmat(str(path), appendmat=False, variable_names=names)
    return loaded


def _load_vectors(path: Path, names: list[str]) -> Iterator[list[NDArray[Any]]]:
    loaded = _load(path, names)
    yield [loaded.pop(name).ravel() for name in names]


def _load_array(path: Path, name: str) -> NDArray[Any]:
    values: NDArray[Any] = _load(path, [name])[name]
    return values


def _list_variables(file: BinaryIO) -> Iterator[_Variable]:
    """`whosmat` gives no size once unpacked, hides complex numbers, and fails on objects."""
    end = file.seek(0, os.SEEK_END)
    file.seek(_HEADER_BYTES - 2)
    order = "<" if file.read(2) == b"IM" else ">"
    position, count = _HEADER_BYTES, 0
    while position < end:
        check_entries(count := count + 1)
        file.seek(position)
        head = file.read(4096)
        kind, stored_bytes = struct.unpack_from(f"{order}II", head.ljust(8, b"\xff"))
        position += 8 + stored_bytes
        if position > end:
            raise InputError(f"is cut short, with {end:,} of {position:,} bytes; copy it again")
        if kind == _COMPRESSED:
            head = zlib.decompressobj().decompress(head[8:], len(head) + 1024)
        if (variable := _parse_header(head, order)).name:
            yield variable


def _parse_header(head: bytes, order: str) -> _Variable:
    size_bytes, flags = struct.unpack_from(f"{order}4xI8xI", head)
    first, rest = _take_element(head[24:], order)
    if flags & 0xFF == _OPAQUE_CLASS:
        return _Variable(first.decode("latin-1"), size_bytes, (), None, True)
    shape = tuple(np.frombuffer(first, f"{order}u4").tolist())
    dtype = None
    if code := _NUMBER_CLASSES.get(flags & 0xFF):
        dtype = np.dtype(complex if flags & _COMPLEX_FLAG else code)
        size_bytes = max(size_bytes, math.prod(shape))
    name = _take_element(rest, order)[0].decode("latin-1")
    return _Variable(name, size_bytes, shape, dtype, False)


def _take_element(data: bytes, order: str) -> tuple[bytes, bytes]:
    """Return an element's bytes and what follows. Up to four bytes share the tag's eight."""
    kind, size = struct.unpack_from(f"{order}II", data)
    if kind >> 16:
        return data[4 : 4 + (kind >> 16)], data[8:]
    return data[8 : 8 + size], data[8 + size + -size % 8 :]


def _add_all(root: Group, variables: dict[str, Any]) -> None:
    for name, value in variables.items():
        if not name.startswith("__"):
            _add(root, name, value, 0)


def _add(parent: Group, name: str, value: Any, depth: int) -> None:
    if issparse(value):
        parent.left_out[name] = SPARSE
    elif isinstance(value, str):
        raise ValueError(value)  # So SciPy reports a variable that it cannot read.
    elif type(value) is not np.ndarray or depth > DEEPEST:
        parent.left_out[name] = OBJECT
    elif value.dtype.kind in "US" or not value.size:
        parent.facts[name] = as_fact(value) or ("",)
    elif value.dtype.hasobject and value.size > MOST_COLUMNS:
        parent.left_out[name] = TOO_MANY
    elif value.dtype.names:
        for index, element in enumerate(value.ravel("F")):
            parent.groups.append(group := Group(element_name(name, index, value.size)))
            for field in value.dtype.names:
                _add(group, field, element[field], depth + 1)
    elif value.dtype.hasobject:
        cell = Group(name)
        for index, element in enumerate(value.ravel("F")):
            _add(cell, str(index + 1), element, depth + 1)
        add_cell(parent, cell)
    elif value.size == 1:
        parent.facts[name] = as_fact(value)
    else:
        parent.add_array(name, value)
