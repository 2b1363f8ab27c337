import subprocess
import sys
import tracemalloc
import zipfile
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from wheelwatch.files.recordings import (
    describe_file,
    list_recordings,
    read_recording,
    write_recording,
)
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import check_recording_shape
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import Accelerometer, Site


@pytest.fixture
def npz(tmp_path):
    def save(**arrays):
        np.savez_compressed(tmp_path / "p.npz", **arrays)
        return tmp_path / "p.npz"

    return save


def one_sensor(channel="acc1", **fields):
    return Site("yard", (Accelerometer(channel, "left", 0.0, **fields),))


def test_a_written_recording_reads_back_with_its_type_and_start(tmp_path, site, counts):
    start = datetime(2025, 3, 1, 12, 0, 0, 250, UTC)
    write_recording(Recording(51200 / 3, counts, start), tmp_path / "p.npz")
    recording = read_recording(tmp_path / "p.npz", site)
    assert (recording.sample_rate_hz, recording.started_at) == (51200 / 3, start)
    assert_equal(recording.channels, counts)
    assert recording.channels["acc1"].dtype == np.int16
    assert_equal(np.load(tmp_path / "p.npz")["acc2"], counts["acc2"])


def test_channels_get_the_sites_names_and_an_absent_one_is_left_out(npz, site, counts):
    column = counts["acc2"].astype(">i2")[:, None]
    path = npz(**{" ACC2": column, "spare": counts["acc1"], "fs": [1e4]})
    channels = read_recording(path, site).channels
    assert list(channels) == ["acc2"]
    assert_array_equal(channels["acc2"], counts["acc2"], strict=True)


