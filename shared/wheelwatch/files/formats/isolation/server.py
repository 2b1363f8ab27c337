"""The reading process. It ends when its standard input does."""

import json
import os
import resource
import signal
import sys
from contextlib import ExitStack
from dataclasses import fields
from datetime import datetime
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from wheelwatch.files.contents import Channel, Contents
from wheelwatch.files.formats.batch import BLOCK_VALUES, narrowed
from wheelwatch.files.formats.isolation import allowance
from wheelwatch.records.errors import InputError


class _Server:
    def __init__(self, replies: BinaryIO) -> None:
        self.replies = replies
        self.file = ExitStack()
        self.module: ModuleType
        self.channels: tuple[Channel, ...] = ()

    def load(self, module: str) -> None:
        allowance.lift()
        self.module = import_module(module)
        self.reply()

    def open(self, path: str) -> None:
        allowance.begin(Path(path).stat().st_size)
        contents: Contents = self.file.enter_context(self.module.open_contents(Path(path)))
        self.channels = contents.channels
        self.reply(**_stated(contents) | {"channels": list(map(_stated, self.channels))})

    def read(self, index: int, reserved: list[int]) -> None:
        allowance.renew()
        for each in reserved:
            self.channels[each].reserve()
        values = self.channels[index].read()
        if values.shape != (self.channels[index].samples,) or values.dtype.kind not in "biuf":
            raise ValueError("a channel is not what its header says")
        dtype = narrowed(values.dtype)
        self.reply(dtype=dtype.str)
        for start in range(0, len(values), BLOCK_VALUES):
            self.replies.write(np.ascontiguousarray(values[start:][:BLOCK_VALUES], dtype).data)

    def read_whole(self, path: str) -> None:
        allowance.begin(Path(path).stat().st_size)
        self.reply(result=self.module.read(Path(path)))

    def close(self) -> None:
        self.channels = ()
        self.file.close()
        self.reply()

    def reply(self, **reply: object) -> None:
        self.replies.write(json.dumps(reply, default=datetime.isoformat).encode() + b"\n")


def _stated(record: Channel | Contents) -> dict[str, Any]:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    return {name: value for name, value in values.items() if not callable(value)}


def main() -> None:
    # A service manager signals every process, but the parent may want to finish its file.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    server = _Server(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # Some libraries print.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            getattr(server, request.pop("do"))(**request)
        except InputError as error:
            server.reply(refusal=str(error))
        except MemoryError:
            server.reply(failure="it took too much memory", spent=True)
        # On a damaged file, these libraries raise errors of every class.
        except Exception as error:
            server.reply(failure=str(error) or type(error).__name__)
        server.replies.flush()


if __name__ == "__main__":
    main()
