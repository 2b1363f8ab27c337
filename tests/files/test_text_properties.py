"""Seeded properties of the readers of text recordings, tables and TOML files."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.damage import damaged
from wheelwatch.files import line_blocks
from wheelwatch.files.axle_box_table import read_known_wheels
from wheelwatch.files.conicity_table import read_conicity_table
from wheelwatch.files.consists import read_consist
from wheelwatch.files.defects import read_known_defects
from wheelwatch.files.formats import open_contents
from wheelwatch.files.formats.text import parsing
from wheelwatch.files.unit import read_site_or_unit
from wheelwatch.files.wear_table import read_wear_table
from wheelwatch.files.workshop_reports import read_reports
from wheelwatch.records.errors import InputError


def read_all(path):
    with open_contents(path) as contents:
        return {each.name: (each.sample_rate_hz, each.read()) for each in contents.channels}


def written(choose, values):
    """Return a recording in a random dialect, with harmless lines among its rows."""
    delimiter = choose.choice([",", ";", "\t", " ", "   ", " ; ", "|", ", "])
    mark = "." if "," in delimiter else choose.choice(".,")
    number = choose.choice(["{:.2f}", "{:+.2f}", "{:.7e}", "{:g}", '"{:.2f}"', "{:10.2f}"])
    clock = choose.choice(["{:.4f}", "{:e}", "2025-03-01T12:00:{:07.4f}Z", "12:00:{:07.4f}"])
    is_spaced = delimiter.strip(" ") == ""
    missing = choose.choice(["NaN", "NA", "#N/A", "null", "-" if is_spaced else ""])
    end = choose.choice(["", "", delimiter])
    lines = [delimiter.join(["time_s", *(f"acc{n}" for n in range(values.shape[1]))])]
    for index, row in enumerate(values.tolist()):
        cells = (missing if np.isnan(each) else number.format(each) for each in row)
        lines.append(delimiter.join([clock.format(index / 1e4), *cells]).replace(".", mark) + end)
    for _ in range(choose.choice([0, 0, 3])):
        harmless = choose.choice(["", "  ", "# 1, 2, 3", "% paused", delimiter * values.shape[1]])
        lines.insert(choose.randrange(1, len(lines)), harmless)
    return choose.choice(["\n", "\r\n", "\r"]).join(lines + choose.choice([[], [""], ["End"]]))


def test_any_dialect_gives_the_values_that_were_written(tmp_path, monkeypatch):
    monkeypatch.setattr(line_blocks, "LONGEST_LINE_BYTES", 200)
    monkeypatch.setattr(parsing, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(parsing, "_IRREGULAR_BYTES", 1200)
    for seed in range(40):
        choose, noise = random.Random(seed), np.random.default_rng(seed)
        shape = (choose.randint(20, 120), choose.randint(1, 4))
        values = noise.integers(-9999, 9999, shape) / choose.choice([1, 4])
        values[noise.random(shape) < choose.choice([0, 0, 0.03])] = np.nan
        (tmp_path / "p.csv").write_bytes((text := written(choose, values)).encode())
        found = read_all(tmp_path / "p.csv")
        assert list(found) == [f"acc{n}" for n in range(shape[1])], text
        for (rate_hz, read), column in zip(found.values(), values.T, strict=True):
            assert rate_hz == 10000, text
            assert_array_equal(read, column, text)


TRAINING = (
    "recording;axle;side;length;channel;flats;wheelset;conicity;wheel;age;life;speed;"
    "wheel_diameter\n;;;mm;;mm;;;;km;km;km/h;mm\n"
    "a.npz;3;left;41,5;az;52 + 30;w1;0,15;w1;1500;250000;72;920\n"
)
SOUND = {
    "stamps.csv": (
        read_all,
        "Start: 2025-03-21 23:59:59\ndate;time;a [g];on;note\n"
        + "".join(f"21.03.2025;23:59:59,999{n};{n * 7 % 5},5;true;ok\n" for n in range(9)),
    ),
    "spaces.txt": (read_all, "# dt: 1 ms\n" + "".join(f" {n}  {n % 3}  -7 \n" for n in range(9))),
    "consist.csv": (
        read_consist,
        "position,vehicle,axles,orientation,diameter_mm,class,keeper,temperature_c\n"
        '1,21 81 2471 217-3,4,A,920,wagon,"Nord, AS",-3\n2,TTX 1,2,,,,,\n',
    ),
    "reports.csv": (
        read_reports,
        "vehicle,axle,side,date,time,outcome,length_mm\n"
        "TTX 1,2,L,2025-03-20,12:00+01:00,repaired,4\n"
        "TTX 2,all,,20.03.2025,,no fault found,\n",
    ),
    "defects.csv": (read_known_defects, TRAINING),
    "flats.csv": (read_known_wheels, TRAINING),
    "conicity.csv": (read_conicity_table, TRAINING),
    "wear.csv": (read_wear_table, TRAINING),
    "unit.toml": (
        read_site_or_unit,
        'id = "u"\nvehicle = "TTX 1"\naxles = 4\nwheel_diameter_m = 0.92\nspeed_channel = "v"\n'
        'speed_unit = "km/h"\n[[sensors]]\nmethod = "flats"\naxle = 1\nside = "left"\n'
        'channels = ["az"]\nmodel = "m"\n',
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SOUND)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    (read, text), path = SOUND[name], tmp_path / name
    path.write_text(text)
    assert read(path)
    refusals = []
    for data in damaged(text.encode(), 60):
        path.write_bytes(data)
        try:
            read(path)
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(each.startswith(f"{path}: ") for each in refusals)
