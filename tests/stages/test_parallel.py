import os
import signal
from pathlib import Path

import pytest

from wheelwatch_services.local import parallel
from wheelwatch_services.local.parallel import FILES_WORTH_PROCESSES, default_jobs, map_files

PATHS = [Path(str(number)) for number in range(FILES_WORTH_PROCESSES)]


class Work:
    """Evaluates an expression of `path`, also in a process that cannot import this file."""

    def __init__(self, expression):
        self.source = f"lambda path, os=__import__('os'), here={os.getpid()}: {expression}"

    def __call__(self, path):
        return eval(self.source)(path)

    def __reduce__(self):
        return eval, (self.source,)


def test_processes_share_the_files_and_keep_their_order():
    paths, pids = zip(*map_files(Work("(path, os.getpid())"), PATHS, 2), strict=True)
    assert list(paths) == PATHS
    assert len(set(pids)) == 2


def test_a_killed_worker_is_an_error():
    killed = Work(f"os.getpid() == here or os.kill(os.getpid(), {int(signal.SIGKILL)})")
    with pytest.raises(ChildProcessError, match="--jobs 1"):
        list(map_files(killed, PATHS, 2))


def test_large_files_are_not_read_side_by_side(tmp_path, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    small, large = tmp_path / "small", tmp_path / "large"
    small.touch()
    large.touch()
    os.truncate(large, parallel.BYTES_AT_ONCE * 2 // 5)
    assert default_jobs([small, tmp_path / "absent"]) == parallel.MOST_JOBS
    assert default_jobs([small, large]) == 2
