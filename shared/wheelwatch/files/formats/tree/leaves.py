"""Turns a tree's vectors and matrices into single columns, each with a name and a unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.cells import parse_number
from wheelwatch.files.columns import is_time, rises
from wheelwatch.files.contents import numbered_name
from wheelwatch.files.formats.batch import Column
from wheelwatch.files.formats.findings import Findings
from wheelwatch.files.formats.tree.facts import (
    Scope,
    facts_about,
    is_metadata,
    key_of,
    role_of,
    with_json_read,
)
from wheelwatch.files.formats.tree.nodes import MOST_COLUMNS, Facts, Group, Matrix, Vector, as_fact
from wheelwatch.files.labels import TIME_S, known_unit, split_brackets

# Such a name says nothing: the channel is called after its group, or by a `name` beside it.
_PLAIN = r"data|values?|samples|signal|raw(?:_?data)?|waveform|y(?:_?(?:data|values))?"
_STEM = re.compile(rf"(.+?)_(?:{_PLAIN})", re.IGNORECASE)
# A time under one of these names, if it rises. Otherwise `x` is as likely an acceleration.
_AXIS = re.compile(
    r"x(?:data|values)?|axis1|indexlevel0|index|tt|t(?:ime)?(?:vec(?:tor)?|axis|data|array|base|out)"
)
_SHORTEST_RAMP = 10


@dataclass(frozen=True, eq=False)
class Leaf:
    name: str
    unit: str | None
    column: Column
    scope: Scope
    path: tuple[str, ...]
    """Its place in the file, down to its own name there."""
    home: tuple[str, ...]
    """The group or matrix whose other columns share a clock with it."""
    is_clock: bool
    numbered: bool = False


def find_leaves(
    group: Group, findings: Findings, path: tuple[str, ...] = (), outer: tuple[Facts, ...] = ()
) -> Iterator[Leaf]:
    facts = _facts_of(group)
    arrays = [each for each in group.arrays if not _lists_rates(each)]
    vectors = [each for each in group.vectors if not _lists_rates(each)]
    signals = [each for each in vectors if not is_time(each.name, None)]
    lengths = {each.column.samples for each in vectors if is_time(each.name, None)}
    nameless = [each for each in vectors if not each.name]
    for array in arrays:
        own = with_json_read(array.facts) | _said_of(array.name, group, facts)
        levels = (own, facts, *outer)
        if isinstance(array, Matrix):
            yield from _split(array, levels, (*path, array.name), lengths)
        elif array.name:
            yield _vector(array, Scope(levels), path, alone=len(signals) == 1)
    if nameless:
        yield from _listed([each.column for each in nameless], (facts, *outer), path)
    for name, reason in group.left_out.items():
        findings.leave_out((*path, name), reason)
    for child in group.groups:
        yield from find_leaves(child, findings, (*path, child.name), (facts, *outer))


def _lists_rates(array: Vector | Matrix) -> bool:
    short = isinstance(array, Vector) and array.column.samples <= MOST_COLUMNS
    return short and role_of(array.name) in ("rate", "interval")


def _facts_of(group: Group) -> Facts:
    """Return a group's facts, with those of a `header` in it. `units.acc1` gives `units_acc1`."""
    facts: Facts = {}
    stems = {match[1] for each in group.arrays if (match := _STEM.fullmatch(each.name))}
    for child in group.groups:
        if role_of(child.name):
            facts |= {f"{child.name}_{label}": each for label, each in child.facts.items()}
        elif is_metadata(child.name) and child.name.rpartition("_")[0] not in stems:
            facts |= _facts_of(child)
    for array in group.vectors:
        if _lists_rates(array):
            facts[array.name] = as_fact(array.column.exact())
    return facts | with_json_read(group.facts)


def _said_of(name: str, group: Group, facts: Facts) -> Facts:
    """Return what the group says of one array, as `Channel_1_Header` does of `Channel_1_Data`."""
    said = facts_about(name, facts)
    if match := _STEM.fullmatch(name):
        said |= facts_about(match[1], facts)
        for child in group.groups:
            if child.name.rpartition("_")[0] == match[1] and is_metadata(child.name):
                said |= child.facts
    for label, names in facts.items():
        if role_of(label) == "name" and name in names and len(names) > 1:
            lists = {key: each for key, each in facts.items() if len(each) == len(names)}
            said = {key: (each[names.index(name)],) for key, each in lists.items()} | said
    return said