def test_the_sites_rate_serves_a_file_without_one_and_must_not_contradict(npz, site, counts):
    site = replace(site, sample_rate_hz=5000)
    assert read_recording(npz(**counts), site).sample_rate_hz == 5000
    with pytest.raises(InputError, match="sampled at 10000 Hz, but the site file says 5000 Hz"):
        read_recording(npz(**counts, sample_rate_hz=10000), site)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"left": [1, 2], "wheel1": [0, 1], "fs": 1e4}, "none of .*only 'left', 'wheel1'"),
        ({"acc1": [1, 2]}, "states no sample rate"),
        ({"acc1": [1, 2], "sample_rate_hz": np.nan}, "'sample_rate_hz' is 'nan'"),
        ({"acc1": [1, 2], "fs": 1000}, "sampled at 1000 Hz, outside 2000 to 50000"),
        ({"acc1": [1, 2], "acc2": [1, 2, 3], "fs": 1e4}, "2 samples and 'acc2' has 3"),
        ({"acc1": [1, 2], "ACC1": [1, 2], "fs": 1e4}, "2 channels named 'acc1'"),
        ({"acc1": [], "fs": 1e4}, "no samples"),
        ({"acc1": np.ones((3, 3, 3)), "fs": 1e4}, r"'acc1' is left out.*3 x 3 x 3"),
        ({"acc1": [1, 2], "fs": 1e4, "started_at": "noon"}, "started_at is 'noon'"),
        ({"acc1": [1, 2], "frequency_hz": [0, 5], "fs": 1e4}, "is a spectrum"),
    ],
)
def test_an_unusable_archive_is_refused_with_its_cause(npz, site, arrays, message):
    with pytest.raises(InputError, match=rf"p\.npz: .*{message}"):
        read_recording(npz(**arrays), site)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.npz", None, "No such file"),
        ("p.npz", b"", "is empty"),
        ("p.npz", b"acc1,acc2", "not an .npz archive"),
        ("p.wav", b"acc1,acc2", "not a WAV file"),
        ("p.csv", "acc1\n1\n".encode("utf-16-le"), "zero bytes"),
        ("p.d7d", b"data", "'.d7d' is not read"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, site, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_recording(tmp_path / name, site)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_matrix_is_read_by_its_names_or_in_site_order(npz, site, counts, order):
    rows = np.array(list(counts.values()), order=order)
    for arrays in ({"data": rows}, {"data": rows[::-1].T, "names": list(counts)[::-1]}):
        recording = read_recording(npz(**arrays, fs=1e4), site)
        np.testing.assert_equal(dict(recording.channels), counts)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_array_of_many_blocks_is_read_whole_and_checked(tmp_path, site, save):
    values = np.arange(400_000, dtype=">i4") // 50
    save(tmp_path / "p.npz", acc1=values, fs=1e4)
    assert np.array_equal(read_recording(tmp_path / "p.npz", site).channels["acc1"], values)
    data = bytearray((tmp_path / "p.npz").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "p.npz").write_bytes(data)
    with pytest.raises(InputError, match="is damaged"):
        read_recording(tmp_path / "p.npz", site)


def test_a_pickle_is_never_loaded(npz, site, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(InputError, match="'acc1' is left out: it is a pickle"):
        read_recording(npz(acc1=np.array([Trap(), Trap()]), fs=1e4), site)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("clock", [{}, {"time_s": np.zeros(7_300_000, np.int8)}])
def test_an_overlong_compressed_recording_is_refused_unread(npz, site, clock):
    path = npz(acc1=np.zeros(7_300_000, np.int8), sample_rate_hz=2000, **clock)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 60 minutes"):
        read_recording(path, site)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2_000_000


@pytest.mark.parametrize(("listed_bytes", "message"), [(8 * 10**9, "2 GB"), (128, "shorter than")])
def test_a_huge_array_is_refused_from_its_headers(tmp_path, listed_bytes, message):
    with zipfile.ZipFile(tmp_path / "p.npz", "w") as archive:
        with archive.open("acc1.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**9,)}
            np.lib.format.write_array_header_1_0(member, header)
        archive.getinfo("acc1.npy").file_size = listed_bytes
    with pytest.raises(InputError, match=message):
        describe_file(tmp_path / "p.npz")


@pytest.mark.parametrize(
    ("field", "last", "beyond"),
    [
        ("channels", 32, 33),
        ("samples", 7_200_000, 7_200_001),
        ("sample_rate_hz", 2000, 1999),
        ("sample_rate_hz", 50_000, 50_001),
        ("sample_rate_hz", 2000, np.nan),
        ("size_bytes", 2 * 10**9, 2 * 10**9 + 1),
    ],
)
def test_each_limit_includes_its_last_value(field, last, beyond):
    shape = {"channels": 1, "samples": 1, "sample_rate_hz": 2000, "size_bytes": 2}
    check_recording_shape(**shape | {field: last})
    with pytest.raises(InputError):
        check_recording_shape(**shape | {field: beyond})


@pytest.mark.parametrize(
    ("label", "fields", "m_s2"),
    [
        ("acc1 [g]", {}, 2 * 9.80665),
        ("acc1_mg", {}, 2 * 9.80665e-3),
        ("acc1 (m/s²)", {"unit": "g"}, 2),
        ("acc1 [g]", {"scale": 9.81}, 2 * 9.81),
        ("acc1 [g]", {"scale": -1}, -2 * 9.80665),
        ("acc1 [V]", {"scale": 100}, 200),
        ("acc1 [m/s2]", {"scale": 0.3}, 0.6),
    ],
)
def test_a_stated_unit_is_reconciled_with_the_sites(npz, label, fields, m_s2):
    site = one_sensor(**fields)
    values = read_recording(npz(**{label: [2, 2], "fs": 1e4}), site).channels["acc1"]
    assert_allclose(values * site.accelerometers[0].m_s2_per_count, m_s2, rtol=1e-6)


@pytest.mark.parametrize(
    ("unit", "scale", "message"),
    [
        ("g", 0.3, "remove the scale"),
        ("m/s2", 0.3, "remove the scale"),
        ("V", 1, "set its scale"),
        ("mm/s", 1, "not an acceleration"),
    ],
)
def test_a_unit_that_contradicts_the_site_is_refused(npz, unit, scale, message):
    with pytest.raises(InputError, match=f"'acc1' is in '{unit}'.*{message}"):
        read_recording(npz(acc1=[0.5, 2], fs=1e4, unit=unit), one_sensor(scale=scale))


@pytest.mark.parametrize(
    ("subtype", "factor", "number_type"),
    [("PCM_16", 1, "i2"), ("PCM_24", 256, "i4"), ("PCM_32", 1, "i4"), ("FLOAT", 1, "f4")],
)
def test_wav_samples_are_counts_in_site_order(tmp_path, site, counts, subtype, factor, number_type):
    # libsndfile stores the upper 24 bits of an int32.
    frames = np.column_stack(list(counts.values())).astype(number_type) * factor
    soundfile.write(tmp_path / "p.WAV", frames, 10000, subtype)
    recording = read_recording(tmp_path / "p.WAV", site)
    assert recording.sample_rate_hz == 10000
    assert_equal(recording.channels, counts)


def test_wav_channels_go_by_number_and_are_never_guessed(tmp_path):
    frames = np.random.default_rng(0).integers(-999, 999, (200_000, 3), np.int16)
    soundfile.write(tmp_path / "p.wav", frames, 10000)
    channels = read_recording(tmp_path / "p.wav", one_sensor("CH2")).channels
    assert_equal(channels, {"CH2": frames[:, 1]})
    with pytest.raises(InputError, match="3 channels without names, but the site has 1"):
        read_recording(tmp_path / "p.wav", one_sensor("acc2"))


def test_a_cut_wav_is_not_taken_for_a_shorter_train(tmp_path):
    soundfile.write(tmp_path / "p.wav", np.zeros(1000, np.int16), 10000)
    (tmp_path / "p.wav").write_bytes((tmp_path / "p.wav").read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short, with 1500 of 2000 bytes"):
        describe_file(tmp_path / "p.wav")


def test_a_folder_lists_all_that_could_be_a_recording(tmp_path):
    kept = ["a.npz", "b.tdms", "day2/c.wav", "empty.csv", "titled.csv"]
    skipped = ["site.toml", ".a.npz", "README.md", "truth.csv", "trains.csv", "store/m.npz"]
    for name in kept + skipped:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "truth.csv").write_text("Recording;Axle;Side;Length_mm\n")
    (tmp_path / "trains.csv").write_text("recording,train,speed_kmh,axles\n")
    (tmp_path / "titled.csv").write_text("recording of 24 axles\nacc1\n1\n")
    (tmp_path / "day2" / "loop").symlink_to(tmp_path)
    named = [tmp_path, tmp_path / "a.npz", tmp_path / "absent.npz"]
    listed = list_recordings(named, exclude=[tmp_path / "store"])
    assert listed == [tmp_path / name for name in [*kept, "absent.npz"]]


def test_a_folder_without_recordings_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no recordings"):
        list_recordings([tmp_path])


def test_a_format_imports_only_its_own_library(npz):
    script = (
        "import sys; from wheelwatch.files.recordings import describe_file;"
        "describe_file(sys.argv[1]); print({'pyarrow', 'soundfile'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, npz(acc1=[1, 2])]
    assert subprocess.check_output(command, text=True).strip() == "set()"
