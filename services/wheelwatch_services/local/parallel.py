"""Work on several recordings at once."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Beyond this the one process that records the results is the limit.
MOST_JOBS = 8
BYTES_AT_ONCE = 250_000_000
# Threads share the interpreter between kernels, but a process takes as long to start as 50 files.
FILES_WORTH_PROCESSES = 150
_QUEUED_A_WORKER = 4

_work: Callable[[Any], Any]


def map_in_order(
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int
) -> Iterator[Outcome]:
    """Yield each item's outcome in the order of `items`, working on up to `jobs` at a time."""
    if jobs == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(function, items)


def map_files(
    function: Callable[[Path], Outcome], paths: Sequence[Path], jobs: int | None
) -> Iterator[Outcome]:
    """Like `map_in_order`, for a function that can be sent to another process."""
    jobs = jobs or default_jobs(paths)
    if jobs == 1 or len(paths) < FILES_WORTH_PROCESSES:
        yield from map_in_order(function, paths, jobs)
        return
    # Not forked, because the archive's client has threads.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs - 1, context, _become_worker, (function,)) as pool:
        try:
            yield from _work_beside(pool, _QUEUED_A_WORKER * (jobs - 1), function, paths)
        except BrokenExecutor as error:
            raise ChildProcessError(
                "a worker process was killed, perhaps for lack of memory; try --jobs 1"
            ) from error


def default_jobs(paths: Sequence[Path]) -> int:
    """Return a job for each core, or fewer where the files are large."""
    if len(paths) < 2:
        return 1
    from joblib import cpu_count  # Unlike Python's own, it heeds a container's limit.

    largest_bytes = max((p.stat().st_size for p in paths if os.access(p, os.R_OK)), default=0)
    return max(1, min(int(cpu_count()), MOST_JOBS, BYTES_AT_ONCE // (largest_bytes + 1)))


def _work_beside(
    pool: Executor, most_queued: int, function: Callable[[Path], Outcome], paths: Sequence[Path]
) -> Iterator[Outcome]:
    """Take a file whenever the pool has enough, as it has all through its start."""
    outcomes: deque[Future[Outcome]] = deque()
    for path in paths:
        if sum(not each.done() for each in outcomes) < most_queued:
            outcomes.append(pool.submit(_work_on, path))
        else:
            outcomes.append(Future())
            outcomes[-1].set_result(function(path))
        while outcomes and outcomes[0].done():
            yield outcomes.popleft().result()
    yield from (each.result() for each in outcomes)


def _become_worker(function: Callable[[Any], Any]) -> None:
    global _work
    _work = function
    atexit.register(gc.freeze)  # Or the parent would wait for a last search for garbage.
    # Ctrl-C is the parent's to report, and a parent that is killed must leave no worker behind.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _work_on(path: Path) -> Any:
    return _work(path)
