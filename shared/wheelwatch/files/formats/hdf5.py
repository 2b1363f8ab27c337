"""HDF5 files: groups, datasets of one or two dimensions, tables, and their attributes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.cells import parse_number
from wheelwatch.files.contents import Contents, numbered_name
from wheelwatch.files.formats.batch import BLOCK_VALUES, Batch, Column, with_missing
from wheelwatch.files.formats.findings import COMPLEX, EMPTY, check_entries
from wheelwatch.files.formats.isolation.allowance import admit
from wheelwatch.files.formats.tree.channels import find_contents
from wheelwatch.files.formats.tree.facts import key_of, role_of
from wheelwatch.files.formats.tree.nodes import (
    DEEPEST,
    MOST_COLUMNS,
    Facts,
    Group,
    Vector,
    as_fact,
    why_no_signal,
)
from wheelwatch.files.labels import quote
from wheelwatch.records.errors import InputError

_ELSEWHERE = "it lies in another file, which is never opened; copy it into this one"
_COMPLEX_PARTS = ({"real", "imag"}, {"re", "im"}, {"r", "i"})


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with open_file(path) as file:
        yield find_contents(Walk().root(file))


def open_file(path: Path) -> h5py.File:
    return h5py.File(path, "r", locking=False)


def members(group: h5py.Group) -> dict[str, Any]:
    """Return what is in the group itself, without following a link."""
    own = (name for name in group if _link_type(group, name) == h5py.h5l.TYPE_HARD)
    return {as_fact(name)[0]: group[name] for name in own}


def _link_type(group: h5py.Group, name: str | bytes) -> int:
    return int(group.id.links.get_info(name.encode() if isinstance(name, str) else name).type)


class Walk:
    """Describes a file without reading its samples, and counts them against the limits."""

    def __init__(self) -> None:
        self._entries = 0
        self._size_bytes = 0
        self._visited: set[Any] = set()

    def root(self, file: h5py.File) -> Group:
        self._visited.add(file["/"].id)
        return self.group("", file, 0)

    def group(self, name: str, source: h5py.Group, depth: int) -> Group:
        group = Group(name, _attributes(source))
        for member in source:
            label = as_fact(member)[0]
            link_type = _link_type(source, member)
            if link_type == h5py.h5l.TYPE_HARD:
                self.add(group, label, source[member], depth + 1)
            elif link_type == h5py.h5l.TYPE_SOFT:
                # It may lead on to another file. What it names in this one is listed anyway.
                group.left_out[label] = "it is a link; use the name of the dataset itself"
            else:
                group.left_out[label] = _ELSEWHERE
        return group

    def add(self, parent: Group, name: str, node: Any, depth: int) -> None:
        self._entries += 1
        check_entries(self._entries)
        if isinstance(node, h5py.Group):
            if depth <= DEEPEST and node.id not in self._visited:
                self._visited.add(node.id)
                self.add_group(parent, name, node, depth)
        elif isinstance(node, h5py.Dataset):
            if reason := why_unreadable(node):
                parent.left_out[name] = reason
            else:
                self._size_bytes += math.prod(node.shape) * node.dtype.itemsize
                admit(self._size_bytes)
                self.add_dataset(parent, name, node, depth)

    def add_group(self, parent: Group, name: str, node: h5py.Group, depth: int) -> None:
        parent.groups.append(self.group(name, node, depth))

    def add_dataset(self, parent: Group, name: str, node: h5py.Dataset, depth: int) -> None:
        facts, fields, size = _attributes(node), node.dtype.names, math.prod(node.shape)
        is_text = node.dtype.kind == "S" or h5py.check_string_dtype(node.dtype)
        if fields and set(map(key_of, fields)) in _COMPLEX_PARTS:
            parent.left_out[name] = COMPLEX
        elif fields:
            parent.groups.append(_table(name, node, facts))
        elif (size == 1 and node.dtype.kind in "biuf") or (is_text and size <= MOST_COLUMNS):
            parent.facts[name] = as_fact(node[()])
            units = [value for label, value in facts.items() if role_of(label) == "unit"]
            if role_of(name) in ("rate", "interval") and units and units[0] and not is_text:
                parent.facts[name] = (f"{parent.facts[name][0]} {units[0][0]}",)
        else:
            parent.add_array(name, _Samples(node, *_packing(facts, node.dtype)), facts)


def why_unreadable(dataset: h5py.Dataset) -> str | None:
    # First of all, as even the shape of a virtual dataset may be sought in other files.
    layout = dataset.id.get_create_plist()
    if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
        return _ELSEWHERE
    for code, _, _, name in map(layout.get_filter, range(layout.get_nfilters())):
        if not h5py.h5z.filter_avail(code):
            method = quote(as_fact(name or code)[0])
            return f"it is compressed with the plugin {method}; save it with gzip or lzf"
    try:
        dataset.dtype  # noqa: B018
    except (TypeError, ValueError):
        return "its type is unknown to NumPy; save it as plain numbers"
    return EMPTY if dataset.shape is None else None


def _attributes(node: Any) -> Facts:
    facts = {}
    for label in node.attrs:
        if label not in ("DIMENSION_LIST", "REFERENCE_LIST", "NAME", "TITLE"):
            # Such as one of a type that NumPy lacks.
            with suppress(TypeError):
                facts[as_fact(label)[0]] = as_fact(node.attrs[label])
    return facts


def _packing(facts: Facts, dtype: np.dtype[Any]) -> tuple[float, float, list[float]]:
    """Return the factor, the offset and the marks of invalid samples, as netCDF names them."""
    numbers = {
        key_of(label): number
        for label, values in facts.items()
        if len(values) == 1 and (number := parse_number(values[0])) is not None
    }
    factor, offset = numbers.get("scalefactor", 1.0), numbers.get("addoffset", 0.0)
    # Without a unit, a bare `scale` is left to the site file, as for any other counts.
    if dtype.kind in "iu" and "scale" in numbers and "unit" in map(role_of, facts):
        factor, offset = numbers["scale"], numbers.get("offset", 0.0)
    return factor, offset, [numbers[key] for key in ("fillvalue", "missingvalue") if key in numbers]


@dataclass
class _Samples:
    """A dataset's values in their unit, with NaN for invalid ones."""

    dataset: h5py.Dataset
    factor: float = 1.0
    offset: float = 0.0
    invalid: list[float] | None = None

    def __post_init__(self) -> None:
        self._is_scaled = (self.factor, self.offset) != (1, 0)
        self.shape, self.dtype = self.dataset.shape, self.dataset.dtype
        if self._is_scaled and self.dtype.kind in "iu":
            self.dtype = np.dtype(np.float32)
        self.chunks, self._checked = self.dataset.chunks, False

    def __getitem__(self, part: Any) -> NDArray[Any]:
        if not self._checked:
            _check_written(self.dataset)
            self._checked = True
        stored: NDArray[Any] = self.dataset[part]
        values = stored * self.factor + self.offset if self._is_scaled else stored
        for mark in self.invalid or ():
            values = with_missing(values, stored == mark)
        return values


