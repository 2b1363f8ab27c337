import os
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile

from wheelwatch.files.recordings import write_recording
from wheelwatch_services.local import parallel
from wheelwatch_services.store.stores import Stores


def changed(recording, change, names=("acc2",)):
    channels = {**recording.channels, **{name: change(recording.channels[name]) for name in names}}
    return replace(recording, channels=channels)


def accelerometers(recording):
    return [name for name in recording.channels if name.startswith("acc")]


def middle_third(samples):
    return np.abs(np.linspace(-3, 3, len(samples))) < 1


FAULTS = {
    "dead": np.zeros_like,
    "stuck": lambda samples: np.where(middle_third(samples), 1234, samples),
    "gapped": lambda samples: np.where(middle_third(samples), np.nan, samples),
}


def places(entries):
    return [(each["axle"], each["side"]) for each in entries]


def verdict(line):
    """Return a result without the names and ids, which depend on the file."""
    alerts = [{**alert, "id": None} for alert in line["alerts"]]
    return {**line, "recording": None, "passage_id": None, "alerts": alerts}


def test_healthy_train_is_clear(analyze, yard):
    (line,) = analyze(yard / "healthy.npz").lines
    assert (line["recording"], line["status"], line["reason"]) == ("healthy.npz", "clear", None)
    assert (line["axles"], line["wheels"], line["alerts"]) == (10, [], [])
    assert line["speed_kmh"] == pytest.approx(90, rel=0.1)  # The train may brake or speed up.
    assert line["model"]["learned"]
    assert line["whole_passage"]["abnormal"] is False


@pytest.mark.parametrize(
    ("direction", "name", "rail"), [(1, "increasing", "left"), (-1, "decreasing", "right")]
)
def test_flat_is_found_on_its_wheel_in_either_direction(analyze, passage, direction, name, rail):
    (line,) = analyze(passage(50, direction)).lines
    assert (line["status"], line["direction"]) == ("defect", name)
    assert places(line["wheels"]) == places(line["alerts"]) == [(4, "left")]
    (wheel,) = line["wheels"]
    assert (wheel["defect"], wheel["rail"], wheel["clipped"]) == ("flat", rail, False)
    shortest_mm, longest_mm = wheel["length_interval_mm"]
    assert shortest_mm < wheel["length_mm"] < longest_mm
    assert wheel["length_mm"] == wheel["flats"][0]["length_mm"] == pytest.approx(50, rel=0.3)


def test_short_flat_is_watched_and_long_flat_stops_the_train(analyze, passage):
    lines = analyze(passage(27), passage(85)).lines
    assert [[each["level"] for each in line["alerts"]] for line in lines] == [["watch"], ["stop"]]


@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_channel_never_gives_clear(analyze, healthy, fault):
    (line,) = analyze(changed(healthy, FAULTS[fault])).lines
    assert (line["status"], line["alerts"]) == ("degraded", [])
    assert "acc2" in line["reason"]


@pytest.mark.parametrize("fault", FAULTS)
def test_flat_is_still_found_beside_a_faulty_channel(analyze, damaged, fault):
    (line,) = analyze(changed(damaged, FAULTS[fault], ["acc6"])).lines
    assert (line["status"], places(line["wheels"])) == ("defect", [(4, "left")])
    assert "acc6" in line["reason"]


def test_missing_channel_never_gives_clear(analyze, healthy):
    channels = {name: each for name, each in healthy.channels.items() if name != "acc7"}
    (line,) = analyze(replace(healthy, channels=channels)).lines
    assert line["status"] == "degraded"
    assert "acc7" in line["reason"]


def test_recording_with_every_accelerometer_dead_is_not_measured(analyze, healthy):
    (line,) = analyze(changed(healthy, np.zeros_like, accelerometers(healthy))).lines
    assert line["status"] == "not_measured"


def test_recording_with_no_train_is_not_measured(analyze, healthy):
    rng = np.random.default_rng(0)
    silent = changed(healthy, np.zeros_like, healthy.channels)
    noise = changed(silent, lambda each: rng.normal(0, 2, len(each)), accelerometers(healthy))
    (line,) = analyze(noise).lines
    assert line["status"] == "not_measured"
    assert "no train" in line["reason"]


def test_clipped_impact_is_a_lower_bound(analyze, passage):
    recording = passage(75)
    level = max(np.abs(samples).max() for samples in recording.channels.values()) // 5
    clipped = changed(recording, lambda each: each.clip(-level, level), accelerometers(recording))
    (line,) = analyze(clipped).lines
    (wheel,) = line["wheels"]
    assert wheel["clipped"]
    assert wheel["length_is_lower_bound"]
    assert [each["level"] for each in line["alerts"]] == ["stop"]


def test_flat_is_reported_by_rail_and_time_without_wheel_sensors(analyze, place, damaged):
    (placed,) = analyze(damaged).lines[0]["wheels"]
    (line,) = analyze(damaged, site=replace(place.site, wheel_sensors=())).lines
    (wheel,) = line["wheels"]
    assert (line["status"], line["axles"], wheel["axle"]) == ("defect", None, None)
    assert wheel["rail"] == "left"
    assert wheel["time_s"] == pytest.approx(placed["time_s"], abs=0.15)  # About one turn.
    assert wheel["length_mm"] == pytest.approx(50, rel=0.4)
    assert len(line["alerts"]) == 1


