"""A file's groups and arrays, before any is given a meaning."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.formats.batch import BLOCK_VALUES, Batch, Column
from wheelwatch.files.formats.findings import COMPLEX, EMPTY, NOT_NUMBERS

Facts = dict[str, tuple[str, ...]]
"""Labels and values as text. A list, such as of names, has one value for each column."""

MOST_COLUMNS = 1024
DEEPEST = 16


@dataclass
class Vector:
    name: str
    """Empty for one in a cell array."""
    column: Column
    facts: Facts = field(default_factory=dict)


@dataclass
class Matrix:
    name: str
    shape: tuple[int, int]
    columns: Callable[[int], list[Column]]
    """Takes the axis along which time runs."""
    facts: Facts = field(default_factory=dict)


@dataclass
class Group:
    name: str
    facts: Facts = field(default_factory=dict)
    arrays: list[Vector | Matrix] = field(default_factory=list)
    groups: list["Group"] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by name."""

    @property
    def vectors(self) -> list[Vector]:
        return [each for each in self.arrays if isinstance(each, Vector)]

    def add_array(self, name: str, values: Any, facts: Facts | None = None) -> None:
        """Add what has a shape and a dtype and can be sliced, as a NumPy or HDF5 array can."""
        axes = [axis for axis, length in enumerate(values.shape) if length != 1]
        shape = [int(values.shape[axis]) for axis in axes]
        if reason := why_no_signal(values.dtype, values.shape):
            self.left_out[name] = reason
        elif len(axes) == 1:
            self.arrays.append(Vector(name, _columns(values, axes, 0)[0], facts or {}))
        else:
            columns = partial(_columns, values, axes)
            self.arrays.append(Matrix(name, (shape[0], shape[1]), columns, facts or {}))

    def add_unloaded(
        self,
        name: str,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        load: Callable[[], NDArray[Any]],
    ) -> None:
        """Add an array that can only be loaded whole. That waits until a column of it is read."""
        lengths = [length for length in shape if length != 1]
        if reason := why_no_signal(dtype, shape):
            self.left_out[name] = reason
        elif len(lengths) == 1:
            batch = Batch(lambda _: [[load().ravel()]])
            self.arrays.append(Vector(name, Column(batch, name, lengths[0], dtype)))
        else:
            columns = partial(_unloaded_columns, cache(load), lengths, dtype)
            self.arrays.append(Matrix(name, (lengths[0], lengths[1]), columns))


def _unloaded_columns(
    load: Callable[[], NDArray[Any]], shape: list[int], dtype: np.dtype[Any], time_axis: int
) -> list[Column]:
    batch = Batch(lambda keys: [[np.moveaxis(load().squeeze(), time_axis, 1)[key] for key in keys]])
    return [Column(batch, key, shape[time_axis], dtype) for key in range(shape[1 - time_axis])]


def why_no_signal(dtype: np.dtype[Any], shape: tuple[int, ...]) -> str | None:
    lengths = sorted(length for length in shape if length != 1)
    if dtype.kind == "c":
        return COMPLEX
    if dtype.kind not in "biufM":
        return NOT_NUMBERS
    if not math.prod(shape):
        return EMPTY
    if len(lengths) > 2 or (len(lengths) == 2 and lengths[0] > MOST_COLUMNS):
        return f"it is {' x '.join(map(str, shape))}; save a vector or a column for each channel"
    return None


def as_fact(value: Any) -> tuple[str, ...]:
    """Return a number, a text or a short list of them as text. Anything else gives nothing."""
    values = np.asarray(value)
    if values.size > MOST_COLUMNS or values.dtype.kind not in "biufMSUO":
        return ()
    texts = [
        each.decode(errors="replace") if isinstance(each, bytes) else str(each)
        for each in values.flat
    ]
    # HDF5 passes on bytes that are not UTF-8 as surrogates, which cannot be printed.
    return tuple(each.encode(errors="replace").decode().strip(" \0") for each in texts)


def _columns(values: Any, axes: list[int], time_axis: int) -> list[Column]:
    along = axes[time_axis]
    across = axes[1 - time_axis] if len(axes) == 2 else None
    batch = Batch(partial(_blocks, values, along, across))
    count = 1 if across is None else values.shape[across]
    return [Column(batch, key, int(values.shape[along]), values.dtype) for key in range(count)]


def _blocks(
    values: Any, along: int, across: int | None, keys: list[int]
) -> Iterator[list[NDArray[Any]]]:
    samples = values.shape[along]
    chunks = getattr(values, "chunks", None) or [1] * len(values.shape)
    # Channels that lie apart in the file are read apart, so that the others are never touched.
    apart = across is None or (chunks[across] == 1 and (across < along or chunks[along] > 1))
    width = 1 if across is None or apart else values.shape[across]
    step = max(BLOCK_VALUES // max(width, len(keys)) // chunks[along], 1) * chunks[along]
    if isinstance(values, np.ndarray):
        apart, step = True, samples

    def part(rows: slice, key: int | slice) -> NDArray[Any]:
        chosen = {along: rows, across: key}
        block: NDArray[Any] = values[tuple(chosen.get(axis, 0) for axis in range(len(chunks)))]
        return block

    for start in range(0, samples, step):
        rows = slice(start, start + step)
        if apart:
            yield [part(rows, key) for key in keys]
        else:
            block = part(rows, slice(None))
            block = block.T if across is not None and across > along else block
            yield [block[key] for key in keys]
