"""Times our code beside a peer, and reports figures against their targets."""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

ROUNDS = 30


@dataclass(frozen=True)
class Row:
    name: str
    measured: str
    target: str = ""
    met: bool = True


def race(
    name: str,
    ours: Callable[[], object],
    peer: Callable[[], object],
    speedup: float | None,
    rounds: int = ROUNDS,
) -> Row:
    """Compare the best processor times of many rounds, in which the two take turns."""
    # The first calls compile and import.
    ours()
    peer()
    pairs_ms = [(_time_ms(ours), _time_ms(peer)) for _ in range(rounds)]
    ours_ms, peer_ms = (min(times_ms) for times_ms in zip(*pairs_ms, strict=True))
    measured = f"{peer_ms / ours_ms:.1f}x: {ours_ms:.1f} vs {peer_ms:.1f} ms"
    if speedup is None:
        return Row(name, measured)
    return Row(name, measured, f">= {speedup:g}x", peer_ms >= speedup * ours_ms)


def tenfold(name: str, small_s: float, large_s: float) -> Row:
    """Compare the times of two inputs, the second ten times the first."""
    measured = f"{large_s / small_s:.1f}x the time: {small_s:.3g} to {large_s:.3g} s"
    return Row(name, measured, "<= 12x", large_s <= 12 * small_s)


def report(title: str, rows: Iterable[Row]) -> int:
    """Print one table. Return the exit status: 1 if a target was missed."""
    table = Table("figure", "measured", "target", "", title=title, box=box.MARKDOWN)
    missed = False
    for row in rows:
        verdict = "[green]met" if row.met else "[red]MISSED"
        cells = map(Text, (row.name, row.measured, row.target))
        table.add_row(*cells, verdict if row.target else "")
        missed |= not row.met
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    return int(missed)


def _time_ms(function: Callable[[], object]) -> float:
    # Processor time: on a busy machine the clock would count most against the slower side.
    started_s = time.process_time()
    function()
    return 1e3 * (time.process_time() - started_s)
