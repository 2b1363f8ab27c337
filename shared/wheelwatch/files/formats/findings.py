"""Gathers the channels of a file whose groups each have a clock of their own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wheelwatch.files.columns import check_length, interpret_columns, is_time
from wheelwatch.files.contents import Channel, Contents, SpectrumError
from wheelwatch.files.formats.batch import Column
from wheelwatch.files.labels import FREQUENCY_HZ, TIME_S, known_unit, quote, split_unit
from wheelwatch.files.properties import Property, stated_rate_hz
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_DURATION_S, MIN_SAMPLE_RATE_HZ
from wheelwatch.records.spelling import fold

SPECTRUM = "it is a spectrum, not a time history; export the time history"
COMPLEX = "it is complex, as a spectrum is; export the time history, in real numbers"
NOT_NUMBERS = "it holds no numbers; export it as numbers"
EMPTY = "it has no samples; record or export it again"
MOST_ENTRIES = 20_000
_MOST_NOTES = 40


def aliases_of(path: Sequence[str]) -> tuple[str, ...]:
    """Return `a/b/c`, `a.b.c`, `b/c`, `b.c` and `c`."""
    tails = (gap.join(path[start:]) for start in range(len(path)) for gap in "/.")
    return tuple(dict.fromkeys(tails))


def why_not_time(abscissa: str) -> str | None:
    """Return why a channel is left out that runs over this quantity or unit, if it is."""
    if not abscissa.strip() or is_time(abscissa, abscissa) or "time" in fold(abscissa):
        return None
    if known_unit(abscissa) in FREQUENCY_HZ or re.match(r"\s*(?:freq|order)", fold(abscissa)):
        return SPECTRUM
    return f"it runs over {quote(abscissa)}, not over time; export the time history"


@dataclass(frozen=True, eq=False)
class Clock:
    name: str
    unit: str | None
    column: Column
    origin: datetime | None = None
    """The instant at which it reads zero."""

    @property
    def unit_s(self) -> float | None:
        return TIME_S.get(known_unit(self.unit or split_unit(self.name)[1] or self.name) or "")


@dataclass
class Findings:
    channels: list[Channel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, path: Sequence[str], reason: str) -> None:
        note = f"{quote('/'.join(path))} is left out: {reason}"
        self.left_out |= {fold(alias): note for alias in aliases_of(path)}
        self.notes.append(note)

    def add(
        self, signals: Sequence[Channel], clock: Clock | None, properties: Sequence[Property]
    ) -> None:
        """Add channels of one length. What is wrong with their clock spoils no other group."""
        firsts: list[Any] = []

        def read_clock() -> NDArray[Any]:
            assert clock
            _check_duration(clock, properties)
            values = clock.column.exact()
            firsts.extend(values[:1] if values.dtype.kind != "M" else ())
            return values

        columns = list(signals)
        if clock:
            name = clock.name if is_time(clock.name, clock.unit) else "time"
            columns.insert(0, replace(clock.column.as_signal(name, clock.unit), read=read_clock))
        try:
            contents = interpret_columns(columns, properties)
        except SpectrumError:
            for signal in signals:
                self.leave_out([signal.full_name], SPECTRUM)
            return
        except InputError as error:
            self.channels += [replace(signal, fault=str(error)) for signal in signals]
            return

        started_at, offset_s = contents.started_at, None
        # Seconds since 1904 look like Unix times, which some loggers write whatever their origin.
        if clock and firsts and (not started_at or (clock.origin and clock.origin.year < 1970)):
            offset_s = float(firsts[0]) * (clock.unit_s or 1.0)
            with suppress(OverflowError):
                started_at = clock.origin and clock.origin + timedelta(seconds=offset_s)
        self.notes += contents.notes
        self.channels += [
            replace(
                each,
                started_at=each.started_at or started_at,
                offset_s=each.offset_s if offset_s is None else offset_s,
            )
            for each in contents.channels
        ]

    def contents(self) -> Contents:
        starts = [each.started_at for each in self.channels if each.started_at]
        notes = list(dict.fromkeys(self.notes))
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES} more notes are not shown"]
        started_at = min(starts, default=None)
        return Contents(
            tuple(self.channels), started_at, notes=tuple(notes), left_out=self.left_out
        )


def _check_duration(clock: Clock, properties: Sequence[Property]) -> None:
    """Refuse an overlong recording by its first times, before all of them are unpacked."""
    if clock.column.samples <= MAX_DURATION_S * MIN_SAMPLE_RATE_HZ or stated_rate_hz(properties):
        return
    times, unit_s = clock.column.head(), clock.unit_s
    if times.dtype.kind == "M":
        times, unit_s = (times - times[0]) / np.timedelta64(1, "s"), 1.0
    # The shortest step, because jumps are no samples. Without a unit, only Unix times are not in s.
    step = float(np.diff(times).min(initial=np.inf)) * (unit_s or float(times[0] < 1e9))
    if 0 < step < np.inf:
        check_length(clock.column.samples, 1.01 / step)


def check_entries(count: int) -> None:
    if count > MOST_ENTRIES:
        raise InputError(
            f"has over {MOST_ENTRIES:,} channels, groups and fields, which is the limit; "
            "export one passage, with only the channels needed"
        )
