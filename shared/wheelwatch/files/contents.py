"""What a recording file holds, in the same terms for every format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from wheelwatch.records.errors import InputError


class SpectrumError(InputError):
    """The values run over frequency. A file's other groups may still be time histories."""


@dataclass(frozen=True)
class Channel:
    """One signal. All but its values are known from the file's header."""

    name: str
    unit: str | None
    sample_rate_hz: float | None
    samples: int
    bytes_per_sample: int
    read: Callable[[], NDArray[Any]]
    """Returns shape (samples,). Valid while the file is open."""
    aliases: tuple[str, ...] = ()
    """Other names that a site may use. The first is the full one, such as `run1/acc1`."""
    started_at: datetime | None = None
    offset_s: float | None = None
    """The first sample's time on the file's own clock. For formats with a clock per channel."""
    fault: str | None = None
    """Why the channel cannot be analysed. It does no harm to a site that does not use it."""
    reserve: Callable[[], None] = lambda: None
    """Says that `read` will follow, so that interleaved channels are read in one pass."""

    @property
    def full_name(self) -> str:
        return self.aliases[0] if self.aliases else self.name

    @property
    def size_bytes(self) -> int:
        return self.samples * self.bytes_per_sample


@dataclass(frozen=True)
class Contents:
    channels: tuple[Channel, ...]
    started_at: datetime | None = None
    named: bool = True
    """False when the file has no names, and the channels are called ch1, ch2 and so on."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out. Shown by `inspect`, and with a refusal."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The note on each array that is no channel, by its names in folded form."""
    remarks: str = ""
    """The text beside channels without names. It may list them in a way that was not understood."""


def numbered_name(index: int) -> str:
    """Return the name of a channel that has none. `index` counts from 0."""
    return f"ch{index + 1}"


def with_notes(error: Exception | str, contents: Contents) -> InputError:
    """Return a refusal that also says what was assumed or left out, which may be its cause."""
    return InputError(". ".join(dict.fromkeys([str(error), *contents.notes[:3]])))
