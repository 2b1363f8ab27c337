"""Reads a text file in blocks of whole lines, so that the whole text is never held."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from wheelwatch.records.errors import InputError

LONGEST_LINE_BYTES = 1 << 16
_COUNTED_BYTES = 1 << 20


def read_blocks(
    file: BinaryIO, start_byte: int, end_byte: int, size_bytes: int
) -> Iterator[tuple[int, bytes]]:
    """Yield blocks of up to `size_bytes`, each with the offset at which it starts."""
    while start_byte < end_byte:
        stop_byte = min(start_byte + size_bytes, end_byte)
        if stop_byte < end_byte:
            stop_byte = _line_start(file, stop_byte)
        file.seek(start_byte)
        yield start_byte, file.read(stop_byte - start_byte)
        start_byte = stop_byte


def count_lines(file: BinaryIO, start_byte: int, end_byte: int) -> Iterator[int]:
    """Yield the number of lines in each block, so that the caller can stop early."""
    for _, block in read_blocks(file, start_byte, end_byte, _COUNTED_BYTES):
        yield line_ends(block)


def line_ends(block: bytes) -> int:
    end = ord("\n" if b"\n" in block else "\r")
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == end))


def endless_line(near_byte: int) -> InputError:
    return InputError(
        f"has a line of over {LONGEST_LINE_BYTES:,} bytes near byte {near_byte:,}; "
        "export it as text, with one column per channel and one row per sample"
    )


def _line_start(file: BinaryIO, before_byte: int) -> int:
    from_byte = file.seek(before_byte - LONGEST_LINE_BYTES)
    text = file.read(LONGEST_LINE_BYTES)
    if not (offset := text.rfind(b"\n") + 1 or text.rfind(b"\r") + 1):
        raise endless_line(from_byte)
    return from_byte + offset
