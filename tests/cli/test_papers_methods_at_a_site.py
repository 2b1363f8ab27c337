"""`learn`, `analyze` and `layouts` at a smooth site, where the papers' methods work."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from wheelwatch.files.defects import write_known_defects
from wheelwatch.files.recordings import write_recording
from wheelwatch.files.site import read_site, write_site
from wheelwatch.records.methods import WholePassageMethods
from wheelwatch.sim.passage import SimulatedSite, simulate_passage
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch.sim.track import Track
from wheelwatch.sim.traffic import random_train, with_wheel
from wheelwatch.sim.wheels import WheelFlat

pytestmark = pytest.mark.long

LAYOUT = papers_layout("smooth")
SITE = replace(LAYOUT, accelerometers=LAYOUT.accelerometers[1:3] + LAYOUT.accelerometers[5:7])
FLATS_MM = {"learn": [0] * 22 + [18, 19, 20, 21, 22, 56, 58, 60, 62, 64], "check": [0, 20, 60]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Single bogies that run backwards, so a flat on the left wheel is on the right rail."""
    folder, rng = tmp_path_factory.mktemp("smooth"), np.random.default_rng(0)
    bogie = random_train(rng, "alfa", 160, smooth=True)
    bogie = replace(bogie, wheelsets=bogie.wheelsets[:2], acceleration_m_s2=0.0, direction=-1)
    measured = {}
    for part, flats_mm in FLATS_MM.items():
        for number, flat_mm in enumerate(flats_mm):
            flats = (WheelFlat(flat_mm / 1000, 0.3),) if flat_mm else ()
            train = with_wheel(bogie, 1, 0, flats=flats)
            recording = simulate_passage(SimulatedSite(SITE, Track()), train, rng)
            write_recording(recording, folder / part / f"{number:02d}.npz")
            if part == "learn" and flats:
                measured[f"{number:02d}.npz"] = train.defects
    write_known_defects(measured, folder / "workshop.csv")
    return folder


@pytest.fixture
def site_file(tmp_path):
    def write(**methods):
        site = replace(SITE, whole_passage=WholePassageMethods(**methods))
        write_site(site, tmp_path / "site.toml")
        assert read_site(tmp_path / "site.toml") == site
        return tmp_path / "site.toml"

    return write


@pytest.fixture
def learn(wheelwatch, folder, tmp_path):
    """Learn the site, and return the arguments that then analyse the three fresh passages."""

    def run(site, measured=("--measured", folder / "workshop.csv"), says=""):
        store = ("--store", tmp_path / "store")
        learned = wheelwatch("learn", site, folder / "learn", *measured, *store)
        assert learned.status == 0, learned.err
        assert says in learned.err
        return "analyze", site, folder / "check", "--json", *store

    return run


@pytest.mark.parametrize(
    "methods",
    [
        {"severity": "svm_raw", "order_by_aic": True},
        {"features": "arx", "severity": "svm", "kernel": "linear"},
        {"features": "cwt", "severity": "kmeans", "protocol": "published", "cutoff_hz": 500},
        {"features": "pca", "severity": "kmeans_damaged"},
    ],
    ids=lambda each: each.get("features", "ar"),
)
def test_chosen_methods_are_learned_and_shown(wheelwatch, site_file, learn, methods):
    healthy, short, long = (
        line["whole_passage"] for line in wheelwatch(*learn(site_file(**methods))).lines
    )
    assert healthy["severity"] == 0 < short["severity"] < long["severity"]
    assert long["abnormal"]


def test_side_of_the_defect_allows_for_the_direction(wheelwatch, site_file, learn):
    lines = wheelwatch(*learn(site_file(features="pca"))).lines
    sides = [(line["whole_passage"]["rail"], line["whole_passage"]["side"]) for line in lines]
    assert (sides[0], sides[-1]) == ((None, None), ("right", "left"))


def test_judging_a_passage_needs_no_scikit_learn(site_file, learn):
    arguments = learn(site_file(severity="svm"))
    script = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from wheelwatch_services.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    assert '"severity": 2' in subprocess.run(command, capture_output=True, text=True).stdout


def test_svm_without_measurements_is_left_out_and_the_rest_is_learned(wheelwatch, site_file, learn):
    arguments = learn(site_file(severity="svm"), measured=(), says="give more with --measured")
    verdict = wheelwatch(*arguments).lines[-1]["whole_passage"]
    assert (verdict["abnormal"], verdict["severity"]) == (True, None)


def test_baseline_of_other_methods_is_not_used(wheelwatch, site_file, learn):
    arguments = learn(site_file())
    site_file(cutoff_hz=500)
    run = wheelwatch(*arguments)
    assert "[whole_passage] of site 'smooth' has changed" in run.err
    assert [line["whole_passage"] for line in run.lines] == [None] * 3


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ('features = "fft"', "ar, arx, cwt, pca"),
        ("order = 0", "greater than or equal to 1"),
        ("severity_limits_mm = [50, 25]", "rising order"),
        ('features = "arx"', "second accelerometer"),
    ],
)
def test_impossible_methods_are_refused(wheelwatch, tmp_path, setting, remedy):
    path = tmp_path / "site.toml"
    write_site(replace(SITE, accelerometers=SITE.accelerometers[:1]), path)
    path.write_text(f"{path.read_text()}\n[whole_passage]\n{setting}\n")
    run = wheelwatch("analyze", path, "p.npz", "--store", tmp_path / "store")
    assert (run.status, remedy in run.err) == (1, True)


def test_layouts_finds_that_plain_flats_need_fewer_sensors(wheelwatch, folder, site_file):
    measured = ("--measured", folder / "workshop.csv")
    (advice,) = wheelwatch("layouts", site_file(), folder / "learn", *measured, "--json").lines
    for judge in ("per_wheel", "svm"):
        everything, *_ = advice[judge]["layouts"]
        assert everything["accuracy_percent"] >= 80
        assert len(advice[judge]["fewest"]["channels"]) < len(everything["channels"]) == 4
