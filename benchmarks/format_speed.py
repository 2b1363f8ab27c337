"""Times the reading of each format beside its library's ordinary read of the whole file.

Ours also matches names, checks limits and clocks, and brings the samples from the reading process,
whose processor time is counted. The files are in the page cache.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.format_writers import WRITERS
from benchmarks.harness import Row, report
from wheelwatch.files.recordings import read_recording
from wheelwatch.records.site import Accelerometer, Site

RATE_HZ = 10_000
CHANNELS = 8
SMALL_S, LARGE_S, LARGE_TEXT_S = 1, 60, 15
# The system counts another process's time in steps of 10 ms.
SHORTEST_TIMING_S = 0.25


def _read_mat5(path: Path) -> object:
    from scipy.io import loadmat

    return loadmat(path)


def _read_hdf5(path: Path) -> object:
    import h5py

    with h5py.File(path) as file:
        return [dataset[()] for dataset in file.get("run", file).values()]


def _read_tdms(path: Path) -> object:
    from nptdms import TdmsFile

    return [channel[:] for channel in TdmsFile.read(path)["run"].channels()]


def _read_parquet(path: Path) -> object:
    from pyarrow.parquet import read_table

    return [column.to_numpy() for column in read_table(path).columns]


def _read_mdf(path: Path) -> object:
    from asammdf import MDF

    with MDF(path) as mdf:
        return list(mdf.iter_channels())


def _read_uff(path: Path) -> object:
    from pyuff import UFF

    return UFF(str(path)).read_sets()


def _read_lvm(path: Path) -> object:
    import lvm_read

    return lvm_read.read(str(path), read_from_pickle=False, dump_file=False)


PEERS = {
    "v5.mat": ("MATLAB 5", "scipy.io", _read_mat5),
    "v73.mat": ("MATLAB 7.3", "h5py", _read_hdf5),
    "p.h5": ("HDF5", "h5py", _read_hdf5),
    "p.tdms": ("TDMS", "npTDMS", _read_tdms),
    "p.parquet": ("Parquet", "pyarrow", _read_parquet),
    "p.mf4": ("MDF 4", "asammdf", _read_mdf),
    "p.uff": ("UFF58", "pyuff", _read_uff),
    "p.lvm": ("LVM", "lvm_read", _read_lvm),
}


def rows() -> Iterator[Row]:
    names = [f"acc{number + 1}" for number in range(CHANNELS)]
    site = Site("yard", tuple(Accelerometer(name, "left", at) for at, name in enumerate(names)))
    signals = np.random.default_rng(0).normal(0, 20, (CHANNELS, LARGE_S * RATE_HZ)).astype("f4")
    with TemporaryDirectory() as folder:
        for name, (title, library, peer) in PEERS.items():
            path = Path(folder) / name
            for seconds in (SMALL_S, LARGE_TEXT_S if name in ("p.uff", "p.lvm") else LARGE_S):
                channels = dict(zip(names, signals[:, : seconds * RATE_HZ], strict=True))
                WRITERS[name](path, channels, RATE_HZ)
                ours, theirs = partial(read_recording, path, site), partial(peer, path)
                if seconds == SMALL_S:
                    ours(), theirs()  # The first calls import.
                ours_ms, peer_ms = _time_ms(ours), _time_ms(theirs)
                yield Row(
                    f"read {title}, {CHANNELS} x {seconds} s, beside {library}",
                    f"{peer_ms / ours_ms:.1f}x: {ours_ms:.1f} vs {peer_ms:.1f} ms",
                )


def _time_ms(function: Callable[[], object]) -> float:
    children = psutil.Process().children()

    def spent_s() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    started_s, calls = spent_s(), 0
    while (elapsed_s := spent_s() - started_s) < SHORTEST_TIMING_S:
        function()
        calls += 1
    return 1e3 * elapsed_s / calls


if __name__ == "__main__":
    raise SystemExit(report("Reading each format", rows()))
