"""The ways in which loggers and engineers arrange each format."""

import json
import pickle
import struct
from dataclasses import replace
from datetime import timedelta

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pyuff
from asammdf import Signal
from nptdms import ChannelObject, GroupObject, TdmsWriter
from scipy.io import savemat

from benchmarks.format_writers import (
    LVM_HEADER,
    START,
    lvm_segment,
    save_mat73,
    save_mdf,
    write_uff,
)
from wheelwatch.files.properties import stated_rate_hz
from wheelwatch.files.recordings import describe_file, read_recording
from wheelwatch.records.errors import InputError
from wheelwatch.records.site import Accelerometer, Site

pytestmark = pytest.mark.xdist_group("formats")

G = 9.80665
RATE_HZ = 5000
A, B = np.random.default_rng(0).normal(0, 20, (2, 400)).round(2)
T = np.arange(400) / RATE_HZ
BOTH = np.column_stack([A, B])
STAMPS = np.datetime64("2025-03-01T12:00:00", "us") + np.arange(400) * 200
UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.4, 1.6, 400) * np.linspace(1, 1.5, 400)) / 5e3


def site_of(*names, **fields):
    sensors = tuple(Accelerometer(name, "left", index) for index, name in enumerate(names))
    return Site("yard", sensors, **fields)


SITE = site_of("acc1", "acc2")


def check(path, site=SITE, expected=(A, B)):
    recording = read_recording(path, site)
    assert recording.sample_rate_hz == RATE_HZ
    np.testing.assert_allclose(list(recording.channels.values()), expected, rtol=2e-5, atol=2e-5)
    return recording


def refused(path, message, site=SITE):
    with pytest.raises(InputError, match=message):
        read_recording(path, site)


def cell(*values):
    array = np.empty(len(values), object)
    for index, value in enumerate(values):
        array[index] = value
    return array


def structs(*elements):
    array = np.empty(len(elements), [(key, object) for key in elements[0]])
    for index, element in enumerate(elements):
        array[index] = tuple(element.values())
    return array


def _testlab(abscissa="s"):
    return {
        "Signal": {
            "x_values": {"start_value": 0.0, "increment": 2e-4, "quantity": {"label": abscissa}},
            "y_values": {
                "values": BOTH,
                "quantity": {"label": "g", "unit_transformation": {"factor": 1 / G}},
            },
            "function_record": {"name": cell("acc1", "acc2")},
        }
    }


