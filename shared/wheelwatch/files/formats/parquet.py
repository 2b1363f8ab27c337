"""Parquet files: one column per channel, with the rate and units in the metadata."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow.parquet import ParquetFile

from wheelwatch.files.columns import is_time
from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.batch import BLOCK_VALUES, Batch, Column
from wheelwatch.files.formats.findings import EMPTY, NOT_NUMBERS, check_entries
from wheelwatch.files.formats.isolation.allowance import admit
from wheelwatch.files.formats.tree.channels import find_contents
from wheelwatch.files.formats.tree.nodes import Facts, Group, Vector, as_fact
from wheelwatch.files.labels import known_unit, quote
from wheelwatch.records.errors import InputError

_BUFFER_BYTES = 1 << 20


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with (
        path.open("rb") as source,
        ParquetFile(
            source, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as file,
    ):
        schema, rows = file.schema_arrow, file.metadata.num_rows
        check_entries(len(schema))
        root, batch = Group("", _facts(schema.metadata)), Batch(partial(_blocks, file))
        for field in schema:
            dtype = _number_type(field)
            if schema.names.count(field.name) > 1:
                root.left_out[field.name] = "two columns have this name; rename one"
            elif dtype is None or not rows:
                root.left_out[field.name] = NOT_NUMBERS if rows else EMPTY
            else:
                facts = _facts(field.metadata)
                if pa.types.is_duration(field.type) or pa.types.is_time(field.type):
                    facts["unit"] = (field.type.unit,)
                column = Column(batch, field.name, rows, dtype)
                root.arrays.append(Vector(_label(field.name), column, facts))
        admit(rows * sum(each.column.dtype.itemsize for each in root.vectors))
        yield find_contents(root)


def _label(name: str) -> str:
    """pandas writes a heading of two rows as `('acc1', 'g')`."""
    pair = re.fullmatch(r"\('([^']+)', '([^']*)'\)", name)
    return f"{pair[1]} [{pair[2]}]" if pair and known_unit(pair[2] or "-") else name


def _number_type(field: pa.Field) -> np.dtype[Any] | None:
    kind, types = field.type, pa.types
    is_text = types.is_string(kind) or types.is_large_string(kind)
    if types.is_timestamp(kind) or (is_text and is_time(field.name, None)):
        return np.dtype("M8[ns]")
    if types.is_duration(kind) or types.is_time(kind) or types.is_decimal(kind):
        return np.dtype(np.float64)
    if types.is_boolean(kind):
        return np.dtype(bool)
    if types.is_integer(kind) or types.is_floating(kind):
        return np.dtype(str(kind).replace("halffloat", "half").replace("float", "single"))
    return None


def _facts(metadata: Mapping[bytes, bytes] | None) -> Facts:
    stated = (metadata or {}).items()
    return {as_fact(key)[0]: as_fact(text) for key, text in stated if key != b"pandas"}


def _blocks(file: ParquetFile, names: list[str]) -> Iterator[list[NDArray[Any]]]:
    rows = BLOCK_VALUES // len(names)
    for block in file.iter_batches(rows, columns=names, use_threads=False):
        yield [_as_numbers(name, block.column(name)) for name in names]


def _as_numbers(name: str, column: pa.Array) -> NDArray[Any]:
    """A null gives NaN."""
    kind, types = column.type, pa.types
    if types.is_string(kind) or types.is_large_string(kind):
        column = _timestamps(name, column)
    elif types.is_duration(kind) or types.is_time(kind):
        column = column.view(pa.int64() if kind.bit_width == 64 else pa.int32())
    elif types.is_decimal(kind) or (types.is_boolean(kind) and column.null_count):
        column = column.cast(pa.float64())
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return values


def _timestamps(name: str, texts: pa.Array) -> pa.Array:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return texts.cast(pa.timestamp("ns", zone))
    raise InputError(f"column {quote(name)} holds text; save it as timestamps or as seconds")
