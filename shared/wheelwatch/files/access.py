"""Opens users' files, and puts the file's name on whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wheelwatch.records.errors import InputError

_LARGEST_DOCUMENT_BYTES = 16_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check that `path` is a file with content, and name it in each `InputError` from the block."""
    try:
        if path.is_dir():
            raise InputError("is a folder; name a file in it")
        if path.stat().st_size == 0:
            raise InputError("is empty; copy or export it again")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror or error}); check the path and permissions"
        ) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder of `path`, and turn a failure to write into an `InputError`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); choose another place"
        ) from error


def encoding_of(data: bytes) -> str:
    # The import and the call cost more than reading a small recording does.
    if data.isascii():
        return "utf-8"
    from chardet import detect

    return detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"] or "utf-8"


def decode(data: bytes, encoding: str | None = None) -> str:
    """Return text in UTF-8, UTF-16 or Windows-1252, with each line ended by a line feed."""
    text = data.decode(encoding or encoding_of(data), "replace")
    if "\0" in text:
        raise InputError("is not text (it has zero bytes); save it as plain UTF-8 text")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


def check_document_size(size_bytes: int) -> None:
    if size_bytes > _LARGEST_DOCUMENT_BYTES:
        raise InputError(
            f"is over the limit of {_LARGEST_DOCUMENT_BYTES // 10**6} MB; "
            "check that it is not a recording given in the wrong place"
        )


def document_bytes(path: Path) -> bytes:
    """Return a file that people write, such as a site file or a workshop table."""
    with path.open("rb") as file:
        data = file.read(_LARGEST_DOCUMENT_BYTES + 1)
    check_document_size(len(data))
    return data


def read_document(path: Path) -> str:
    return decode(document_bytes(path))