MATLAB = {
    "rate as Fs": {"acc1": A, "acc2": B[:, None], "Fs": 5000.0, "gains": np.array([1.0, 2, 3])},
    "interval": {"acc1": A, "acc2": B, "dt": np.float32(2e-4)},
    "time in ms": {"acc1": A, "acc2": B, "time_ms": T * 1e3},
    "beside a temperature": {"acc1": A, "acc2": B, "timeVec": T, "T": A},
    "serial days": {"acc1": A, "acc2": B, "t": 739_677.5 + T / 86400},
    "struct": {"run": {"info": {"SampleRate": 5000}, "acc": {"acc1": A, "acc2": B}}},
    "units by name": {"acc1": A / G, "acc2": B, "fs": 5000, "units": {"acc1": "g", "acc2": "m/s2"}},
    "struct array": {
        "ch": structs(
            {"name": "acc2", "unit": "g", "fs": 5000.0, "data": B / G},
            {"name": "acc1", "unit": "m/s^2", "fs": 5000.0, "data": A},
        )
    },
    "struct a channel": {"acc1": {"t": T, "y": A}, "acc2": {"values": B, "interval": 2e-4}},
    "columns": {"data": BOTH[:, ::-1], "channel_names": cell("acc2", "acc1"), "fs": 5000},
    "rows": {
        "data": BOTH.T / [[G], [1]],
        "labels": "acc1,acc2",
        "units": cell("g", "m/s2"),
        "t": T,
    },
    "nameless": {"data": BOTH.T, "fs": 5000, "gain": np.array([1.0, 2.0])},
    "nameless with time": {"M": np.column_stack([T, BOTH])},
    "named with time": {"M": np.column_stack([BOTH, T]), "names": cell("acc1", "acc2", "t [s]")},
    "cells": {"data": cell(B, A), "names": cell("acc2", "acc1"), "fs": np.array([5e3, 5e3])},
    "a time in each": {"acc2": np.column_stack([T, B]), "acc1": np.array([T, A])},
    "nameless cells": {"data": cell(A, B), "fs": 5000},
    "a time each": {"acc1": A, "time_acc1": T, "acc2": B, "acc2_time": T, "v": B, "t_v": T * 99},
    "beside a spectrum": {"acc1": A, "acc2": B, "fs": 5000, "f": T[:99], "Pxx": A[:99]},
    "Simulink": {
        "out": {
            "time": T,
            "signals": structs({"values": A, "label": "acc1"}, {"values": B, "label": "acc2"}),
        }
    },
    "ControlDesk": {
        "rec": {
            "X": {"Name": "Host", "Data": T},
            "Y": structs({"Name": "acc1", "Data": A}, {"Name": "acc2", "Data": B}),
        }
    },
    "catman": {
        "File_Header": {"SampleFrequency": "5000,00"},
        "Channel_1_Header": {"SignalName": "Time  1 - default sample rate", "Unit": "s"},
        "Channel_2_Header": {"SignalName": "acc1", "Unit": "g"},
        "Channel_3_Header": {"SignalName": "acc2", "Unit": "m/s2"},
        **{"Channel_1_Data": T, "Channel_2_Data": A / G, "Channel_3_Data": B},
    },
    "Testlab, whose label is not the stored unit": _testlab(),
}
BAD_MATLAB = {
    "states no sample rate.*site file": {"acc1": A, "acc2": B},
    "'acc2' is left out: it is complex": {"acc1": A, "acc2": B * 1j, "fs": 5000},
    "'acc1' is left out: it is a spectrum": {"acc1": A, "acc2": B, "f": T * 1e4, "fs": 5000},
    "'Signal/values/acc1' is left out: it is a spectrum": _testlab("Hz"),
    "'psd/acc1' is left out: it is a spectrum": {"psd": {"acc1": A}, "fs": 5000},
    "states both 5000 Hz and 10000 Hz": {"acc1": A, "fs": 5000, "dt": 1e-4},
    "'t' is uneven": {"acc1": A, "acc2": B, "t": UNEVEN},
    "states 4000 Hz, but column 't' steps at 5000": {"acc1": A, "t": T, "fs": 4000},
    "at 5000 Hz and 'acc2' at 2500 Hz": {
        "acc1": {"y": A, "fs": 5000},
        "acc2": {"y": B, "t": 2 * T},
    },
    "'acc2' 0.5 s later": {"acc1": A, "t_acc1": T, "acc2": B, "t_acc2": T + 0.5},
    "full name: 'a/acc1', 'b/acc1'": {"a": {"acc1": A}, "b": {"acc1": B}, "fs": 5000},
    "3 channels without names.*ch1, ch2": {"data": np.column_stack([A, B, A]), "fs": 5000},
    "'mm', which is not an acceleration": {"acc1": A, "acc1_unit": "mm", "fs": 5000},
}
each_version = pytest.mark.parametrize("save", [savemat, save_mat73])


@each_version
@pytest.mark.parametrize("layout", MATLAB)
def test_matlab_layouts(tmp_path, save, layout):
    save(tmp_path / "p.mat", MATLAB[layout])
    started_at = check(tmp_path / "p.mat").started_at
    assert started_at == (START if layout == "serial days" else None)


@each_version
@pytest.mark.parametrize("message", BAD_MATLAB)
def test_an_unusable_matlab_file_is_refused_with_its_cause(tmp_path, save, message):
    save(tmp_path / "p.mat", BAD_MATLAB[message])
    refused(tmp_path / "p.mat", message)


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
def test_large_matlab_arrays_are_read_on_demand(tmp_path, options):
    a, b = np.tile(A, 50), np.tile(B, 50)
    savemat(tmp_path / "p.mat", {"acc1": a, "m": [b, a], "z": a * 1j}, **options)
    check(tmp_path / "p.mat", site_of("m/ch1", "acc1", sample_rate_hz=RATE_HZ), (b, a))
    refused(tmp_path / "p.mat", "'z' is left out: it is complex", site_of("z"))


