"""NumPy archives: one array per channel, a matrix or a record array."""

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

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.formats.batch import Batch, Column, narrowed
from wheelwatch.files.formats.tree.channels import find_contents
from wheelwatch.files.formats.tree.nodes import Group, Matrix, Vector, as_fact, why_no_signal
from wheelwatch.files.labels import quote
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import check_recording_size

_MOST_ARRAYS = 1024
_LARGEST_HEADER_BYTES = 4096
_LARGEST_SCALAR_BYTES = 4096
_BLOCK_BYTES = 1 << 18
_NAME_LENGTH_AT = 26
_PICKLE = "it is a pickle, which is never loaded; save it with .astype(str) or .astype(float)"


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
        root = Group("")
        for name, array in arrays.items():
            _add(root, name, array, file)
        contents = find_contents(root)
        for name, array in arrays.items():
            # As `df.columns.values` is saved. Without its names, the order would be a guess.
            if array.dtype.hasobject and not contents.named:
                raise InputError(f"{quote(name)} may name the columns, but {_PICKLE}")
        channels = (replace(each, read=partial(_held, each)) for each in contents.channels)
        yield replace(contents, channels=tuple(channels))


@np.errstate(over="ignore", invalid="ignore")
def _held(channel: Channel) -> NDArray[Any]:
    """An array of one block comes as it is stored."""
    values = channel.read()
    return values.astype(narrowed(values.dtype), copy=False)


def _add(root: Group, name: str, array: _Array, file: BinaryIO) -> None:
    dtype, size = array.dtype, math.prod(array.shape)
    lengths = [length for length in array.shape if length != 1]
    values = partial(_read_blocks, file, array)
    if dtype.hasobject:
        root.left_out[name] = _PICKLE
    elif dtype.names and len(lengths) == 1:
        table = Batch(lambda keys: ([block[key] for key in keys] for block in values()))
        root.groups.append(group := Group(name))
        for key in dtype.names:
            if reason := why_no_signal(dtype[key], (size,)):
                group.left_out[key] = reason
            else:
                group.arrays.append(Vector(key, Column(table, key, size, dtype[key])))
    elif 0 < size <= (_MOST_ARRAYS if dtype.kind in "US" else 1):
        if 0 < dtype.itemsize <= _LARGEST_SCALAR_BYTES:
            blocks = list(values())
            with _refusing_damage():
                root.facts[name] = as_fact(np.concatenate(blocks))
    elif reason := why_no_signal(dtype, array.shape):
        root.left_out[name] = reason
    elif len(lengths) == 1:
        vector = Batch(lambda _: ([block] for block in values()))
        root.arrays.append(Vector(name, Column(vector, name, size, dtype)))
    else:
        shape = (lengths[0], lengths[1])
        root.arrays.append(Matrix(name, shape, partial(_columns, file, array, shape)))


def _columns(file: BinaryIO, array: _Array, shape: tuple[int, int], time_axis: int) -> list[Column]:
    samples, count = shape[time_axis], shape[1 - time_axis]
    is_interleaved = time_axis == int(array.fortran_order)

    def blocks(keys: list[int]) -> Iterator[list[NDArray[Any]]]:
        start = 0
        for block in _read_blocks(file, array):
            if is_interleaved:
                yield [block[(key - start) % count :: count] for key in keys]
            else:
                firsts = (key * samples - start for key in keys)
                yield [block[max(first, 0) : max(first + samples, 0)] for first in firsts]
            start += len(block)

    batch = Batch(blocks)
    return [Column(batch, key, samples, array.dtype) for key in range(count)]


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


def _read_blocks(file: BinaryIO, array: _Array) -> Iterator[NDArray[Any]]:
    """Yield an array's values as they are stored, in one dimension."""
    data, skipped, checksum = bytearray(), array.header_bytes, 0
    left = math.prod(array.shape)
    with _refusing_damage():
        for block in _unpack(file, array.member, _BLOCK_BYTES):
            checksum = crc32(block, checksum)
            if not left and block:
                raise ValueError(f"{array.member.filename} is longer than its header says")
            data += memoryview(block)[skipped:]
            skipped = max(skipped - len(block), 0)
            if count := min(len(data) // array.dtype.itemsize, left):
                yield np.frombuffer(data, array.dtype, count)
                data, left = data[count * array.dtype.itemsize :], left - count
        if left or checksum != array.member.CRC:
            raise ValueError(f"{array.member.filename} fails its checksum")