def _vector(vector: Vector, scope: Scope, path: tuple[str, ...], alone: bool) -> Leaf:
    name, home = vector.name, path
    if alone and path and re.fullmatch(_PLAIN, name, re.IGNORECASE):
        name = scope.nearest(2).first("name") or path[-1]
    elif _STEM.fullmatch(name):
        name = scope.nearest(1).first("name") or name
    leaf = _leaf(name, vector.column, scope, (*path, vector.name), home)
    named_axis = any(_AXIS.fullmatch(key_of(each)) for each in (vector.name, *path[-1:] * alone))
    # Steps of one count rows, and give no rate.
    if named_axis and not leaf.is_clock and _is_ramp(head := vector.column.head()):
        counts = head[1] - head[0] == 1
        return replace(leaf, name="index") if counts else replace(leaf, is_clock=True)
    return leaf


def _is_ramp(values: NDArray[Any]) -> bool:
    """A signal without noise may also rise for a while, but not along a straight line."""
    if len(values) < _SHORTEST_RAMP:
        return False
    values = np.nan_to_num(values.astype(np.float64)).clip(-1e30, 1e30)
    line = np.linspace(values[0], values[-1], len(values))
    return rises(values) and bool(np.abs(values - line).max() <= 0.1 * (line[-1] - line[0]))


def _leaf(
    label: str, column: Column, scope: Scope, path: tuple[str, ...], home: tuple[str, ...]
) -> Leaf:
    name, unit = split_brackets(label)
    unit = unit or scope.nearest(1).first("unit")
    shared = scope.first("unit")
    # A group's unit is for its signals, unless it is a unit of time.
    if not unit and (not is_time(name, None) or known_unit(shared or "") in TIME_S):
        unit = shared
    is_clock = column.dtype.kind == "M" or is_time(name, unit) or " since " in (unit or "")
    # Whether to multiply or divide by such a number is not stated, so it is left to the site file.
    if column.dtype.kind in "iu" and not is_clock and parse_number(scope.first("gain") or "1") != 1:
        unit = "counts"
    return Leaf(name, unit, column, scope, path, home, is_clock)


def _split(
    matrix: Matrix, levels: tuple[Facts, ...], path: tuple[str, ...], times: set[int]
) -> Iterator[Leaf]:
    def likelihood(time_axis: int) -> tuple[bool, bool, bool, int]:
        samples, count = matrix.shape[time_axis], matrix.shape[1 - time_axis]
        named = Scope(levels, 0, count).first("name") is not None
        return count <= MOST_COLUMNS, named, samples in times, samples

    columns = matrix.columns(max((0, 1), key=likelihood))
    return _listed(columns, levels, path, has_time=columns[0].samples in times)


def _listed(
    columns: list[Column], levels: tuple[Facts, ...], path: tuple[str, ...], has_time: bool = False
) -> Iterator[Leaf]:
    """Yield columns that have no names but those in a list, or else their numbers."""
    named = Scope(levels, 0, len(columns)).first("name")
    if len(columns) > 1 and not named and not has_time and _is_ramp(head := columns[0].head()):
        name = "index" if head[1] - head[0] == 1 else "time"
        yield Leaf(name, None, columns[0], Scope(levels), (*path, name), path, name == "time")
        columns = columns[1:]
    for index, column in enumerate(columns):
        scope = Scope(levels, index, len(columns))
        label = (scope if len(columns) > 1 else scope.nearest(1)).first("name")
        # The one signal of `acc1 = [time, values]` is acc1.
        name = split_brackets(label or (numbered_name(index) if len(columns) > 1 else path[-1]))[0]
        own_path = (*path, name if label else numbered_name(index))
        leaf = _leaf(label or name, column, scope, own_path, path)
        yield replace(leaf, numbered=not label)