def test_a_full_name_or_a_number_picks_a_channel(tmp_path):
    savemat(tmp_path / "p.mat", {"a": {"acc1": A}, "b": {"acc1": B}, "fs": 5000})
    assert [each.name for each in describe_file(tmp_path / "p.mat").channels] == [
        "a/acc1",
        "b/acc1",
    ]
    check(tmp_path / "p.mat", site_of("A.acc1", "b/acc1"))
    savemat(tmp_path / "p.mat", {"data": np.column_stack([B, B, A])})
    check(tmp_path / "p.mat", site_of("ch3", "ch1", sample_rate_hz=RATE_HZ))


def write_hdf5(path, datasets, attributes=None, **options):
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file.create_dataset(name, data=values, **options)
        for name, stated in (attributes or {}).items():
            file[name].attrs.update(stated)
    return path


TABLE = np.rec.fromarrays([T, A.astype(">f4"), B, [b"x"] * 400], names="t,acc1,acc2,note")
HDF5 = {
    "attributes": (
        {"g/acc1": A / G, "g/acc2": B},
        {"g/acc1": {"units": np.bytes_("g")}, "g": {"sampling_rate": [5000]}},
    ),
    "rate in kHz": ({"acc1": A, "acc2": B, "meta/fs": 5}, {"meta/fs": {"unit": "kHz"}}),
    "columns": ({"d": BOTH}, {"d": {"columns": ["acc1", "acc2"], "dt": 2e-4}}),
    "rows": ({"d": BOTH.T[::-1], "channels": [b"acc2", b"acc1"], "time": T}, {}),
    "table": ({"log": TABLE}, {}),
    "packed": (
        {"acc1": np.rint((A - 1) * 100).astype("i2"), "acc2": B, "time": T * 1e3},
        {
            "acc1": {"scale_factor": 0.01, "add_offset": 1.0},
            "time": {"units": "milliseconds since 2025-03-01"},
        },
    ),
    "data frame": (
        {"df/axis1": T, "df/block0_values": BOTH, "df/block0_items": [b"acc1", b"acc2"]},
        {},
    ),
    "an uneven group that is not used": (
        {"acc/t": T, "acc/acc1": A, "acc/acc2": B, "gps/t": UNEVEN, "gps/speed": A},
        {},
    ),
}


@pytest.mark.parametrize("layout", HDF5)
def test_hdf5_layouts(tmp_path, layout):
    check(write_hdf5(tmp_path / "p.h5", *HDF5[layout]))


@pytest.mark.parametrize("chunks", [None, (1, 1 << 16), (2, 1 << 16)])
@pytest.mark.parametrize("turned", [False, True])
def test_a_matrix_of_several_blocks_keeps_its_order(tmp_path, chunks, turned):
    rows = np.arange(1_200_000, dtype="i4").reshape(2, -1) % 999 * [[-1], [1]]
    rows[0, :2] = 5
    order = -1 if turned else 1
    options = {"chunks": chunks and chunks[::order]}
    write_hdf5(tmp_path / "p.h5", {"d": rows.T if turned else rows}, {"d": {"fs": 5e3}}, **options)
    assert np.array_equal(list(read_recording(tmp_path / "p.h5", SITE).channels.values()), rows)


def test_hdf5_fill_values_are_missing_and_unwritten_samples_are_refused(tmp_path):
    stated = {"acc1": {"_FillValue": np.int16(-999), "fs": 5000, "start_time": START.timestamp()}}
    path = write_hdf5(tmp_path / "p.h5", {"acc1": np.array([1, -999, 3], "i2")}, stated)
    assert check(path, expected=[[1, np.nan, 3]]).started_at == START
    with h5py.File(path, "w") as file:
        file.attrs["fs"] = 5000
        file.create_dataset("acc1", (800,), "f4", chunks=(100,))[:400] = A
    refused(path, "never written")


