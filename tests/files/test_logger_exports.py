"""Text in the layouts that loggers, oscilloscopes and spreadsheets export."""

import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose

from wheelwatch.files.formats import open_contents
from wheelwatch.files.recordings import read_recording
from wheelwatch.records.errors import InputError

VALUES = np.random.default_rng(3).normal(0, 20, (600, 2)).round(3)
START = datetime(2025, 3, 21, 12, tzinfo=UTC)
ACCELERATIONS = [("acc1", "m/s²"), ("acc2", "g")]
VOLTS = [("CH1", "Volt"), ("CH2", "Volt")]
TEKTRONIX_MARGIN = [
    "Record Length,6.000000e+02,",
    "Sample Interval,1.000000e-04,",
    "Trigger Point,3.0e+02,",
    ",,",
    "Source,CH1,",
    "Vertical Scale,2.0e+00,",
]

# Each has the lines above the samples, a row, and the channels' names and units.
EXPORTS = {
    "dewesoft": (
        "Data info\nFile name: C:\\Data\\Test.dxd\nStart time: 3/21/2025 12:00:00.000\n"
        "Number of channels: 2\nSample rate: 10000\nStore type: always fast\n\n"
        "Events\nEvent Type\tEvent\tTime\tComment\n1\tstoring started\t0\t\n"
        "2\tstoring stopped\t0.06\t\n\nData1\nTime (s)\tacc1 (m/s²)\tacc2 (g)\n",
        "{s:g}\t{a}\t{b}",
        ACCELERATIONS,
    ),
    "catman": (
        "HBM_CATMAN_DATAFILE_40\n\n21.03.2025\n14:06\nCHANNELS: 3\nSEPARATOR: 9\nMAXLINES: 600 \n\n"
        "Time  1 - default sample rate CH=1\tacc1 CH=2\tacc2 CH=3\ns\tm/s²\tg\n"
        "21.03.25\t21.03.25\t21.03.25\ndt =0,1 ms\tdt =0,1 ms\tdt =0,1 ms\n"
        "Hardware time\tSerial No. 9E5001\tSerial No. 9E5002\n-\tfg = 2000 Hz\tfg = 2000 Hz\n\n",
        "{s:.2f}\t{a}\t{b}\t",
        ACCELERATIONS,
    ),
    "imc": ("\tacc1\tacc2\ns\tm/s²\tg\n", "{s:12.4E}\t{a:14.6E}\t{b:14.6E}", ACCELERATIONS),
    "campbell": (
        '"TOA5","Yard","CR6","1234","CR6.Std.12","CPU:rail.CR6","5678","Fast"\n'
        '"TIMESTAMP","RECORD","acc1","acc2"\n"TS","RN","m/s²","g"\n"","","Smp","Smp"\n',
        '"2025-03-21 12:00:{short}",{n},{a},{b}',
        ACCELERATIONS,
    ),
    "yokogawa": (
        '"Model","DL850"\n"TraceName","acc1","acc2"\n"BlockSize",600,600\n"VUnit","m/s²","g"\n'
        '"SampleRate",10000,10000\n"HUnit","s","s"\n"DisplayPointNo.",1,1\n\n',
        ",{a},{b}",
        ACCELERATIONS,
    ),
    "rigol": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-3.000000e-02,1.000000e-04\n",
        "{n},{a:e},{b:e},",
        VOLTS,
    ),
    "keysight": (
        "x-axis,1,2\nsecond,Volt,Volt\n",
        "{early:+.6E},{a:+.6E},{b:+.6E}",
        [("1", "Volt"), ("2", "Volt")],
    ),
    "tektronix_mso": (
        "Model,MSO2024\nFirmware Version,1.56\n\nHorizontal Units,S,\nSample Interval,0.0001,\n"
        "Record Length,600,\nProbe Attenuation,10,10\nVertical Units,V,V\nLabel,,\nTIME,CH1,CH2\n",
        "{early:.4e},{a},{b}",
        [("CH1", "V"), ("CH2", "V")],
    ),
    "tektronix_tds": ("", "{margin},{early:17.12f},{a:10.5f},", [("ch1", None)]),
    "picoscope": (
        "Time;Channel A;Channel B\n(ms);(mV);(mV)\n\n",
        "{ms:.8f};{a};{b}",
        [("Channel A", "mV"), ("Channel B", "mV")],
    ),
    "lecroy": (
        "LECROYWR104Xi,41234,Waveform\nSegments,1,SegmentSize,600\n"
        "Segment,TrigTime,TimeSinceSegment1\n#1,21-Mar-2025 12:00:00,0\nTime,Ampl\n",
        "{early:.6g},{a}",
        [("Ampl", None)],
    ),
    "excel": (
        "sep=;\n;Prüfstand 2;;;\n;;;;\n;Zeit [ms];acc1 [m/s²];acc2 [g];\n",
        ";{ms:g};{a};{b};",
        ACCELERATIONS,
    ),
    "settings_and_units": (
        "[HEADER]\nUser:\tKim\nSample rate:\t10 kHz\nState:\to.k.\n[Data]\n[m/s²] [g]\n",
        "{a}\t{b}\t",
        [("ch1", "m/s²"), ("ch2", "g")],
    ),
    "padded": ("time , acc1 [m/s²] , acc2 [g] \n", "{s:<8.4f}, {a:<9}, {b:<9}", ACCELERATIONS),
}
DECIMAL_COMMAS = {"catman", "picoscope", "excel"}


