"""WAV files, whose integer samples are the logger's counts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel, Contents, numbered_name
from wheelwatch.records.errors import InputError

# The number type to read, and the bits by which libsndfile shifts a sample to fill that type.
_ENCODINGS = {
    "PCM_U8": ("int16", 8),
    "PCM_16": ("int16", 0),
    "PCM_24": ("int32", 8),
    "PCM_32": ("int32", 0),
    "FLOAT": ("float32", 0),
    "DOUBLE": ("float32", 0),
}
_BLOCK_SAMPLES = 1 << 18
# A recorder that streams cannot know the length, and writes one near 2 or 4 GiB instead.
_UNKNOWN_LENGTH_BYTES = 0x7FFF0000


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    try:
        with (
            path.open("rb") as file,
            soundfile.SoundFile(file.fileno(), closefd=False) as sound,
        ):
            yield _list_channels(sound)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"is damaged or not a WAV file ({error.error_string}); copy or export it again"
        ) from error


def _list_channels(sound: soundfile.SoundFile) -> Contents:
    if sound.subtype not in _ENCODINGS:
        raise InputError(f"is encoded as {sound.subtype}; export it as PCM or floating point")
    # libsndfile reads what is left of a cut file, and says so only in its log.
    cut = re.search(r"^data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    if cut and int(cut[2]) < int(cut[1]) < _UNKNOWN_LENGTH_BYTES:
        raise InputError(f"is cut short, with {cut[2]} of {cut[1]} bytes of samples; copy it again")

    number_type, shift_bits = _ENCODINGS[sound.subtype]

    @cache
    def read_all() -> list[NDArray[Any]]:
        rows = [np.empty(sound.frames, number_type) for _ in range(sound.channels)]
        frames = _BLOCK_SAMPLES // sound.channels
        for start in range(0, sound.frames, frames):
            block = sound.read(frames, dtype=number_type, always_2d=True)
            for row, values in zip(rows, block.T, strict=True):
                row[start : start + frames] = values >> shift_bits if shift_bits else values
        return rows

    def read(index: int) -> NDArray[Any]:
        return read_all()[index]

    shape = (float(sound.samplerate), sound.frames, np.dtype(number_type).itemsize)
    channels = (
        Channel(numbered_name(index), None, *shape, partial(read, index))
        for index in range(sound.channels)
    )
    return Contents(tuple(channels), named=False)