@pytest.mark.parametrize("kind", ["link", "soft link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(tmp_path, kind):
    other = str(write_hdf5(tmp_path / "other.h5", {"secret": A}))
    with h5py.File(tmp_path / "p.h5", "w") as file:
        file.attrs["fs"], file["acc2"] = 5000, B
        file["loop"] = file
        if kind == "link":
            file["acc1"] = h5py.ExternalLink(other, "secret")
        elif kind == "soft link":
            file["out"], file["acc1"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/out/secret")
        elif kind == "storage":
            file.create_dataset("acc1", (400,), "f8", external=[(other, 0, 3200)])
        else:
            layout = h5py.VirtualLayout((400,), "f8")
            layout[:] = h5py.VirtualSource(other, "secret", (400,))
            file.create_virtual_dataset("acc1", layout)
    assert [each.name for each in describe_file(tmp_path / "p.h5").channels] == ["acc2"]
    refused(tmp_path / "p.h5", "'acc1' is left out: it (is a link|lies in another file)")


WAVEFORM = {"wf_increment": 2e-4, "wf_start_time": STAMPS[0]}
LINEAR = {
    "NI_Number_Of_Scales": 1,
    "NI_Scale[0]_Scale_Type": "Linear",
    "NI_Scale[0]_Linear_Slope": 0.01 / G,
    "NI_Scale[0]_Linear_Y_Intercept": 0.0,
    "unit_string": "g",
}


def write_tdms(path, *objects):
    with TdmsWriter(path) as writer:
        writer.write_segment(objects)
    return path


def test_tdms_scaling_units_and_start(tmp_path):
    later = WAVEFORM | {"wf_start_offset": 1.5}
    path = write_tdms(
        tmp_path / "p.tdms",
        ChannelObject("gps", "speed", A[:9], WAVEFORM | {"wf_increment": 0.1}),
        ChannelObject("left", "acc1", np.rint(A * 100).astype("i2"), later | LINEAR),
        ChannelObject("right", "acc2", B, later),
        ChannelObject("right", "notes", ["a", "b"]),
    )
    (tmp_path / "p.tdms_index").write_bytes(b"TDSh stale")
    assert check(path).started_at == START + timedelta(seconds=1.5)
    refused(tmp_path / "p.tdms_index", "not read")


@pytest.mark.parametrize("clock", [{"Time": T}, {"logged": STAMPS}, {"t": T, "Timestamp": STAMPS}])
def test_a_tdms_time_channel_gives_the_rate(tmp_path, clock):
    no_waveform = {"wf_increment": 1.0, "wf_start_time": np.datetime64("1904-01-01T00:00:00", "us")}
    channels = clock | {"acc1": A, "acc2": B}
    objects = (ChannelObject("g", name, values, no_waveform) for name, values in channels.items())
    recording = check(write_tdms(tmp_path / "p.tdms", *objects))
    assert recording.started_at == (None if "Time" in clock else START)


def test_interleaved_tdms_with_the_rate_on_its_group(tmp_path):
    flat = BOTH.ravel()
    path = write_tdms(
        tmp_path / "p.tdms",
        GroupObject("g", {"Sample Rate (Hz)": 5000}),
        *(ChannelObject("g", "acc1", flat[:400]), ChannelObject("g", "acc2", flat[400:])),
    )
    data = bytearray(path.read_bytes())
    data[4] |= 1 << 5
    path.write_bytes(data)
    check(path)
    path.write_bytes(data[:12] + struct.pack("<q", -1) + data[20:])
    refused(path, "never closed")


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"wf_xunit_string": "Hz"}, "is a spectrum"),
        ({"unit_string": "g^2/Hz"}, "is a spectrum"),
        ({"wf_increment": 1e-4}, "at 5000 Hz and 'g/acc2' at 10000 Hz"),
        ({"wf_start_time": STAMPS[5]}, "'g/acc2' 0.001 s later"),
        (LINEAR | {"NI_Scale[0]_Scale_Type": "Novel"}, "scaling is not known"),
    ],
)
def test_an_unusable_tdms_channel_is_refused_with_its_cause(tmp_path, stated, message):
    acc1, acc2 = (
        ChannelObject("g", "acc1", A, WAVEFORM),
        ChannelObject("g", "acc2", B, WAVEFORM | stated),
    )
    refused(write_tdms(tmp_path / "p.tdms", acc1, acc2), message)


