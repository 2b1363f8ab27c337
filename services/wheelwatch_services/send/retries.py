"""Which file to try next, so that an outage is not hammered and no file blocks another."""

import math
import random
from collections.abc import Sequence

from wheelwatch_services.send.settling import FileVersion

_FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 30.0


class Retries:
    """A new file is tried at once. Those that failed take turns, after a wait that doubles."""

    def __init__(self) -> None:
        self._failed_at_s: dict[FileVersion, float] = {}
        self._wait_s = _FIRST_WAIT_S
        self._next_s = 0.0

    def in_turn(self, files: Sequence[FileVersion]) -> list[FileVersion]:
        """Return the new ones in their order, and then those that failed, the earliest first."""
        self._failed_at_s = {f: self._failed_at_s[f] for f in files if f in self._failed_at_s}
        return sorted(files, key=lambda file: self._failed_at_s.get(file, -math.inf))

    def is_due(self, file: FileVersion, now_s: float) -> bool:
        return file not in self._failed_at_s or now_s >= self._next_s

    def failed(self, file: FileVersion, now_s: float) -> None:
        self._failed_at_s[file] = now_s
        # The jitter keeps a network's sites from all coming back at once.
        self._next_s = now_s + self._wait_s * random.uniform(0.5, 1)
        self._wait_s = min(2 * self._wait_s, _LONGEST_WAIT_S)

    def succeeded(self) -> None:
        self._wait_s, self._next_s = _FIRST_WAIT_S, 0.0