def export(name):
    head, form, _ = EXPORTS[name]
    margins = TEKTRONIX_MARGIN + [",,"] * len(VALUES)
    body = "".join(
        form.format(
            **{"n": n, "s": n / 1e4, "ms": n / 10, "early": n / 1e4 - 0.03, "margin": margins[n]},
            short=f"{n / 1e4:07.4f}".rstrip("0").rstrip("."),
            a=a,
            b=b,
        )
        + "\n"
        for n, (a, b) in enumerate(VALUES.tolist())
    )
    return (head + (body.replace(".", ",") if name in DECIMAL_COMMAS else body)).replace(
        "\n", "\r\n"
    )


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "cp1252") for name in EXPORTS] + [("dewesoft", "utf-16"), ("excel", "utf-8-sig")],
)
def test_export_gives_its_channels_units_rate_and_values(tmp_path, name, encoding):
    (tmp_path / "p.txt").write_bytes(export(name).encode(encoding))
    with open_contents(tmp_path / "p.txt") as contents:
        assert [(each.name, each.unit) for each in contents.channels] == EXPORTS[name][2]
        assert contents.started_at == (START if name in ("dewesoft", "campbell") else None)
        for channel, values in zip(contents.channels, VALUES.T, strict=False):
            assert channel.sample_rate_hz == 10000
            assert_allclose(channel.read(), values, rtol=1e-6)


def test_units_typed_in_each_cell_are_not_a_missing_sensor(tmp_path, site):
    rows = "".join(f"{n / 1e4},{a} g,{b}\n" for n, (a, b) in enumerate(VALUES))
    (tmp_path / "p.csv").write_text("time,acc1,acc2\n" + rows)
    with pytest.raises(InputError, match="'acc1' holds text beside or among its numbers"):
        read_recording(tmp_path / "p.csv", site)


def test_python_exits_cleanly_while_blocks_are_being_read_ahead(tmp_path):
    (tmp_path / "p.csv").write_text("acc1,acc2\n" + "1,2\n" * 100_000 + "1,2,3\n" + "1,2\n" * 10**6)
    script = (
        "import pathlib, sys; from wheelwatch.files.formats import open_contents, text\n"
        "text.parsing.BLOCK_BYTES = 1 << 18\n"
        "open_contents(pathlib.Path(sys.argv[1])).__enter__()"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "p.csv"], capture_output=True)
    assert done.returncode == 1
    assert done.stderr.endswith(b"with NaN for a missing value\n")
