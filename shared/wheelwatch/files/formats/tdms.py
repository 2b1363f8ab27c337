"""National Instruments' TDMS files: groups of channels, with waveform properties and scaling."""

import os
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from numpy.typing import NDArray

from wheelwatch.files.contents import Contents
from wheelwatch.files.formats.batch import Batch, Column
from wheelwatch.files.formats.findings import why_not_time
from wheelwatch.files.formats.tree.channels import find_contents
from wheelwatch.files.formats.tree.nodes import Facts, Group, Vector, as_fact, why_no_signal
from wheelwatch.records.errors import InputError

_LEAD_IN_BYTES = 28
_BIG_ENDIAN = 1 << 6
_INTERLEAVED_OR_DAQMX = 1 << 5 | 1 << 7
_UNFINISHED = 2**64 - 1
# A waveform with no start of its own counts from LabVIEW's epoch, 1904.
_EARLIEST_START = np.datetime64("1971-01-01")
_UNKNOWN_SCALE = "its kind of scaling is not known; export it with the scaling applied"


@contextmanager
def open_contents(path: Path) -> Iterator[Contents]:
    with path.open("rb") as file:
        interleaved = _check_segments(file)
        # Given a path, npTDMS would trust a `.tdms_index` beside it, however stale.
        with TdmsFile.open(file) as tdms:
            shared = Batch(partial(_interleaved_blocks, tdms)) if interleaved else None
            root = Group("", _facts(tdms.properties))
            for source in tdms.groups():
                root.groups.append(group := Group(source.name, _facts(source.properties)))
                for channel in source.channels():
                    _add(group, channel, shared or Batch(_own_blocks))
            yield find_contents(root)


def _check_segments(file: BinaryIO) -> bool:
    """Refuse a cut file, which npTDMS reads as a shorter one. Return whether it is interleaved."""
    end, position, flags = file.seek(0, os.SEEK_END), 0, 0
    while position < end:
        lead_in = os.pread(file.fileno(), _LEAD_IN_BYTES, position)
        if lead_in.startswith(b"TDSh"):
            raise InputError("is the index of a TDMS file; name the .tdms file beside it")
        if not lead_in.startswith(b"TDSm"[: len(lead_in)]):
            raise ValueError(f"no segment starts at byte {position:,}")
        lead_in = lead_in.ljust(_LEAD_IN_BYTES, b"\0")
        flags |= lead_in[4]
        (size,) = struct.unpack_from(">Q" if lead_in[4] & _BIG_ENDIAN else "<Q", lead_in, 12)
        if size == _UNFINISHED:
            raise InputError(
                "was never closed by the logger; wait for it, or repair it with TDMS Defragment"
            )
        position += _LEAD_IN_BYTES + size
    if position > end:
        raise InputError(f"is cut short, with {end:,} of {position:,} bytes; copy it again")
    file.seek(0)
    return bool(flags & _INTERLEAVED_OR_DAQMX)


def _add(group: Group, channel: TdmsChannel, batch: Batch) -> None:
    stated = channel.properties
    abscissa = stated.get("wf_xunit_string") or stated.get("wf_xname") or ""
    reason = why_no_signal(channel.dtype, (len(channel),)) or why_not_time(str(abscissa))
    # npTDMS gives the raw values where it does not know a scale.
    if stated.get("NI_Number_Of_Scales") and stated.get("NI_Scaling_Status") != "scaled":
        reason = reason or (None if channel._scaling else _UNKNOWN_SCALE)
    if reason:
        group.left_out[channel.name] = reason
    else:
        column = Column(batch, channel, len(channel), channel.dtype)
        group.arrays.append(Vector(channel.name, column, _facts(stated)))


def _facts(properties: Mapping[str, Any]) -> Facts:
    stated = {label: value for label, value in properties.items() if label != "name"}
    start, offset_s = stated.get("wf_start_time"), float(stated.get("wf_start_offset", 0))
    if isinstance(start, np.datetime64) and start > _EARLIEST_START:
        stated["started_at"] = start + np.timedelta64(round(offset_s * 1e6), "us")
    elif stated.get("wf_increment") in (0, 1):
        del stated["wf_increment"]  # What LabVIEW writes for values that are no waveform.
    elif "wf_increment" in stated:
        stated["t0"] = offset_s
    return {label: as_fact(value) for label, value in stated.items()}


def _own_blocks(channels: list[TdmsChannel]) -> Iterator[list[NDArray[Any]]]:
    (channel,) = channels
    return ([chunk[:]] for chunk in channel.data_chunks())


def _interleaved_blocks(
    tdms: TdmsFile, channels: list[TdmsChannel]
) -> Iterator[list[NDArray[Any]]]:
    for chunk in tdms.data_chunks():
        yield [chunk[each.group_name][each.name][:] for each in channels]