def test_unreadable_file_gets_its_own_result_and_the_others_go_on(analyze, yard, tmp_path):
    (tmp_path / "cut.npz").write_bytes((yard / "healthy.npz").read_bytes()[:5000])
    (tmp_path / "empty.csv").touch()
    bad = [tmp_path / name for name in ("cut.npz", "empty.csv", "absent.wav")]
    *refused, last = analyze(*bad, yard / "healthy.npz").lines
    assert last["status"] == "clear"
    for path, line in zip(bad, refused, strict=True):
        assert (line["recording"], line["status"]) == (path.name, "not_measured")
        assert path.name in line["reason"]
        assert line.keys() == last.keys()
    assert "is empty" in refused[1]["reason"]


def test_npz_csv_and_wav_give_the_same_verdict(analyze, damaged, tmp_path):
    table = np.column_stack(list(damaged.channels.values()))
    times_s = np.arange(damaged.samples) / damaged.sample_rate_hz
    header = ",".join(["time_s", *damaged.channels])
    rows = np.column_stack([times_s, table])
    np.savetxt(tmp_path / "p.csv", rows, "%.10g", ",", header=header, comments="")
    soundfile.write(tmp_path / "p.wav", table, int(damaged.sample_rate_hz))
    npz, csv, wav = map(verdict, analyze(damaged, tmp_path / "p.csv", tmp_path / "p.wav").lines)
    assert npz["status"] == "defect"
    assert npz == csv == wav


@pytest.mark.parametrize("files_worth_processes", [2, 1000])
def test_jobs_change_neither_the_results_nor_their_order(
    analyze, yard, monkeypatch, files_worth_processes
):
    monkeypatch.setattr(parallel, "FILES_WORTH_PROCESSES", files_worth_processes)
    paths = sorted((yard / "learn").iterdir(), reverse=True)
    lines = analyze(*paths, options=("--json", "--jobs", 2)).lines
    assert [line["recording"] for line in lines] == [path.name for path in paths]
    assert lines == analyze(*paths, options=("--json", "--jobs", 1)).lines


def test_alert_is_printed_every_time_but_recorded_once(analyze, damaged, store):
    first, copy = analyze(damaged, damaged).lines
    (again,) = analyze(damaged).lines
    assert first["alerts"] == copy["alerts"] == again["alerts"]
    with closing(Stores.in_folder(store)) as stores:
        recorded = [each.event_id for each in stores.database.events() if each.kind == "alert"]
    assert recorded == [first["alerts"][0]["id"]]


def test_passage_id_depends_on_site_and_start_time(analyze, place, healthy):
    timed = replace(healthy, started_at=datetime(2026, 5, 4, 3, 2, 1, tzinfo=UTC))
    lines = analyze(healthy, timed).lines + analyze(healthy, site=replace(place.site, id="b")).lines
    assert len({line["passage_id"] for line in lines}) == 3
    assert lines[1]["started_at"] == "2026-05-04T03:02:01+00:00"


def test_site_that_alarms_on_the_whole_passage_does_so(analyze, place, healthy):
    # Smoothing changes the spectrum as a whole, and adds no impact.
    unusual = changed(
        healthy, lambda x: np.convolve(x, [0.25] * 4, "same"), accelerometers(healthy)
    )
    (by_default,) = analyze(unusual).lines
    assert (by_default["status"], by_default["whole_passage"]["abnormal"]) == ("clear", True)

    site = replace(place.site, alarm_method="whole_passage")
    usual, alarm = analyze(healthy, unusual, site=site).lines
    assert (usual["status"], alarm["status"], alarm["wheels"]) == ("clear", "defect", [])
    assert places(alarm["alerts"]) == [(None, None)]


def test_whole_passage_site_is_never_clear_without_a_baseline(analyze, place, healthy):
    site = replace(place.site, id="not learned", alarm_method="whole_passage")
    (line,) = analyze(healthy, site=site).lines
    assert line["status"] == "degraded"
    assert "no baseline" in line["reason"]


def test_table_gives_the_finding_and_the_action(analyze, yard, tmp_path):
    run = analyze(yard / "damaged.npz", yard / "healthy.npz", tmp_path / "gone.npz", options=())
    assert "axle 4 left: flat" in run.out
    assert "3 recordings: 1 clear, 1 defect, 1 not measured." in run.out
    assert analyze(yard / "damaged.npz").lines[0]["alerts"][0]["action"] in run.out
    assert "3/3" in run.err


@pytest.mark.parametrize(
    ("name", "shown"),
    [("[red]:x:.npz", "[red]:x:.npz"), ("a\x1bc.npz", "a c.npz"), (b"\xff.npz", "\ufffd.npz")],
)
def test_file_name_is_shown_as_text(analyze, healthy, tmp_path, name, shown):
    path = tmp_path / os.fsdecode(name)
    try:
        path.touch()
    except OSError:
        pytest.skip("this file system refuses the name")
    write_recording(healthy, path)
    assert shown in analyze(path, options=()).out


def test_report_covers_every_file_and_leaves_the_json_alone(analyze, yard, tmp_path):
    report = tmp_path / "out" / "report.html"
    paths = (yard / "damaged.npz", tmp_path / "gone.npz")
    assert len(analyze(*paths, options=("--json", "--report", report)).lines) == 2
    assert all(word in report.read_text() for word in ("damaged.npz", "gone.npz", "<svg"))


def test_report_never_replaces_a_recording(analyze, yard, tmp_path):
    (tmp_path / "first.npz").write_text("samples")
    run = analyze(yard / "healthy.npz", options=("--report", tmp_path / "first.npz"))
    assert (run.status, (tmp_path / "first.npz").read_text()) == (1, "samples")
