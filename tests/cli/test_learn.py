from contextlib import closing
from dataclasses import replace

import pytest

from wheelwatch.files.recordings import write_recording
from wheelwatch.files.site import write_site
from wheelwatch_services.store.stores import Stores


def live_model(store):
    with closing(Stores.in_folder(store)) as stores:
        return stores.archive.model(stores.database.live_model_id("yard"))


@pytest.fixture
def learn(wheelwatch, yard, store, tmp_path):
    def run(*arguments, measured=None):
        if measured:
            (tmp_path / "workshop.csv").write_text(f"recording,axle,side,length_mm\n{measured}")
            arguments += ("--measured", tmp_path / "workshop.csv")
        return wheelwatch("learn", yard / "site.toml", *arguments, "--store", store)

    return run


def test_analyze_says_when_it_uses_the_general_model(analyze, place, damaged):
    assert "general model" not in analyze(damaged).err
    run = analyze(damaged, site=replace(place.site, id="elsewhere"))
    (line,) = run.lines
    assert "general model" in run.err
    assert (line["model"]["learned"], line["whole_passage"]) == (False, None)
    assert [(wheel["axle"], wheel["side"]) for wheel in line["wheels"]] == [(4, "left")]


def test_passages_with_a_flat_stay_out_of_the_baseline(store):
    learning = live_model(store).learning
    assert learning.healthy_passages == learning.passages - 2


def test_passage_with_a_faulty_sensor_stays_out_of_the_baseline(learn, yard, store, passage):
    recording = passage(seed=7)
    recording.channels["acc3"][:] = 0
    write_recording(recording, store.parent / "dead.npz")
    assert learn(yard / "healthy.npz", store.parent / "dead.npz").status == 0
    assert live_model(store).learning.healthy_passages == 1


def test_site_with_sensors_on_one_rail_still_gets_a_baseline(wheelwatch, place, yard, tmp_path):
    write_site(
        replace(place.site, accelerometers=place.site.accelerometers[:4]), tmp_path / "s.toml"
    )
    assert wheelwatch("learn", tmp_path / "s.toml", yard / "learn", "--store", tmp_path).status == 0
    assert live_model(tmp_path).baseline is not None


def test_model_depends_on_neither_order_nor_copies_nor_jobs(learn, analyze, yard, tmp_path):
    before = analyze(yard / "healthy.npz").lines[0]["model"]
    paths = sorted((yard / "learn").iterdir(), reverse=True)
    (tmp_path / "copy.npz").write_bytes(paths[0].read_bytes())
    assert learn(*paths, tmp_path / "copy.npz", "--jobs", 2).status == 0
    assert analyze(yard / "healthy.npz").lines[0]["model"] == before


def test_too_few_passages_still_teach_the_per_wheel_detector(learn, yard, store, tmp_path):
    run = learn(yard / "healthy.npz", yard / "damaged.npz", tmp_path / "absent.npz")
    assert run.status == 0
    assert "No whole-passage baseline" in run.err
    assert "nor a sensor fault, but it needs 20" in run.err
    assert f"Left out {tmp_path / 'absent.npz'}" in run.err
    model = live_model(store)
    assert (model.baseline, model.learning.passages) == (None, 2)


def test_workshop_measurements_correct_the_lengths(learn, analyze, yard):
    def length_mm():
        return analyze(yard / "damaged.npz").lines[0]["wheels"][0]["length_mm"]

    before_mm = length_mm()
    assert learn(yard / "learn", measured="00,4,left,60\n01.NPZ,4,left,60\n").status == 0
    assert length_mm() > before_mm


@pytest.mark.parametrize(
    ("measured", "message"),
    [
        ("other.npz,4,left,50", "'other.npz', which is not among the recordings"),
        ("damaged.npz,11,left,50", "axle 11, but the train has 10"),
    ],
)
def test_impossible_measurement_is_refused_and_the_model_kept(
    learn, yard, store, measured, message
):
    before = live_model(store).learning
    run = learn(yard / "damaged.npz", measured=measured)
    assert run.status == 1
    assert message in run.err
    assert live_model(store).learning == before


def test_nothing_is_learned_from_unreadable_files(learn, store, tmp_path):
    run = learn(tmp_path / "absent.npz")
    assert run.status == 1
    assert "nothing was learned" in run.err
    assert live_model(store).baseline is not None


def test_model_of_another_layout_is_set_aside_with_a_warning(analyze, place, healthy):
    first, *others = place.site.accelerometers
    moved = replace(place.site, accelerometers=(replace(first, position_m=-0.1), *others))
    run = analyze(healthy, site=moved)
    assert "have changed since it was learned (acc1)" in run.err
    assert not run.lines[0]["model"]["learned"]


def test_order_of_sensors_in_the_site_file_does_not_matter(analyze, place, healthy):
    reordered = replace(place.site, accelerometers=place.site.accelerometers[::-1])
    (line,) = analyze(healthy, site=reordered).lines
    assert line["whole_passage"] == analyze(healthy).lines[0]["whole_passage"]


def test_model_learned_with_an_earlier_general_model_still_works(analyze, store, damaged):
    model = live_model(store)
    learning = replace(model.learning, general_model_id="earlier")
    with closing(Stores.in_folder(store)) as stores:
        earlier = replace(model, general_model_id="earlier", learning=learning)
        stores.database.set_live_model("yard", stores.archive.put_model(earlier))
        run = analyze(damaged)
        (line,) = run.lines
        assert stores.archive.model(line["model"]["id"]).general_model_id == model.general_model_id
    assert (line["status"], line["model"]["learned"]) == ("defect", True)
    assert "run `wheelwatch learn` again" in run.err


def test_both_commands_share_a_default_store(wheelwatch, yard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WHEELWATCH_STORE", raising=False)
    (tmp_path / "p.npz").write_bytes((yard / "healthy.npz").read_bytes())
    assert wheelwatch("learn", yard / "site.toml", ".").status == 0
    # The store is now inside the folder of recordings, and must not be taken for some.
    (line,) = wheelwatch("analyze", yard / "site.toml", ".", "--json").lines
    assert line["model"]["learned"]