@pytest.mark.parametrize(
    "clock",
    [
        {"time": T},
        {"__index_level_0__": T},
        {"elapsed": STAMPS - STAMPS[0]},
        {"at": pa.array(STAMPS).cast(pa.timestamp("us", "Europe/Oslo"))},
        {"timestamp": STAMPS.astype(str)},
    ],
)
def test_parquet_time_columns(tmp_path, clock):
    table = pa.table({"acc1 [g]": A / G, "train": ["x"] * 400, "acc2": B} | clock)
    pq.write_table(table, tmp_path / "p.parquet", row_group_size=64)
    dated = clock.keys() & {"at", "timestamp"}
    assert check(tmp_path / "p.parquet").started_at == (START if dated else None)


def test_parquet_metadata_and_nulls(tmp_path):
    fields = [pa.field("acc1", pa.int16(), metadata={"unit": "g"}), pa.field("acc2", pa.float32())]
    attributes = json.dumps({"fs": 5000, "units": {"acc2": "mg"}})
    schema = pa.schema(fields, {"PANDAS_ATTRS": attributes})
    table = pa.table([[1, 2, None], [None, 1000, 2000]], schema)
    pq.write_table(table, tmp_path / "p.parquet", row_group_size=2)
    check(tmp_path / "p.parquet", expected=[[G, 2 * G, np.nan], [np.nan, G, 2 * G]])


@pytest.mark.parametrize(("version", "compression"), [("3.30", 0), ("4.10", 2), ("4.20", 1)])
def test_mdf_conversions_groups_and_start(tmp_path, version, compression):
    linear = {"a": 0.01 / G, "b": 0.0}
    save_mdf(
        tmp_path / "p.mf4",
        [Signal(A, UNEVEN, name="bus")],
        [Signal(np.rint(A * 100).astype("i2"), T + 2, "g", "acc1", linear)],
        [Signal(B, T + 2, name="acc2")],
        version=version,
        compression=compression,
    )
    assert check(tmp_path / "p.mf4").started_at == START + timedelta(seconds=2)
    refused(tmp_path / "p.mf4", "uneven", site_of("bus"))


def test_invalid_and_lost_mdf_samples_are_missing(tmp_path):
    kept, invalid = np.r_[:100, 110:400], np.arange(400) % 50 == 7
    acc1 = Signal(A[kept], T[kept], name="acc1", invalidation_bits=invalid[kept])
    save_mdf(tmp_path / "p.mf4", [acc1, Signal(B[kept], T[kept], name="acc2")])
    expected = np.array([np.where(invalid, np.nan, A), B])
    expected[:, 100:110] = np.nan
    check(tmp_path / "p.mf4", expected=expected)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "acc1"}, "full name: 'group1/acc1', 'group2/acc1'"),
        ({"timestamps": T + 1}, "1 s later"),
        ({"master_metadata": ("crank", 2)}, "runs over 'angle'"),
        ({"conversion": {"formula": "X.__class__"}}, "formula beyond arithmetic"),
    ],
)
def test_an_unusable_mdf_channel_is_refused_with_its_cause(tmp_path, fields, message):
    acc2 = Signal(**{"samples": B, "timestamps": T, "name": "acc2"} | fields)
    save_mdf(tmp_path / "p.mf4", [Signal(A, T, name="acc1")], [acc2])
    refused(tmp_path / "p.mf4", message)


@pytest.mark.parametrize("spacing", [0, 1])
@pytest.mark.parametrize("header", [{}, {"binary": 1}, {"ord_data_type": 2}])
def test_uff_samples_equal_pyuffs(tmp_path, header, spacing):
    path, channels = tmp_path / "p.uff", {"acc1": A / G, "acc2": B / G}
    write_uff(path, channels, 5e3, abscissa_spacing=spacing, ordinate_axis_units_lab="g", **header)
    check(path, expected=[each["data"] * G for each in pyuff.UFF(str(path)).read_sets()])


def test_uff_with_bare_carriage_returns_is_refused_for_them(tmp_path):
    write_uff(path := tmp_path / "p.uff", {"acc1": A}, 5e3)
    path.write_bytes(b"\r".join(path.read_bytes().splitlines()))
    with pytest.raises(InputError, match="ends its lines with a bare CR"):
        check(path)