def _check_written(dataset: h5py.Dataset) -> None:
    """HDF5 gives zeros for what was never written, which would read as a quiet rail."""
    if dataset.chunks:
        lengths = zip(dataset.shape, dataset.chunks, strict=True)
        whole = dataset.id.get_num_chunks() >= math.prod(-(-a // b) for a, b in lengths)
    else:
        whole = dataset.id.get_storage_size() > 0
    if not whole and not (dataset.dtype.kind == "f" and np.isnan(dataset.fillvalue)):
        raise InputError(
            f"part of {quote(as_fact(dataset.name)[0])} was never written; "
            "cut the dataset to the samples recorded"
        )


def _table(name: str, dataset: h5py.Dataset, facts: Facts) -> Group:
    """Return a compound dataset as a group. One of a single row holds settings."""
    group, rows = Group(name, facts), math.prod(dataset.shape)
    fields = dataset.dtype.names
    if rows == 1:
        row = np.ravel(dataset[()])[0]
        for field in fields:
            if np.size(row[field]) > 1 and row[field].dtype.kind in "biuf":
                group.add_array(field, row[field])
            else:
                group.facts[field] = as_fact(row[field])
        return group
    batch = Batch(partial(_table_blocks, _Samples(dataset)))
    for place, field in enumerate(fields):
        dtype = dataset.dtype[field]
        width = math.prod(dtype.shape)
        shape = (*dataset.shape, width) if rows in dataset.shape else (*dataset.shape, 0)
        if reason := why_no_signal(dtype.base, shape):
            group.left_out[field] = reason
            continue
        own: Facts = {
            key: (each[place],) for key, each in facts.items() if len(each) == len(fields) > 1
        }
        for index in range(width):
            label = field if width == 1 else f"{field}/{numbered_name(index)}"
            column = Column(batch, (field, index), rows, dtype.base)
            group.arrays.append(Vector(label, column, own))
    return group


def _table_blocks(table: _Samples, keys: list[tuple[str, int]]) -> Iterator[list[NDArray[Any]]]:
    along = int(np.argmax(table.shape))
    chunk = table.chunks[along] if table.chunks else 1
    step = max(4 * BLOCK_VALUES // table.dtype.itemsize // chunk, 1) * chunk
    for start in range(0, table.shape[along], step):
        block = table[(*[0] * along, slice(start, start + step))].ravel()
        yield [block[field].reshape(len(block), -1)[:, index] for field, index in keys]
