"""Files as engineers save them from their own scripts."""

import gzip
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from benchmarks.format_writers import LVM_HEADER, lvm_segment
from wheelwatch.files.description import outline_file
from wheelwatch.files.formats import npz
from wheelwatch.files.formats.text.parsing import Parser
from wheelwatch.files.recordings import describe_file, list_recordings, read_recording
from wheelwatch.files.site_draft import write_draft
from wheelwatch.records.errors import InputError
from wheelwatch.records.site import Accelerometer, Site

pytestmark = pytest.mark.xdist_group("formats")

G = 9.80665
NAMES = ["acc1", "acc2", "acc3"]
M_S2 = np.random.default_rng(0).normal(0, 20, (200, 3)).round(2)
T = np.arange(200) / 5000
TIMED_G = np.column_stack([T, M_S2 / G])
BACKWARDS = M_S2[:, ::-1]


def site_of(**fields):
    sensors = tuple(Accelerometer(name, "left", at, **fields) for at, name in enumerate(NAMES))
    return Site("yard", sensors, sample_rate_hz=5000)


def check(path, site=None, expected=M_S2):
    channels = read_recording(path, site or site_of()).channels
    np.testing.assert_allclose(np.transpose(list(channels.values())), expected, rtol=1e-5)
    return channels


def refused(path, message):
    with pytest.raises(InputError, match=message):
        read_recording(path, site_of())


def named(values, names=NAMES):
    return dict(zip(names, values.T, strict=True))


@pytest.fixture
def text(tmp_path):
    def save(values, header="", name="p.txt", **options):
        np.savetxt(tmp_path / name, values, header=header, **{"comments": ""} | options)
        return tmp_path / name

    return save


@pytest.fixture(params=["npz", "mat"])
def arrays(tmp_path, request):
    def save(**variables):
        path = tmp_path / f"p.{request.param}"
        np.savez(path, **variables) if request.param == "npz" else savemat(path, variables)
        return path

    return save


@pytest.mark.parametrize(
    "header",
    [
        "# unit: g\nt,acc1,acc2,acc3",
        "# fs = 5000, units = g, range = 500 m/s2\nt,acc1,acc2,acc3",
        "Unit,g\nt,acc1,acc2,acc3",
        "# units: s, g, g, g\nt,acc1,acc2,acc3",
        "Rail acceleration in g\nt,acc1,acc2,acc3",
        "# t acc1 acc2 acc3 is the order\n# Acceleration [g]",
        "s,g,g,g\nt,acc1,acc2,acc3",
    ],
)
def test_a_unit_stated_above_the_table_holds(text, header):
    check(text(TIMED_G, header, delimiter=","))


def test_a_column_of_units_holds(tmp_path):
    pd.DataFrame(named(M_S2 / G)).assign(unit="g").to_csv(tmp_path / "p.csv")
    check(tmp_path / "p.csv")


@pytest.mark.parametrize(
    "header",
    [
        "# range: 500 g\n# range unit: g\n# sensitivity unit: mV/g\nacc1,acc2,acc3",
        "# Peak acceleration in g: 12\n# Unit: 5G router\nacc1,acc2,acc3",
        "# unit: g\nacc1_m_s2,acc2 [m/s2],acc3 (m/s2)",
    ],
)
def test_the_unit_of_something_else_scales_nothing(text, header):
    check(text(M_S2, header, delimiter=","))


def test_units_that_fit_no_columns_are_refused(text):
    refused(text(M_S2, "# units: g, m/s2\nacc1 acc2 acc3"), "'g', 'm/s2', but not for which")


@pytest.mark.parametrize("label", ["acc_unit", "AccelerationUnits", "sensor_unit"])
def test_a_unit_beside_arrays_holds(arrays, label):
    check(arrays(**named(M_S2 / G), **{label: "g"}))


def test_settings_saved_as_json_hold(arrays):
    check(arrays(**named(M_S2 / G), metadata='{"fs": 5000, "unit": "g"}'))


def test_a_list_of_units_that_fits_no_columns_is_not_passed_over(arrays):
    check(arrays(data=TIMED_G, units=["s", "g", "g", "g"]))
    refused(arrays(**named(M_S2), units=["g", "m/s2"]), "is in 'g or m/s2'")


def test_one_array_may_have_its_own_unit(arrays):
    check(arrays(**named(M_S2 / [G, 1, 1]), acc1_unit="g"))


@pytest.mark.parametrize("facts", [{"unit": "counts"}, {"unit": "m/s2", "gain": 0.01}])
def test_counts_need_a_scale(arrays, facts):
    counts = np.rint(100 * M_S2).astype(np.int16)
    path = arrays(**named(counts), **facts)
    check(path, site_of(scale=0.01), counts)
    refused(path, "is in 'counts'; set its scale")


@pytest.mark.parametrize("header", ["# columns: acc3 acc2 acc1", "# acc3,acc2,acc1"])
def test_names_in_a_comment_give_the_order(text, header):
    check(text(BACKWARDS, header))


def test_names_that_are_not_understood_never_give_a_wrong_order(text, arrays):
    message = "mentions 'acc3', 'acc2', 'acc1' in another order"
    refused(text(BACKWARDS, "# From left to right we have acc3, then acc2 and acc1"), message)
    refused(arrays(data=BACKWARDS, wiring=NAMES[::-1]), message)
    check(arrays(data=M_S2, wiring=NAMES))
    check(arrays(data=BACKWARDS, sensors=NAMES[::-1]))


