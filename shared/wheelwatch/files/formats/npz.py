"""NumPy archives: one array per channel, or a matrix."""

import math
import os
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from isal.igzip_lib import IgzipDecompressor
from isal.isal_zlib import crc32
from numpy.lib import format as npy
from numpy.typing import NDArray

from wheelwatch.files.columns import interpret_columns, is_time
from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.labels import as_key, quote, split_brackets
from wheelwatch.files.properties import Property
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import check_recording_size

_MOST_ARRAYS = 1024
_LARGEST_HEADER_BYTES = 4096
_LARGEST_SCALAR_BYTES = 4096
_BLOCK_BYTES = 1 << 18
_NAME_LENGTH_AT = 26


class _Array(NamedTuple):
    member: zipfile.ZipInfo
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]
    header_bytes: int


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        with _refusing_damage():
            archive = zipfile.ZipFile(file)
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if len(members) > _MOST_ARRAYS:
            raise InputError(
                f"has {len(members)} arrays, over the limit of {_MOST_ARRAYS}; save one per channel"
            )
        check_recording_size(sum(member.file_size for member in members))
        arrays = {each.filename.removesuffix(".npy"): _read_header(file, each) for each in members}
        largest = max(arrays.values(), key=lambda each: math.prod(each.shape), default=None)
        has_matrix = largest and sum(length > 1 for length in largest.shape) == 2
        yield (_with_matrix if has_matrix else _of_vectors)(file, arrays)


def _of_vectors(file: BinaryIO, arrays: dict[str, _Array]) -> Contents:
    columns: list[Channel] = []
    properties: list[Property] = []
    notes: list[str] = []
    for label, array in arrays.items():
        name, unit = split_brackets(label)
        shape, dtype, size = array.shape, array.dtype, math.prod(array.shape)
        read = partial(_read_values, file, array)
        if dtype.kind in "iufUSM" and size == 1 and dtype.itemsize <= _LARGEST_SCALAR_BYTES:
            properties.append((label, str(read().astype(str)[0])))
        elif size in shape and dtype.kind in ("iufM" if is_time(name, unit) else "biuf"):
            columns.append(Channel(name, unit, None, size, dtype.itemsize, read))
        else:
            notes.append(f"{quote(label)} is left out: it is {dtype} of shape {shape}")

    unit = next((text for key, text in properties if as_key(key) in ("unit", "units")), None)
    contents = interpret_columns(columns, properties, notes=notes)
    if not unit:
        return contents
    channels = tuple(replace(each, unit=each.unit or unit) for each in contents.channels)
    return replace(contents, channels=channels)


def _with_matrix(file: BinaryIO, arrays: dict[str, _Array]) -> Contents:
    """A matrix is arranged as in a MATLAB file, with lists of names and units beside it."""
    from wheelwatch.files.formats.tree.channels import find_contents
    from wheelwatch.files.formats.tree.nodes import Group, as_fact

    def read(array: _Array) -> NDArray[Any]:
        return _read_values(file, array).reshape(
            array.shape, order="F" if array.fortran_order else "C"
        )

    root = Group("")
    for label, array in arrays.items():
        size, kind = math.prod(array.shape), array.dtype.kind
        if (kind in "US" or (kind in "biufM" and size == 1)) and size <= _MOST_ARRAYS:
            root.facts[label] = (
                as_fact(read(array)) if array.dtype.itemsize <= _LARGEST_SCALAR_BYTES else ()
            )
        else:
            root.add_unloaded(label, array.shape, array.dtype, partial(read, array))
    return find_contents(root)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    # zipfile, its decompressors and NumPy's header parser share no base class of error.
    except Exception as error:
        raise InputError(
            f"is damaged or not an .npz archive ({quote(str(error))}); "
            "copy it again, or save it with numpy.savez"
        ) from error


def _unpack(file: BinaryIO, member: zipfile.ZipInfo, block_bytes: int) -> Iterator[bytes]:
    """Yield a member's bytes. ISA-L inflates them nearly three times as fast as `zipfile` does."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("compressed with a method other than deflate")
    file.seek(member.header_offset + _NAME_LENGTH_AT)
    file.seek(sum(struct.unpack("<HH", file.read(4))), os.SEEK_CUR)
    inflater, left = IgzipDecompressor(), member.compress_size
    while data := file.read(min(left, block_bytes)):
        left -= len(data)
        if member.compress_type == zipfile.ZIP_STORED:
            yield data
            continue
        yield inflater.decompress(data, block_bytes)
        while not inflater.eof and (more := inflater.decompress(b"", block_bytes)):
            yield more


def _read_header(file: BinaryIO, member: zipfile.ZipInfo) -> _Array:
    with _refusing_damage():
        head = next(_unpack(file, member, _LARGEST_HEADER_BYTES), b"")
        array = _Array(member, *_parse_header(head[: head.find(b"\n", 12) + 1]))
        size_bytes = array.header_bytes + math.prod(array.shape) * array.dtype.itemsize
        if not array.dtype.hasobject and not (
            size_bytes <= member.file_size and min(array.shape, default=0) >= 0
        ):
            raise ValueError(f"{member.filename} is shorter than its header says")
    return array


@lru_cache(maxsize=16)
def _parse_header(data: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    """The channels of a recording have the same header, and parsing one is slow."""
    header = BytesIO(data)
    is_first_version = npy.read_magic(header) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    return (*read(header), header.tell())


def _read_values(file: BinaryIO, array: _Array) -> NDArray[Any]:
    """Return an array in one dimension."""
    with _refusing_damage():
        data, filled, checksum = np.empty(array.member.file_size, np.uint8), 0, 0
        for block in _unpack(file, array.member, _BLOCK_BYTES):
            data.data[filled : filled + len(block)] = block
            filled, checksum = filled + len(block), crc32(block, checksum)
        if (filled, checksum) != (len(data), array.member.CRC):
            raise ValueError(f"{array.member.filename} fails its checksum")
        values = np.frombuffer(data, array.dtype, math.prod(array.shape), array.header_bytes)
        dtype = values.dtype.newbyteorder("=")
        if dtype.kind == "S":
            return np.strings.decode(values, "utf-8", "replace")
    # Compiled code takes only native byte order, and floats of single or double precision.
    if dtype.kind == "f":
        dtype = np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    return values.astype(dtype, copy=False)
