"""What holds for every format that is read in a process of its own."""

import gzip
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from benchmarks.format_writers import START, WRITERS
from wheelwatch.files import formats
from wheelwatch.files.formats.isolation import client
from wheelwatch.files.recordings import describe_file, list_recordings, read_recording
from wheelwatch.files.signals import read_signals
from wheelwatch.records.errors import InputError

pytestmark = pytest.mark.xdist_group("formats")
each_format = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, counts):
    folder = tmp_path_factory.mktemp("formats")
    for name, write in WRITERS.items():
        write(folder / name, counts, 2000)
    return folder


def assert_same(recording, channels, rate_hz):
    assert recording.sample_rate_hz == rate_hz
    assert list(recording.channels) == list(channels)
    for name, values in channels.items():
        np.testing.assert_array_equal(recording.channels[name], values)


@each_format
def test_a_written_file_reads_back(tmp_path, site, name):
    rng = np.random.default_rng(list(name.encode()))
    for dtype in ("i2", "f4", "f8"):
        rate_hz = rng.choice([2048, 5000, 10240, 25600, 48000]).item()
        # Eighths are exact in every format.
        values = (rng.integers(-8000, 8000, (4, rng.integers(50, 700))) / 8).astype(dtype)
        WRITERS[name](
            tmp_path / name,
            dict(zip(["z", "WHEEL1", "acc2", "Acc1"], values, strict=True)),
            rate_hz,
        )
        expected = {"acc1": values[3], "acc2": values[2], "wheel1": values[1]}
        assert_same(read_recording(tmp_path / name, site), expected, rate_hz)


@each_format
def test_nothing_is_written_beside_the_file(folder, counts, name):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    recording = read_signals(folder / name, {"acc2": "acceleration"})
    assert_same(recording, {"acc2": counts["acc2"]}, 2000)
    assert recording.started_at == (START if name in ("p.tdms", "p.mf4", "p.lvm") else None)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@each_format
def test_a_wrong_ending_or_gzip_makes_no_difference(folder, tmp_path, site, counts, name):
    data = (folder / name).read_bytes()
    for other, content in {"a.dat": data, "b.h5": data, f"{name}.gz": gzip.compress(data)}.items():
        (tmp_path / other).write_bytes(content)
        assert_same(read_recording(tmp_path / other, site), counts, 2000)


@each_format
def test_text_under_this_ending_is_refused(tmp_path, name):
    (tmp_path / name).write_text("time,acc1\n" + "0,1\n" * 99)
    with pytest.raises(InputError, match=r"its ending|no dataset 58|not an LVM"):
        describe_file(tmp_path / name)


@each_format
def test_a_rate_that_contradicts_the_site_is_refused(folder, site, name):
    with pytest.raises(InputError, match="sampled at 2000 Hz, but the site file says 4000"):
        read_recording(folder / name, replace(site, sample_rate_hz=4000))


@each_format
def test_a_cut_file_is_never_taken_for_a_shorter_train(folder, tmp_path, site, counts, name):
    data, refused = (folder / name).read_bytes(), 0
    for length in np.random.default_rng(0).integers(1, len(data), 20):
        (tmp_path / name).write_bytes(data[:length])
        try:
            recording = read_recording(tmp_path / name, replace(site, sample_rate_hz=2000))
        except InputError:
            refused += 1
        else:
            assert_same(recording, {each: counts[each] for each in recording.channels}, 2000)
    assert refused >= 15


@each_format
def test_a_mutated_file_is_read_or_refused_by_name(folder, tmp_path, site, name):
    data, rng = np.fromfile(folder / name, np.uint8), np.random.default_rng(1)
    refusals = []
    for _ in range(25):
        damaged = data.copy()
        damaged[rng.choice(np.flatnonzero(data), 3)] = rng.integers(256, size=3)
        damaged.tofile(tmp_path / name)
        try:
            read_recording(tmp_path / name, site)
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(each.startswith(f"{tmp_path / name}: ") and each.isprintable() for each in refusals)


@pytest.mark.parametrize(
    ("ending", "cause"), [(signal.SIGSEGV, "crashed"), (signal.SIGPROF, "too long")]
)
def test_a_library_that_dies_costs_one_file(folder, site, counts, monkeypatch, ending, cause):
    monkeypatch.setattr(client, "_idle", [])
    with (  # noqa: PT012
        pytest.raises(InputError, match=f"p.tdms: is damaged.*{cause}"),
        formats.open_contents(folder / "p.tdms") as contents,
    ):
        read = contents.channels[0].read
        os.kill(read.func.__self__.process.pid, ending)
        read()
    assert not client._idle


def test_a_file_that_crashes_scipy_spoils_no_other(folder, tmp_path, site, counts):
    savemat(tmp_path / "p.mat", {"acc1": [1.0, 2.0]})
    data = bytearray((tmp_path / "p.mat").read_bytes())
    data[-24] = 0  # The samples' type, which SciPy takes as an index.
    (tmp_path / "p.mat").write_bytes(data)
    with pytest.raises(InputError, match="is damaged"):
        describe_file(tmp_path / "p.mat")
    assert_same(read_recording(folder / "v5.mat", site), counts, 2000)


def test_threads_read_side_by_side(folder, site, counts):
    with ThreadPoolExecutor(2) as pool:
        for recording in pool.map(lambda _: read_recording(folder / "p.tdms", site), range(12)):
            assert_same(recording, counts, 2000)
    while len(client._idle) > 1:
        client._idle.pop().stop()


def test_the_calling_process_imports_none_of_the_libraries(folder):
    script = (
        "import sys; from wheelwatch.files.recordings import describe_file;"
        "describe_file(sys.argv[1]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, folder / "p.tdms"], text=True)
    libraries = {"asammdf", "h5py", "lvm_read", "nptdms", "pyarrow", "pyuff", "scipy.io"}
    assert not libraries & set(modules.split())


@pytest.mark.parametrize("name", ["p.mf4", "p.uff", "p.lvm"])
def test_without_the_extra_the_message_says_how_to_get_it(folder, monkeypatch, name):
    for library in ("asammdf", "pyuff", "lvm_read"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"pip install '\.\[formats\]'"):
        describe_file(folder / name)


def test_a_folder_skips_what_loggers_leave_beside_a_recording(tmp_path):
    for name in ("p.tdms", "p.tdms_index", "q.lvm.pkl", "_SUCCESS", "p.consist.xlsx", "plot.m"):
        (tmp_path / name).write_text("x")
    assert list_recordings([tmp_path]) == [tmp_path / "p.tdms"]
