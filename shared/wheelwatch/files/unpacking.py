"""Unpacks a gzipped file, so that every reader can seek in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from isal import igzip, isal_zlib

from wheelwatch.files.line_blocks import endless_line
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import check_recording_size

GZIP_ENDING = ".gz"
_BLOCK_BYTES = 1 << 22
_HIGHEST_RATIO = 1032


@contextmanager
def unpacked(path: Path, is_text: bool) -> Iterator[Path]:
    """Yield `path` itself, or a temporary copy. The size limit holds for the unpacked bytes."""
    if path.suffix.lower() != GZIP_ENDING:
        yield path
        return
    with TemporaryDirectory() as folder:
        plain = Path(folder) / path.stem
        _check_trailer(path)
        try:
            with igzip.open(path) as source, plain.open("wb") as target:
                while block := source.read(_BLOCK_BYTES):
                    check_recording_size(target.tell() + len(block))
                    if (
                        is_text
                        and len(block) == _BLOCK_BYTES
                        and not (b"\n" in block or b"\r" in block)
                    ):
                        raise endless_line(target.tell())
                    target.write(block)
        except (igzip.BadGzipFile, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
            raise InputError(f"is not a whole gzip file ({error}); copy it again") from error
        if not plain.stat().st_size:
            raise InputError("is empty once unpacked; export it again")
        yield plain


def _check_trailer(path: Path) -> None:
    """A whole file ends in its unpacked size, less a multiple of 4 GiB."""
    with path.open("rb") as file:
        packed_bytes = file.seek(0, os.SEEK_END)
        file.seek(max(packed_bytes - 4, 0))
        stated_bytes = int.from_bytes(file.read(4), "little")
    # Only a ratio that no real recording reaches rules out chance, in the bytes of a cut file.
    if 100 * packed_bytes < stated_bytes <= _HIGHEST_RATIO * packed_bytes:
        check_recording_size(stated_bytes)