def test_pickled_names_never_give_a_wrong_order(tmp_path):
    np.savez(tmp_path / "p.npz", data=BACKWARDS, columns=np.array(NAMES[::-1], object))
    refused(tmp_path / "p.npz", r"'columns' may name the columns.*astype\(str\)")


@pytest.mark.parametrize("index", [False, True])
def test_the_numbers_that_pandas_heads_columns_with_are_no_sample(tmp_path, index):
    pd.DataFrame(M_S2).to_csv(tmp_path / "p.csv", index=index)
    check(tmp_path / "p.csv")


def test_a_heading_of_two_rows_keeps_its_unit_in_parquet(tmp_path):
    headings = pd.MultiIndex.from_arrays([["t", *NAMES], ["s", "g", "g", "g"]])
    pd.DataFrame(TIMED_G, columns=headings).to_parquet(tmp_path / "p.parquet")
    check(tmp_path / "p.parquet")


@pytest.mark.parametrize("heading", ["Hz", "FrequencyHz", "Fréquence", "f"])
@pytest.mark.parametrize("axis", [np.arange(200) / 2, np.fft.fftfreq(200)], ids=["one", "two"])
def test_a_spectrum_is_no_time_history(text, heading, axis):
    values = np.column_stack([axis, abs(M_S2)])
    refused(text(values, f"{heading} acc1 acc2 acc3", encoding="utf-8"), "is a spectrum")


def test_a_draft_finds_the_wheel_sensor_under_a_unit_for_the_whole_file(arrays, tmp_path):
    path = arrays(**named(M_S2), trigger=5.0 * (abs(T - 0.01) < 0.002), unit="g")
    write_draft(outline_file(path), path, tmp_path / "site.toml")
    draft = tomllib.loads((tmp_path / "site.toml").read_text())
    assert [each["channel"] for each in draft["wheel_sensors"]] == ["trigger"]


@pytest.mark.parametrize("block_bytes", [101, 1 << 18])
@pytest.mark.parametrize(
    "variables",
    [
        named(M_S2),
        {"data": M_S2},
        {"data": M_S2.T.astype(">f8", order="C")},
        {"data": np.asfortranarray(M_S2)},
        {"data": M_S2.T},
        {"data": np.rec.fromarrays([T, *BACKWARDS.T], names=["time", *NAMES[::-1]])},
    ],
)
def test_numpy_arrays_are_narrowed_block_by_block(tmp_path, monkeypatch, variables, block_bytes):
    monkeypatch.setattr(npz, "_BLOCK_BYTES", block_bytes)
    np.savez(tmp_path / "p.npz", **variables)
    assert check(tmp_path / "p.npz")["acc1"].dtype == np.float32


def test_three_rising_numbers_are_no_clock(arrays):
    channels = describe_file(arrays(table=np.array([[1.0, 2], [3, 4], [5, 6]]))).channels
    assert [each.sample_rate_hz for each in channels] == [None, None]


@pytest.mark.parametrize(("form", "mark"), [("%.2f", " ; "), ("%-12.2f", ",")])
def test_spaces_before_separators_take_the_fast_path(text, monkeypatch, form, mark):
    monkeypatch.delattr(Parser, "_read_irregular")
    check(text(M_S2, mark.join(NAMES), fmt=form, delimiter=mark))


def test_stamps_in_a_named_zone_give_a_rate_but_no_start(text):
    rows = [[f"2025-03-01 13:00:0{s:.4f} CET", *row] for s, row in zip(T, M_S2, strict=True)]
    found = describe_file(text(rows, "time,acc1,acc2,acc3", fmt="%s", delimiter=","))
    assert (found.channels[0].sample_rate_hz, found.started_at) == (5000, None)


def test_an_lvm_file_may_have_no_header(text):
    check(text(np.column_stack([T, M_S2]), name="p.lvm", fmt="%.6f", delimiter="\t"))


def test_an_overlong_lvm_file_is_refused_before_its_rows_are_parsed(tmp_path):
    head = LVM_HEADER + lvm_segment(named(M_S2), 2000)
    (tmp_path / "p.lvm").write_bytes(head.encode() + b"spoiled\t1\t2\n" + b"\t1\n" * 7_300_000)
    refused(tmp_path / "p.lvm", "over the limit of 60 minutes")


def test_an_endless_line_is_refused_before_all_of_it_is_unpacked(tmp_path):
    (tmp_path / "p.csv.gz").write_bytes(gzip.compress(b"1," * 2**20, 1) * 5 + b"damage")
    refused(tmp_path / "p.csv.gz", "has a line of over")


def test_a_folder_skips_a_workshops_workbook_but_not_a_recorded_one(tmp_path):
    measured = {"recording": ["p"], "axle": [1], "side": ["left"], "length_mm": [40]}
    pd.DataFrame(measured).to_excel(tmp_path / "measured.xlsx", engine="xlsxwriter")
    pd.DataFrame(named(M_S2)).to_excel(tmp_path / "p.xlsx", engine="xlsxwriter")
    assert list_recordings([tmp_path]) == [tmp_path / "p.xlsx"]