def test_uff_functions_with_one_title_go_by_their_points(tmp_path):
    write_uff(tmp_path / "p.uff", {"a": A, "b": B}, 5e3, id1="Time history")
    check(tmp_path / "p.uff", site_of("1:+Z", "2:+Z"))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"func_type": 4, "abscissa_spec_data_type": 18}, "spectrum"),
        (
            {"func_type": 0, "abscissa_spec_data_type": 0, "abscissa_axis_units_lab": "Hz"},
            "spectrum",
        ),
        ({"func_type": 9}, "not a time response"),
        ({"data": A * 1j}, "complex"),
        # pyuff then writes doubles under a header that says singles.
        ({"binary": 1, "ord_data_type": 2}, "not as long as it says"),
    ],
)
def test_only_a_real_uff_time_response_is_read(tmp_path, header, message):
    write_uff(tmp_path / "p.uff", {"acc1": A}, 5e3, **header)
    refused(tmp_path / "p.uff", message)


def halves(second_start):
    first, second = ({"acc1": A[part], "acc2": B[part]} for part in (np.s_[:250], np.s_[250:]))
    return lvm_segment(first, 5e3) + lvm_segment(second, 5e3, Time=second_start)


WHOLE = LVM_HEADER + lvm_segment({"acc1": A / G, "acc2": B / G}, 5e3, True, Y_Unit_Label="g")
LVM = {
    "times": WHOLE,
    "decimal commas": WHOLE.replace(".", ",").replace("\n", "\r\n"),
    "commas": WHOLE.replace("\t", ",").replace("Tab", "Comma"),
    "no last line end": WHOLE.rstrip(),
    "special block": WHOLE.replace("X0", "***Start_Special***\nX_Value\t1\n***End_Special***\nX0"),
    "segments": LVM_HEADER + halves("12:00:00.05"),
    "code page": LVM_HEADER + lvm_segment({"acc1": A, "acc2": B}, 5e3, Y_Unit_Label="m/s²"),
}


@pytest.mark.parametrize("layout", LVM)
def test_lvm_layouts(tmp_path, layout):
    (tmp_path / "p.lvm").write_bytes(LVM[layout].encode("latin-1"))
    assert check(tmp_path / "p.lvm").started_at == START


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LVM_HEADER + halves("12:00:07"), "2 segments with pauses"),
        (WHOLE.replace("\tTime\tTime", "\tFrequency\tFrequency"), "spectrum"),
        (WHOLE[: WHOLE.rindex("\n", 0, 5000) + 1], "cut short, with .* of 400 rows"),
        (WHOLE[:-4], "cut short in its last row"),
    ],
    ids=["pause", "spectrum", "cut at a row", "cut in a row"],
)
def test_an_unusable_lvm_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "p.lvm").write_text(text)
    refused(tmp_path / "p.lvm", message)


def test_a_pickle_beside_an_lvm_file_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    (tmp_path / "p.lvm").write_text(WHOLE)
    (tmp_path / "p.lvm.pkl").write_bytes(pickle.dumps(Trap()))
    check(tmp_path / "p.lvm", replace(SITE, sample_rate_hz=RATE_HZ))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("interval", "rate_hz"),
    [
        *[("0.000977", 1024), ("0,000039", 25600), ("1.52588e-05", 65536), ("0.000023", 44100)],
        *[("0.000040", 25000), ("0.0003", 1e4 / 3), ("0.00011", 1e5 / 11), ("0.000150", 2e4 / 3)],
    ],
)
def test_a_rounded_interval_gives_the_loggers_rate(interval, rate_hz):
    assert stated_rate_hz([("dt", interval)]) == pytest.approx(rate_hz, rel=1e-9)


@pytest.mark.parametrize("interval", ["0.0001", "1e-04", "0.000097", "0.000098", "0.1 ms", "60"])
def test_a_rounded_interval_does_not_contradict_a_rate(interval):
    assert stated_rate_hz([("fs", "10240"), ("dt", interval)]) == 10240
