import csv

import pytest

from wheelwatch.studies.onboard.flats import study

OWN_BOOK = """
format_version = 1
name = "harbour"
version = "3"
source = "Instruction 12"
rules = [{ id = "flat", length_mm = "> 20" }]
"""


@pytest.fixture(scope="module")
def fleet(wheelwatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    run = wheelwatch("onboard", "simulate-flats", folder, "--wheels", 16, "--speed-kmh", 50)
    assert run.status == 0, run.err
    return folder, list(csv.DictReader((folder / "wheels.csv").read_text().splitlines()))


def true_mm(row):
    return [float(each) for each in row["flats_mm"].split("+")]


def judge(wheelwatch, folder, row, *options):
    wheel = ("--channel", row["channel"], "--wheel-diameter-m", row["wheel_diameter_m"])
    speed = ("--speed-kmh", row["speed_kmh"])
    return wheelwatch("onboard", "flats", folder / row["recording"], *wheel, *speed, *options)


def test_longest_flat_stops_the_train(wheelwatch, fleet):
    folder, rows = fleet
    row = max(rows, key=true_mm)
    (verdict,) = judge(wheelwatch, folder, row, "--json").lines
    assert (verdict["status"], verdict["polygon_order"]) == ("defect", None)
    assert [flat["length_mm"] for flat in verdict["flats"]] == pytest.approx(true_mm(row), rel=0.25)
    assert verdict["alert"]["level"] == "stop"
    (folder / "own.toml").write_text(OWN_BOOK)
    for book, name in (("korea-urban", "korea-urban"), (folder / "own.toml", "harbour")):
        assert f"stop under {name}" in judge(wheelwatch, folder, row, "--rule-book", book).out


def test_own_model_learns_the_workshops_ruler(wheelwatch, fleet, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr("wheelwatch.training.onboard.flats.own.STEPS", 20)
    folder, rows = fleet
    with (folder / "short.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        for row in rows:
            table.writerow(row | {"flats_mm": " ".join(f"{0.5 * mm:g}" for mm in true_mm(row))})
    train = ("onboard", "train-flats", folder / "short.csv", "--out", folder / "own.model")
    assert "0 of the wheels are beyond" in wheelwatch(*train, "--network", "lenet5").err
    assert "deep-svdd is right on" in wheelwatch(*train).err

    row = max(rows, key=true_mm)
    (shipped,) = judge(wheelwatch, folder, row, "--json").lines
    (own,) = judge(wheelwatch, folder, row, "--json", "--model", folder / "own.model").lines
    assert own["image_network"]["architecture"] == "deep-svdd"
    ratio = own["flats"][0]["length_mm"] / shipped["flats"][0]["length_mm"]
    assert ratio == pytest.approx(0.5, rel=0.15)


@pytest.mark.parametrize("with_torch", [False, True])
def test_quick_study_runs_what_it_can(wheelwatch, tmp_path, monkeypatch, with_torch):
    if with_torch:
        pytest.importorskip("torch")
    monkeypatch.setattr(study, "can_train", lambda: with_torch)
    (report,) = wheelwatch(
        "study", "onboard-flats-cnn", "--quick", "--json", "--out", tmp_path
    ).lines
    rows = {row["name"]: row for row in report["rows"]}
    assert all(
        (row["ours"], row["fair"]) != (None, None) or row["not_run"] for row in rows.values()
    )
    assert (rows["ResNet-20: accuracy"]["ours"] is not None) == with_torch
    assert rows["LeNet-5: accuracy"]["paper"] == 97
    assert rows["Shipped LeNet-5: AUC"]["ours"] > 0.7
    assert "--data" in rows["SIMPACK: length of a 30 mm flat"]["not_run"]
    assert len(report["figures"]) == 2
