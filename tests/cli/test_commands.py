import csv
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from wheelwatch.files.defects import read_known_defects
from wheelwatch.files.recordings import read_recording
from wheelwatch.files.site import read_site
from wheelwatch_services.cli import demo


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def _with_imports(*arguments):
    script = "from wheelwatch_services.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return run.stdout, {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_one_file_loads_no_slow_library_that_it_can_do_without(yard, store):
    out, imported = _with_imports(
        "analyze", yard / "site.toml", yard / "damaged.npz", "--store", store
    )
    assert "defect" in out
    assert "numba" in imported
    assert not imported & {
        "scipy.signal",
        "scipy.stats",
        "sklearn",
        "pyarrow",
        "polars",
        "matplotlib",
    }


def test_help_loads_no_numeric_library():
    out, imported = _with_imports("--help")
    assert "analyze" in out
    assert "typer" in imported
    assert not imported & {
        "numpy",
        "scipy",
        "numba",
        "onnxruntime",
        "pyarrow",
        "polars",
        "sqlalchemy",
    }


def test_version_is_the_package_s(wheelwatch):
    assert wheelwatch("--version").out == f"wheelwatch {version('wheelwatch')}\n"


@pytest.mark.parametrize("command", ["learn", "analyze"])
def test_bad_input_gives_one_line_and_no_store(wheelwatch, tmp_path, command):
    run = wheelwatch(command, tmp_path / "[b]site.toml", "p.npz", "--store", tmp_path / "store")
    assert (run.status, run.out) == (1, "")
    (line,) = run.err.splitlines()
    assert line.startswith(f"wheelwatch: {tmp_path / '[b]site.toml'}: cannot be read")
    assert not (tmp_path / "store").exists()


def test_store_that_is_a_file_is_refused(wheelwatch, yard):
    run = wheelwatch("analyze", yard / "site.toml", "p.npz", "--store", yard / "healthy.npz")
    assert run.status == 1
    assert "cannot be a store" in run.err


def test_inspect_lists_the_channels(wheelwatch, yard, healthy):
    (description,) = wheelwatch("inspect", yard / "healthy.npz", "--json").lines
    assert [channel["name"] for channel in description["channels"]] == list(healthy.channels)


def test_simulate_writes_recordings_with_their_truth(wheelwatch, tmp_path):
    counts = ("--learn", 1, "--check", 2, "--learn-flat-share", 0, "--flat-share", 1)
    assert wheelwatch("simulate", tmp_path, *counts, "--sample-rate-hz", 5000).status == 0
    truth = read_known_defects(tmp_path / "truth.csv")
    with_flat = {name for name in truth if any(each.defect == "flat" for each in truth[name])}
    assert with_flat == {path.name for path in (tmp_path / "check").iterdir()}

    site = read_site(tmp_path / "site.toml")
    trains = list(csv.DictReader((tmp_path / "trains.csv").read_text().splitlines()))
    assert len(trains) == 3
    for train in trains:
        recording = read_recording(next(tmp_path.rglob(train["recording"])), site)
        pulses = recording.channels["wheel1"]
        assert (pulses[1:] > pulses[:-1]).sum() == int(train["axles"])
        assert recording.sample_rate_hz == 5000


def test_simulate_repeats_for_a_seed_with_any_number_of_jobs(wheelwatch, tmp_path):
    for name, seed, jobs in (("a", 3, 1), ("b", 3, 2), ("c", 4, 2)):
        options = ("--learn", 1, "--check", 1, "--seed", seed, "--jobs", jobs)
        assert wheelwatch("simulate", tmp_path / name, *options).status == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


@pytest.mark.parametrize("command", [("simulate",), ("demo", "--out")], ids=lambda each: each[0])
def test_folder_in_use_is_left_alone(wheelwatch, tmp_path, command):
    (tmp_path / "site.toml").write_text("mine")
    run = wheelwatch(*command, tmp_path)
    assert run.status == 1
    assert "name a new or empty folder" in run.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_demo_finds_most_of_its_flats_and_draws_them(wheelwatch, tmp_path, monkeypatch):
    # .ci/run runs the demo at its full size, from the wheel.
    monkeypatch.setattr(demo, "_TRAFFIC", {"learn": (1, 0), "check": (3, 1)})
    first, run = (wheelwatch("demo", "--out", tmp_path) for _ in range(2))
    assert (run.status, run.out) == (0, first.out), run.err
    assert "Writing over the earlier demo" in run.err
    found, real = map(int, re.search(r"Found (\d+) of (\d+)", run.out).groups())
    truth = read_known_defects(tmp_path / "truth.csv")
    assert real == len(
        {
            (name, defect.axle, defect.side)
            for name, defects in truth.items()
            for defect in defects
            if name.startswith("check") and defect.defect == "flat"
        }
    )
    assert found > real / 2
    assert "<svg" in (tmp_path / "report.html").read_text()
