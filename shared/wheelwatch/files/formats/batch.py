"""Reads channels that are stored together in one pass, a block at a time."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.contents import Channel

BLOCK_VALUES = 1 << 20
_HEAD_SAMPLES = 1000

Blocks = Callable[[list[Any]], Iterable[Sequence[NDArray[Any]]]]
"""Takes keys, and yields the next samples of each, until all are read."""


def narrowed(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the type in which a signal is held. Counts keep theirs, which shows clipping."""
    return np.dtype(np.float32) if dtype.kind == "f" else dtype.newbyteorder("=")


@dataclass(frozen=True, eq=False)
class Column:
    """Values that are still in the file."""

    batch: "Batch"
    key: Hashable
    samples: int
    dtype: np.dtype[Any]

    def head(self) -> NDArray[Any]:
        blocks = (block for (block,) in self.batch.blocks([self.key]) if len(block))
        return next(blocks, np.empty(0))[:_HEAD_SAMPLES].copy()

    def as_signal(self, name: str, unit: str | None, aliases: tuple[str, ...] = ()) -> Channel:
        read, reserve = partial(self.batch.read, self), partial(self.batch.reserve, self)
        return Channel(
            name, unit, None, self.samples, self.dtype.itemsize, read, aliases, reserve=reserve
        )

    def exact(self) -> NDArray[Any]:
        """Read at full precision, as a clock needs."""
        return _gather(self.batch.blocks, [self], lambda dtype: dtype)[0]


class Batch:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self._reserved: dict[Column, None] = {}
        self._ready: dict[Column, NDArray[Any]] = {}

    def reserve(self, column: Column) -> None:
        self._reserved[column] = None

    def read(self, column: Column) -> NDArray[Any]:
        if column not in self._ready:
            columns, self._reserved = list(self._reserved | {column: None}), {}
            self._ready.update(zip(columns, _gather(self.blocks, columns, narrowed), strict=True))
        return self._ready.pop(column)


def _gather(
    blocks: Blocks, columns: list[Column], held_as: Callable[[np.dtype[Any]], np.dtype[Any]]
) -> list[NDArray[Any]]:
    gathered: list[NDArray[Any]] = [np.empty(0)] * len(columns)
    filled = [0] * len(columns)
    for parts in blocks([column.key for column in columns]):
        for index, (column, part) in enumerate(zip(columns, parts, strict=True)):
            start, filled[index] = filled[index], filled[index] + len(part)
            if len(part) == column.samples:
                gathered[index] = part
            elif len(part):
                if not start:
                    gathered[index] = np.empty(column.samples, held_as(part.dtype))
                elif part.dtype.kind == "f" and gathered[index].dtype.kind != "f":
                    # Counts, of which the first invalid one is in this block.
                    gathered[index] = gathered[index].astype(held_as(part.dtype))
                gathered[index][start : filled[index]] = part
    if filled != [column.samples for column in columns]:
        raise ValueError("a channel is not as long as its header says")
    return gathered


def with_missing(values: NDArray[Any], missing: NDArray[np.bool_] | None) -> NDArray[Any]:
    """Return `values` with NaN where the file flags a sample as invalid."""
    if missing is None or not missing.any():
        return values
    return np.where(missing, np.nan, values)
