"""Sends files as they become complete, until each is taken or refused."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from wheelwatch.files.consists import consist_path
from wheelwatch.files.recordings import list_recordings
from wheelwatch.records.errors import InputError
from wheelwatch_services.send.courier import Courier, Outcome
from wheelwatch_services.send.retries import Retries
from wheelwatch_services.send.settling import FileVersion, Settling, version_of

_UNFINISHED_ENDINGS = (".part", ".partial", ".tmp", ".filepart")
_POLL_S = 0.2
# Looking through a folder with years of files takes long, so it gets only this share of the time.
_LOOKING_SHARE = 0.1


def send_files(
    paths: Sequence[Path], courier: Courier, settle_s: float, watch: bool
) -> Iterator[Outcome]:
    """Yield the outcome of every attempt. With `watch` it never ends.

    A refused file is tried again only when it changes, or on the next run.
    """
    settling, retries = Settling(settle_s), Retries()
    listed = [] if watch else list_recordings(paths)
    # With each one's passage, or None if it was refused.
    finished: dict[FileVersion, str | None] = {}
    while True:
        began_s = time.monotonic()
        recordings = [version_of(path) for path in _look(paths, listed, watch)]
        sent_before = []
        for seen in recordings:
            if seen not in finished and (passage_id := courier.ledger.passage_id(seen)):
                finished[seen] = passage_id
                sent_before.append(Outcome(seen.path, "already_sent", passage_id))
        consists = _consists(recordings, finished)
        for seen, passage_id in consists.items():
            if seen not in finished and courier.ledger.passage_id(seen):
                finished[seen] = passage_id
        present = [*recordings, *consists]
        finished = {file: finished[file] for file in present if file in finished}
        waiting = [file for file in present if file not in finished]
        complete = settling.complete(waiting, time.monotonic())
        between_looks_s = max(_POLL_S, (time.monotonic() - began_s) / _LOOKING_SHARE)
        yield from sent_before
        if not waiting and not watch:
            return

        look_again_s = time.monotonic() + between_looks_s
        for file in retries.in_turn(complete):
            now_s = time.monotonic()
            if (watch and now_s >= look_again_s) or not retries.is_due(file, now_s):
                break
            outcome = courier.send(file, consists.get(file))
            if outcome.status in ("postponed", "denied"):
                retries.failed(file, time.monotonic())
            else:
                finished[file] = outcome.passage_id
            if outcome.status == "sent":
                retries.succeeded()
            yield outcome
        if watch or not all(file in finished for file in waiting):
            time.sleep(max(0, look_again_s - time.monotonic()))


def _consists(
    recordings: Sequence[FileVersion], finished: Mapping[FileVersion, str | None]
) -> dict[FileVersion, str]:
    """Return the consist beside each recording that has been sent, with its passage's id."""
    beside = ((consist_path(each.path), finished.get(each)) for each in recordings)
    return {version_of(path): id_ for path, id_ in beside if id_ and os.path.lexists(path)}


def _look(paths: Sequence[Path], listed: Sequence[Path], watch: bool) -> list[Path]:
    found = list(listed)
    if watch:
        for folder in paths:
            with suppress(InputError):  # A watched folder may be empty.
                found += list_recordings([folder])
    # One that was named is kept, so that it is reported.
    return [p for p in found if p.suffix.lower() not in _UNFINISHED_ENDINGS or p in paths]
