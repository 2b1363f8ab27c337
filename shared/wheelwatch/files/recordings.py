"""Reads, writes and describes recordings, in any format."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy

from wheelwatch.files.access import writing
from wheelwatch.files.contents import Channel, with_notes
from wheelwatch.files.description import ChannelDescription, FileDescription, describe_file
from wheelwatch.files.formats import open_contents
from wheelwatch.files.listing import list_recordings
from wheelwatch.files.matching import (
    check_together,
    match_channels,
    read_in_site_unit,
    start_of,
    stated_rate_of,
)
from wheelwatch.files.properties import same_rate
from wheelwatch.files.unit_channels import Reader, channel_layout, channel_readers
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import ONBOARD, WAYSIDE, Limits, check_recording_shape
from wheelwatch.records.onboard import OnboardUnit
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import Site

__all__ = [
    "ChannelDescription",
    "FileDescription",
    "describe_file",
    "list_recordings",
    "read_recording",
    "recording_name",
    "write_recording",
]


def read_recording(path: Path | str, site: Site | OnboardUnit) -> Recording:
    """Return those of the site's channels that a file has, under the site's names.

    Missing samples are NaN. Raises `InputError`, also if the file has none of the accelerometers.
    """
    if isinstance(site, OnboardUnit):
        return _read(Path(path), channel_layout(site), channel_readers(site), ONBOARD)
    readers = {
        each.channel: partial(read_in_site_unit, sensor=each) for each in site.accelerometers
    }
    return _read(Path(path), site, readers, WAYSIDE)


def _read(path: Path, site: Site, readers: Mapping[str, Reader], limits: Limits) -> Recording:
    with open_contents(path) as contents:
        try:
            found = match_channels(contents, site)
            sample_rate_hz = _check_shape(found, site, limits)
        except InputError as error:
            raise with_notes(error, contents) from error
        for channel in found.values():
            channel.reserve()
        channels = {
            name: np.ascontiguousarray(
                readers[name](channel) if name in readers else channel.read()
            )
            for name, channel in found.items()
        }
        return Recording(sample_rate_hz, channels, start_of(found.values(), contents))


def recording_name(path: Path) -> str:
    """Return the name that results show. A file's need not be valid UTF-8, but a message's must."""
    return os.fsencode(path.name).decode(errors="replace")


def _check_shape(found: Mapping[str, Channel], site: Site, limits: Limits) -> float:
    """Return the channels' one sample rate, having checked all that their headers show."""
    channels = list(found.values())
    check_together(channels)
    sample_rate_hz = stated_rate_of(channels) or site.sample_rate_hz
    if sample_rate_hz is None:
        raise InputError(
            "states no sample rate; add a time column or sample_rate_hz to it, "
            "or sample_rate_hz to the site file"
        )
    if site.sample_rate_hz and not same_rate(sample_rate_hz, site.sample_rate_hz):
        raise InputError(
            f"sampled at {sample_rate_hz:g} Hz, but the site file says {site.sample_rate_hz:g} Hz; "
            "correct or remove sample_rate_hz there"
        )
    check_recording_shape(
        channels=len(found),
        samples=channels[0].samples,
        sample_rate_hz=sample_rate_hz,
        size_bytes=sum(channel.size_bytes for channel in found.values()),
        limits=limits,
    )
    return sample_rate_hz


def write_recording(recording: Recording, path: Path | str) -> None:
    """Write an `.npz` file, to exactly this path. Equal recordings give equal bytes."""
    path = Path(path)
    arrays = {"sample_rate_hz": np.array(recording.sample_rate_hz), **recording.channels}
    if recording.started_at:
        arrays["started_at"] = np.array(recording.started_at.isoformat())
    # numpy.savez cannot save a channel named `file`, nor compress at the fastest level.
    with writing(path), ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, values, allow_pickle=False)
