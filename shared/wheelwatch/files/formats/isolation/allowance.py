"""Caps the reading process's memory and processor time, by the size that a file states."""

import resource
import signal

from wheelwatch.records.limits import check_recording_size

# Several times what the slowest and largest sound files need, such as TDMS in tiny segments.
_BASE_BYTES = 1_000_000_000
_BYTES_PER_BYTE = 8
_BASE_S = 4.0
_S_PER_BYTE = 1e-6

_INHERITED_BYTES, _HARD_BYTES = resource.getrlimit(resource.RLIMIT_DATA)
_admitted_bytes: int | None = None


def begin(size_bytes: int) -> None:
    """Start on a file of this size on disk. Only the reading process may call this."""
    global _admitted_bytes
    _admitted_bytes = size_bytes
    renew()


def admit(unpacked_bytes: int) -> None:
    """Refuse a file that states too large a size, or else make room for that size."""
    check_recording_size(unpacked_bytes)
    if _admitted_bytes is not None and unpacked_bytes > _admitted_bytes:
        begin(unpacked_bytes)


def renew() -> None:
    """Give the next request its time. When that runs out, SIGPROF ends the process."""
    size_bytes = _admitted_bytes or 0
    most_bytes = _BASE_BYTES + _BYTES_PER_BYTE * size_bytes
    if _INHERITED_BYTES != resource.RLIM_INFINITY:
        most_bytes = min(most_bytes, _INHERITED_BYTES)
    resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, _HARD_BYTES))
    signal.setitimer(signal.ITIMER_PROF, _BASE_S + _S_PER_BYTE * size_bytes)


def lift() -> None:
    """Importing a library is not the file's doing, and may be slow the first time."""
    resource.setrlimit(resource.RLIMIT_DATA, (_INHERITED_BYTES, _HARD_BYTES))
    signal.setitimer(signal.ITIMER_PROF, 0)
