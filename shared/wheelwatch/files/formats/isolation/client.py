"""Opens a file in the reading process, and gives its `Contents` as if it were open here."""

import atexit
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.records.errors import InputError

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "NUMEXPR_MAX_THREADS": "1",
    # Arrow's own allocator reserves a gigabyte, which would count against the allowance.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # A file could otherwise make HDF5 load a filter's code.
    "HDF5_PLUGIN_PRELOAD": "::",
}


class _LibraryError(Exception):
    """The library gave up, or its process ended."""


class _Reader:
    def __init__(self) -> None:
        search_path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": search_path},
            # Out of reach of Ctrl-C, which would otherwise read as a damaged file.
            start_new_session=True,
        )
        self.replies = cast(BufferedReader, self.process.stdout)
        self.in_step = True
        self.reserved: list[int] = []

    def ask(self, do: str, **request: object) -> dict[str, Any]:
        assert self.process.stdin
        self.in_step = False
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"do": do, **request}).encode() + b"\n")
            self.process.stdin.flush()
        if not (line := self.replies.readline()).endswith(b"\n"):
            raise self._ended()
        reply: dict[str, Any] = json.loads(line)
        self.in_step = "spent" not in reply and "dtype" not in reply
        if "refusal" in reply:
            raise InputError(reply["refusal"])
        if "failure" in reply:
            raise _LibraryError(repr(reply["failure"][:120])[1:-1])
        return reply

    def read(self, index: int, samples: int) -> NDArray[Any]:
        reserved, self.reserved = self.reserved, []
        values = np.empty(samples, self.ask("read", index=index, reserved=reserved)["dtype"])
        if self.replies.readinto(values.view(np.uint8).data) != values.nbytes:
            raise self._ended()
        self.in_step = True
        return values

    def reserve(self, index: int) -> None:
        self.reserved.append(index)

    def _ended(self) -> _LibraryError:
        causes = {-signal.SIGPROF: "it took too long", -signal.SIGKILL: "it took too much memory"}
        return _LibraryError(causes.get(self.process.wait(), "its library crashed"))

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


# Each open file has a process to itself, so threads need no lock.
_idle: list[_Reader] = []
os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


@contextmanager
def open_isolated(module: str, title: str, path: Path) -> Iterator[Contents]:
    """Do as `module.open_contents(path)` does. Signals come in single precision."""
    with _reader_with(module) as reader:
        try:
            yield _contents(reader, reader.ask("open", path=str(path.absolute())))
        except _LibraryError as error:
            raise InputError(
                f"is damaged, cut short or not in {title} format ({error}); "
                "copy or export it again, and check that its ending fits its format"
            ) from error


def read_isolated(module: str, path: Path, refusal: str) -> Any:
    """Return `module.read(path)`, by way of JSON. `refusal` has a place for a failure's cause."""
    with _reader_with(module) as reader:
        try:
            return reader.ask("read_whole", path=str(path.absolute()))["result"]
        except _LibraryError as error:
            raise InputError(refusal.format(cause=error)) from error


@contextmanager
def _reader_with(module: str) -> Iterator[_Reader]:
    reader = _take_reader()
    try:
        try:
            reader.ask("load", module=module)
        except _LibraryError as error:
            raise InputError(
                f"cannot be read, as {module} does not load ({error}); install wheelwatch again"
            ) from error
        yield reader
    finally:
        reader.reserved = []
        if reader.in_step:
            with suppress(_LibraryError):
                reader.ask("close")
        if reader.in_step:
            _idle.append(reader)
        else:
            reader.stop()


def _take_reader() -> _Reader:
    with suppress(IndexError):
        while (reader := _idle.pop()).process.poll() is not None:
            reader.stop()
        return reader
    return _Reader()


def _contents(reader: _Reader, stated: dict[str, Any]) -> Contents:
    channels = tuple(
        Channel(
            **_restored(each),
            read=partial(reader.read, index, each["samples"]),
            reserve=partial(reader.reserve, index),
        )
        for index, each in enumerate(stated.pop("channels"))
    )
    return Contents(channels, **_restored(stated))


def _restored(stated: dict[str, Any]) -> dict[str, Any]:
    """JSON has neither tuples nor times."""
    started_at = stated["started_at"] and datetime.fromisoformat(stated["started_at"])
    tuples = {key: tuple(value) for key, value in stated.items() if isinstance(value, list)}
    return stated | tuples | {"started_at": started_at}
