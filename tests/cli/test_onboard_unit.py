"""An onboard unit's recordings, from their files to cases, the audit and the console."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from starlette.testclient import TestClient

from tests.onboard import vehicle
from wheelwatch.files.model_file import read_model, write_model
from wheelwatch.files.recordings import read_recording, write_recording
from wheelwatch.files.site import write_site
from wheelwatch.files.unit import read_site_or_unit
from wheelwatch.onboard import wear
from wheelwatch.onboard.conicity import SHIPPED_MODEL
from wheelwatch.onboard.wear.verdict import judge_wear
from wheelwatch.records.conicity import ConicityModel
from wheelwatch.records.consist import Wheel
from wheelwatch.records.errors import InputError
from wheelwatch.records.recording import Recording
from wheelwatch.records.stages import Upload
from wheelwatch.records.wear import WearModel, WearRecord
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch_services.console.app import create_app
from wheelwatch_services.console.settings import ConsoleSettings
from wheelwatch_services.ingest.stage import ingest
from wheelwatch_services.local.audit import audit_passage
from wheelwatch_services.operations import queries
from wheelwatch_services.operations.site_health import notice_silence
from wheelwatch_services.operations.sites import list_sites
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.store.tokens import User, issue_token

WHEEL = Wheel(vehicle.NUMBER, 1, "left")
URL = "https://console.test"


def analyze(wheelwatch, folder, *recordings, text=vehicle.UNIT_FILE):
    paths = [folder / f"{number}.npz" for number in range(len(recordings))]
    for recording, path in zip(recordings, paths, strict=True):
        write_recording(recording, path)
    unit_file = vehicle.write_unit(folder, text)
    return wheelwatch("analyze", unit_file, *paths, "--store", folder / "store", "--json")


@pytest.fixture(scope="module")
def analysed(wheelwatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unit")
    too_fast = vehicle.later(vehicle.at_speed(vehicle.weaving(0.15), 250), minutes=1)
    recordings = (vehicle.flat(), vehicle.weaving(), vehicle.worn(), too_fast)
    results = analyze(wheelwatch, folder, *recordings).lines
    assert wheelwatch("site", "add", folder / "unit.toml", "--store", folder / "store").status == 0
    with closing(Stores.in_folder(folder / "store")) as stores:
        yield folder, stores, results


def test_each_kind_alerts_on_its_own_case(wheelwatch, analysed):
    folder, stores, (flat, weaving, worn, _) = analysed
    assert flat["wheels"][0]["length_mm"] == pytest.approx(1000 * vehicle.FLAT_M, rel=0.2)
    assert flat["alerts"][0]["citation"]["book"] == "gcu"
    assert [each["simulated_model"] for each in flat["onboard"]] == [True]
    assert weaving["alerts"][0]["condition"]["value"] == pytest.approx(vehicle.CONICITY, rel=0.2)
    record = WearRecord(vehicle.worn().sample_rate_hz, vehicle.worn().channels)
    alone = judge_wear(record, read_model(WearModel, wear.SHIPPED_MODEL))
    assert worn["alerts"][0]["condition"]["value"] == alone.life_left
    cases = queries.list_cases(stores.database, keeper="NORTH")
    assert {each.wheel for each in cases} == {WHEEL}
    assert all(each.alert.action.endswith("knows only simulated wheels.") for each in cases)
    levels = {each.alert.condition and each.alert.condition.name: each.level for each in cases}
    assert levels == {None: "stop", "conicity": "repair", "wear": alone.level}
    shown = wheelwatch("vehicle", vehicle.NUMBER, "--store", folder / "store").out
    assert all(words in " ".join(shown.split()) for words in ("flat", "Wear", "conicity not"))
    assert "(wear)" in wheelwatch("cases", "list", "--store", folder / "store").out
    table = wheelwatch(
        "analyze", folder / "unit.toml", folder / "1.npz", "--store", folder / "store"
    )
    assert "Conicity" in table.out
    assert "only simulated" in table.err


def test_record_outside_the_trained_range_is_never_healthy(analysed):
    _, stores, results = analysed
    assert (results[-1]["status"], results[-1]["alerts"]) == ("not_measured", [])
    assert "250 km/h" in results[-1]["reason"]
    latest = queries.wheel_trend(stores.database, WHEEL).conditions[-1]
    assert (latest.checked, latest.condition.value) == (False, None)
    assert "250 km/h" in latest.reason


def test_every_decision_replays(analysed):
    _, stores, results = analysed
    audits = [audit_passage(each["passage_id"], stores) for each in results]
    assert [d["replay"]["outcome"] for each in audits for d in each["decisions"]] == ["same"] * 4


@pytest.mark.parametrize("keeper", [None, "NORTH"])
def test_console_shows_each_kind(analysed, keeper):
    _, stores, results = analysed
    token = issue_token(stores.database, User("desk", "viewer", keeper), timedelta(hours=1))
    app = create_app(ConsoleSettings(address="0.0.0.0:8080", url=URL), stores)
    client = TestClient(app, URL, headers={"Authorization": f"Bearer {token}"})

    def shown(path):
        response = client.get(path)
        assert response.status_code == 200, path
        return response.text

    expected = ("Flat of", "Conicity 0.", "of life left", "250 km/h")
    wheel = f"/vehicles/{vehicle.NUMBER}/wheels/1/left"
    assert all(each in shown(wheel) for each in expected)
    assert all(each in shown("/") for each in expected[:3])
    assert "250 km/h" in shown(f"/vehicles/{vehicle.NUMBER}")
    assert ",conicity,0." in shown(f"/api{wheel}/readings.csv")
    for result, words in zip(results, expected, strict=True):
        train = f"/trains/{result['passage_id']}"
        assert words in shown(train)
        assert json.loads(shown(f"/api{train}"))["status"] == result["status"]
        for case in queries.cases_of_passage(stores.database, result["passage_id"]):
            assert words in shown(f"/cases/{case.id}")
    if keeper is None:
        assert all(each in shown("/trains") for each in expected)
        assert vehicle.UNIT_ID in shown(f"/sites/{vehicle.UNIT_ID}")


def test_unit_is_not_commissioned_or_missed_like_a_site(wheelwatch, analysed):
    folder, stores, _ = analysed
    store = ("--store", folder / "store")
    for command in ("learn", "calibrate"):
        assert "onboard unit" in wheelwatch("site", command, vehicle.UNIT_ID, *store).err
    assert "onboard unit" in wheelwatch("learn", folder / "unit.toml", folder / "0.npz", *store).err
    write_site(papers_layout(vehicle.UNIT_ID), folder / "site.toml")
    assert (
        "belongs to an onboard unit" in wheelwatch("site", "add", folder / "site.toml", *store).err
    )
    for command in ("demote", "promote"):
        assert wheelwatch("site", command, vehicle.UNIT_ID, *store).status == 0
    for days, notices in ((3, []), (8, ["silent"])):
        notice_silence(stores.database, stores.clock() + timedelta(days=days))
        (unit,) = list_sites(stores.database)
        assert (unit.state, [each.kind for each in unit.notices]) == ("live", notices)


@pytest.mark.parametrize(
    ("rate_hz", "samples", "cause"), [(5, 100, "sampled at 5 Hz"), (2000, 1_300_000, "10 minutes")]
)
def test_unit_has_limits_of_its_own(analysed, rate_hz, samples, cause):
    recording = Recording(rate_hz, {"box": np.zeros(samples, np.int8)})
    with pytest.raises(InputError, match=cause):
        ingest(Upload(vehicle.UNIT_ID, "long", recording), analysed[1])


def test_what_cannot_be_judged_says_why(wheelwatch, tmp_path):
    sound = vehicle.weaving(0.15)
    second = '[[sensors]]\nmethod = "conicity"\naxle = 2\nside = "left"\nchannels = "rear"\n'
    results = analyze(
        wheelwatch,
        tmp_path,
        sound,
        vehicle.at_speed(sound, np.linspace(50, 90, sound.samples)),
        vehicle.at_speed(sound, np.nan),
        replace(sound, channels={"box": sound.channels["lateral"]}),
        text=vehicle.UNIT_FILE + second,
    ).lines
    assert [each["status"] for each in results] == ["degraded", *["not_measured"] * 3]
    assert [each["status"] for each in results[0]["onboard"]] == ["clear", "not_measured"]
    causes = ("no channel rear", "must be steady", "no speed", "the model needs at least")
    for result, cause in zip(results, causes, strict=True):
        assert cause in result["reason"]


def test_own_model_is_archived_with_the_unit(wheelwatch, tmp_path):
    write_model(
        replace(read_model(ConicityModel, SHIPPED_MODEL), limit=0.1), tmp_path / "own.model"
    )
    text = vehicle.UNIT_FILE.replace('unit = "g"', 'unit = "g"\nmodel = "own.model"')
    (result,) = analyze(wheelwatch, tmp_path, vehicle.weaving(0.15), text=text).lines
    assert result["alerts"][0]["level"] == "repair"
    assert [each["simulated_model"] for each in result["onboard"]] == [False]
    (tmp_path / "own.model").unlink()
    with closing(Stores.in_folder(tmp_path / "store")) as stores:
        (decision,) = audit_passage(result["passage_id"], stores)["decisions"]
    assert decision["replay"]["outcome"] == "same"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"flats"', '"cracks"', "use one of flats, conicity, wear"),
        ("217-3", "217-4", "check digit"),
        ("0.92", "920", "wheel_diameter_m is '920'"),
        ("axle = 1", "axle = 3", "count 1 to 2"),
        ('"conicity"', '"flats"', "keep one"),
        ('["lateral"]', '["box"]', "used in two ways"),
        ('"gy", ', "", "3 in `gyroscopes`"),
        ('speed_unit = "km/h"', "", "together with speed_unit"),
        ('speed_channel = "speed"\nspeed_unit = "km/h"', "", "needs the speed"),
        ('unit = "g"', 'model = "none.model"', "cannot be read"),
    ],
)
def test_bad_unit_file_names_its_fault(wheelwatch, tmp_path, old, new, cause):
    unit_file = vehicle.write_unit(tmp_path, vehicle.UNIT_FILE.replace(old, new, 1))
    run = wheelwatch("site", "add", unit_file, "--store", tmp_path / "store")
    assert run.status != 0
    assert cause in " ".join(run.err.split())


def test_file_in_other_units_is_read_as_the_unit_file_describes_it(tmp_path):
    rows = "".join(f"{at / 100};9.80665;180;20\n" for at in range(50))
    (tmp_path / "r.csv").write_text(f"time;Lateral [m/s2];gx [deg/s];speed [m/s]\n{rows}")
    recording = read_recording(tmp_path / "r.csv", read_site_or_unit(vehicle.write_unit(tmp_path)))
    first = {name: values[0] for name, values in recording.channels.items()}
    assert first == pytest.approx({"lateral": 1, "gx": np.pi, "speed": 72})
