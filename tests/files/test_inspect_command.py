import json
import tomllib

import numpy as np
import pytest

from wheelwatch.files.description import outline_file
from wheelwatch.files.recordings import read_recording
from wheelwatch.files.site import read_site
from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.inspect import inspect


def test_json_has_null_for_what_the_file_does_not_state(tmp_path, capsys):
    np.savez(tmp_path / "p.npz", acc1=np.array([0.3, np.nan, -2], np.float32))
    inspect(tmp_path / "p.npz", json=True)
    stated = {"name": "acc1", "unit": None, "sample_rate_hz": None, "samples": 3}
    assert json.loads(capsys.readouterr().out) == {
        "channels": [stated | {"missing": 1, "lowest": -2, "highest": 0.3}],
        "started_at": None,
        "notes": [],
    }


def test_the_table_takes_any_rate_and_shows_names_as_text(tmp_path, capsys):
    (tmp_path / "p.csv").write_text("time_s,[/b]x [g],\x1b[2J\n0,1,2\n0.5,3,4\n1,5,6\n")
    inspect(tmp_path / "p.csv", json=False)
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].split() == ["[/b]x", "g", "2", "3", "1.500", "0", "1", "5"]
    assert lines[2].startswith(r"'\x1b[2J'")


@pytest.fixture
def passage(tmp_path):
    rng = np.random.default_rng(0)
    pulses = (np.arange(3000) % 500 < 40).astype(float)
    acc = rng.normal(0, 1, 3000)
    acc[1234], acc[2000:2100] = 50, np.nan
    counts = rng.normal(0, 600, 3000).astype(np.int16)
    counts[1234] = 30000
    arrays = {"acc1 [g]": acc, "acc2": counts, "fs": 5000}
    arrays |= {"d0": pulses, "d1 [V]": 24 * pulses + rng.normal(0, 0.3, 3000)}
    arrays |= {"rail [°C]": rng.normal(20, 1, 3000), "spare": np.zeros(3000), "gps": [1.0, 5, 3]}
    np.savez(tmp_path / "p.npz", **arrays)
    return tmp_path / "p.npz"


def completed(text, keep=None):
    answers = {"id": '"yard"', "position_m": "1.5", "rail": '"left"', "mount": '"rail"'}
    for key, answer in (answers | {"unit": '"g"', "scale": "0.01"}).items():
        text = text if key == keep else text.replace(f'\n{key} = "?"', f"\n{key} = {answer}")
    return text


def test_a_completed_draft_reads_its_recording(passage, tmp_path):
    inspect(passage, draft_site=tmp_path / "site.toml")
    (tmp_path / "site.toml").write_text(completed((tmp_path / "site.toml").read_text()))
    site = read_site(tmp_path / "site.toml")
    assert [(each.channel, each.scale) for each in site.accelerometers] == [
        ("acc1", 1),
        ("acc2", 0.01),
    ]
    assert site.sample_rate_hz == 5000
    assert [each.channel for each in site.wheel_sensors] == ["d0", "d1"]
    assert list(read_recording(passage, site).channels) == ["acc1", "acc2", "d0", "d1"]


@pytest.mark.parametrize("key", ["id", "position_m", "rail", "mount", "unit", "scale"])
def test_a_draft_is_refused_until_each_unknown_is_given(passage, tmp_path, key):
    inspect(passage, draft_site=tmp_path / "site.toml")
    (tmp_path / "site.toml").write_text(completed((tmp_path / "site.toml").read_text(), keep=key))
    with pytest.raises(InputError, match=key):
        read_site(tmp_path / "site.toml")


def test_neither_a_draft_nor_a_plot_replaces_a_recording(passage):
    before = passage.read_bytes()
    for option, message in (("draft_site", "exists already"), ("plot", "must end in")):
        with pytest.raises(InputError, match=message):
            inspect(passage, **{option: passage})
    assert passage.read_bytes() == before


def test_names_stay_text_in_a_draft_and_a_plot(tmp_path):
    name = 'a"\nrail = "left"\n$\\x$ <b>'
    np.savez(tmp_path / "p.npz", **{name: [-1.0, 0, 1.5], "b\rc [Pa]": [1.0, 2, 4]})
    inspect(tmp_path / "p.npz", plot=tmp_path / "p.svg", draft_site=tmp_path / "site.toml")
    draft = tomllib.loads((tmp_path / "site.toml").read_text())
    assert [(each["channel"], each["rail"]) for each in draft["accelerometers"]] == [(name, "?")]
    assert draft["sample_rate_hz"] == "?"
    assert "<b>" not in (tmp_path / "p.svg").read_text()


def test_an_outline_keeps_a_single_impact_and_marks_a_gap(passage):
    outline = outline_file(passage)[0]
    assert outline.starts[np.nanargmax(outline.highest)] == 1234
    assert np.nanmax(outline.highest) == 50
    assert outline.starts[outline.gaps].tolist() == list(range(2000, 2100, 2))
