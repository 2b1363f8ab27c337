"""ASAM MDF files: groups of channels, each group with a master channel for its time."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from asammdf import MDF
from asammdf.blocks import v4_constants as mdf4
from numpy.typing import NDArray

from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.batch import BLOCK_VALUES, Batch, Column, with_missing
from wheelwatch.files.formats.findings import (
    EMPTY,
    NOT_NUMBERS,
    SPECTRUM,
    Clock,
    Findings,
    aliases_of,
    check_entries,
    why_not_time,
)
from wheelwatch.files.formats.isolation.allowance import admit
from wheelwatch.files.formats.tree.nodes import why_no_signal
from wheelwatch.files.labels import TIME_S, known_unit
from wheelwatch.records.errors import InputError

_OTHER_MASTERS = {2: "angle", 3: "distance", 4: "an index", 5: "frequency"}
# asammdf hands a formula to an evaluator, so only arithmetic on X may get there.
_ARITHMETIC = re.compile(r"(?:[-+/().\d\sXxEe]|\*(?!\*)){1,200}")
_FORMULA = "its conversion is a formula beyond arithmetic; export it with the conversion applied"


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        if file.read(8) == b"UnFinMF ":
            raise InputError(
                "was never closed by the logger; wait for it, or finalise it with the logger's tool"
            )
        # Given a path, asammdf maps the whole file. Bus logs would be decoded by attached files.
        with MDF(file, process_bus_logging=False, use_display_names=False) as mdf:
            check_entries(sum(len(group.channels) for group in mdf.groups))
            admit(sum(max(_stated_bytes(group), _stored_bytes(group)) for group in mdf.groups))
            for group in mdf.groups:
                # An attachment may be another file, which must not be opened.
                for channel in group.channels if mdf.version >= "4" else ():
                    channel.attachment = None
            findings = Findings()
            names = [getattr(group.channel_group, "acq_name", "") for group in mdf.groups]
            uses = Counter(names)
            for number, name in enumerate(names):
                name = name if name and uses[name] == 1 else f"group{number + 1}"
                _add_group(findings, mdf, number, name)
            yield findings.contents()


def _record_bytes(group: Any) -> int:
    layout = group.channel_group
    return int(layout.samples_byte_nr + getattr(layout, "invalidation_bytes_nr", 0))


def _stated_bytes(group: Any) -> int:
    """A group without channels holds the texts of another, and its sizes mean something else."""
    return int(group.channel_group.cycles_nr) * _record_bytes(group) if group.channels else 0


def _stored_bytes(group: Any) -> int:
    return sum(block.original_size for block in group.data_blocks)


def _add_group(findings: Findings, mdf: MDF, number: int, name: str) -> None:
    group = mdf.groups[number]
    layout = group.channel_group
    # asammdf would fill the rest with whatever is in memory.
    if group.channels and _stored_bytes(group) < layout.cycles_nr * layout.samples_byte_nr:
        raise InputError(f"is cut short or damaged in group {number + 1}; copy it again")
    batch = Batch(partial(_blocks, mdf, number))
    timed_by = getattr(layout, "cg_master_index", None)
    timed_by = number if timed_by is None else timed_by
    master_index = mdf.masters_db.get(timed_by)
    clock, unfit = None, None if layout.cycles_nr else EMPTY
    if master_index is not None:
        master = mdf.groups[timed_by].channels[master_index]
        unit = known_unit(mdf.get_channel_unit(group=timed_by, index=master_index))
        unfit = unfit or _why_unfit(mdf.groups[timed_by], master_index)
        unfit = unfit or why_not_time(_OTHER_MASTERS.get(getattr(master, "sync_type", 1), ""))
        unfit = SPECTRUM if why_not_time(unit or "") == SPECTRUM else unfit
        times = Column(Batch(partial(_times, mdf, number)), None, layout.cycles_nr, np.dtype("f8"))
        clock = Clock("time", unit if unit in TIME_S else "s", times, _origin(mdf))

    signals = []
    for index, channel in enumerate(group.channels):
        if (number, index) == (timed_by, master_index):
            continue
        if reason := unfit or _why_unfit(group, index):
            findings.leave_out((name, channel.name), reason)
            continue
        column = Column(batch, index, layout.cycles_nr, np.dtype(channel.dtype_fmt))
        unit = mdf.get_channel_unit(group=number, index=index).strip() or None
        signals.append(column.as_signal(channel.name, unit, aliases_of((name, channel.name))))
    if signals:
        findings.add(signals, clock, [])


def _why_unfit(group: Any, index: int) -> str | None:
    channel = group.channels[index]
    if group.channel_dependencies[index]:
        return "it is an array or a structure; export one channel for each signal"
    if channel.channel_type == mdf4.CHANNEL_TYPE_VLSD and hasattr(channel, "sync_type"):
        return NOT_NUMBERS
    if getattr(channel, "flags", 0) & mdf4.FLAG_CN_ALL_INVALID:
        return "the file flags all its samples as invalid; check the sensor"
    formula = getattr(channel.conversion, "formula", None)
    if formula and not _ARITHMETIC.fullmatch(formula):
        return _FORMULA
    last_bit = 8 * getattr(channel, "byte_offset", 0) + channel.bit_count
    if last_bit > 8 * group.channel_group.samples_byte_nr:
        raise ValueError("a channel lies outside its record")
    dtype = np.dtype(channel.dtype_fmt)
    return NOT_NUMBERS if dtype.shape else why_no_signal(dtype, (2,))


def _origin(mdf: MDF) -> datetime | None:
    """A time without a zone is taken as UTC, as in every format. Zero stands for none."""
    start: datetime = mdf.header.start_time
    start = start.astimezone(UTC) if start.tzinfo else start.replace(tzinfo=UTC)
    return start if start.year > 1980 else None


def _spans(group: Any) -> Iterator[dict[str, int]]:
    records, step = group.channel_group.cycles_nr, 16 * BLOCK_VALUES // (_record_bytes(group) + 16)
    for start in range(0, records, step or 1):
        yield {"record_offset": start, "record_count": min(step or 1, records - start)}


def _times(mdf: MDF, number: int, _: list[None]) -> Iterator[list[NDArray[Any]]]:
    return ([mdf.get_master(number, **span)] for span in _spans(mdf.groups[number]))


def _blocks(mdf: MDF, number: int, indexes: list[int]) -> Iterator[list[NDArray[Any]]]:
    wanted = [(None, number, index) for index in indexes]
    for span in _spans(mdf.groups[number]):
        # A switch whose states have names, such as "on", keeps its numbers.
        signals = mdf.select(wanted, copy_master=False, ignore_value2text_conversions=True, **span)
        if text := next((each for each in signals if each.samples.dtype.kind not in "biuf"), None):
            raise ValueError(f"{text.name} converts to text")
        yield [with_missing(each.samples, each.invalidation_bits) for each in signals]
