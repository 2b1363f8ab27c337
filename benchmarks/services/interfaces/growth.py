"""How a job's processor time and memory grow with its input."""

import time
import tracemalloc
from collections.abc import Callable, Mapping
from typing import TypeVar

from benchmarks.harness import Row
from wheelwatch.records.recording import Recording

Input = TypeVar("Input")
Clock = Callable[[], float]

_MOST_OVER_LINEAR = 1.2
_MOST_COPIES = 3
_ROUNDS = 3
_ENOUGH_S = 3
# Another process's clock ticks only every 10 ms, so a round repeats a quick job.
_SHORTEST_ROUND_S, _SHORTEST_OWN_ROUND_S = 0.2, 0.03


def best_ms(job: Callable[[], object], clock: Clock = time.process_time) -> float:
    """The best round leaves out a full garbage collection, which falls on any job by chance."""
    shortest_s = _SHORTEST_OWN_ROUND_S if clock is time.process_time else _SHORTEST_ROUND_S
    times_s: list[float] = []
    while len(times_s) < _ROUNDS and sum(times_s) < _ENOUGH_S:
        started_s, runs = clock(), 0
        while (elapsed_s := clock() - started_s) < shortest_s:
            job()
            runs += 1
        times_s.append(elapsed_s / runs)
    return 1e3 * min(times_s)


def time_growth(
    name: str,
    unit: str,
    inputs: Mapping[int, Input],
    job: Callable[[Input], object],
    clock: Clock = time.process_time,
) -> Row:
    """`inputs` are keyed by their size, smallest first. The last two give the ratio."""
    job(next(iter(inputs.values())))  # The first call compiles and imports.
    times_ms = [best_ms(lambda each=each: job(each), clock) for each in inputs.values()]
    *_, smaller, larger = inputs
    ratio, most = times_ms[-1] / times_ms[-2], _MOST_OVER_LINEAR * larger / smaller
    return Row(
        f"{name}: {' / '.join(f'{size:,}' for size in inputs)} {unit}",
        f"{ratio:.1f}x: {' / '.join(f'{each:,.0f}' for each in times_ms)} ms",
        f"<= {most:.0f}x",
        ratio <= most,
    )


def traced_bytes(job: Callable[[], object]) -> int:
    """Return the peak of what Python and NumPy allocate for a job in this process."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def memory_growth(name: str, recording: Recording, added_bytes: float) -> Row:
    copies = added_bytes / (4 * recording.samples * len(recording.channels))
    measured = f"{copies:.2f}x: {added_bytes / 1e6:.0f} MB"
    return Row(
        f"{name}, memory vs float32", measured, f"<= {_MOST_COPIES}x", copies <= _MOST_COPIES
    )
