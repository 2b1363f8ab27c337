from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

from wheelwatch.files.formats.text import parsing
from wheelwatch.files.recordings import describe_file, read_recording
from wheelwatch.records.errors import InputError

START = datetime(2025, 3, 21, 23, 59, 59, 990_000, UTC)
HEADER = "time_s,acc1,acc2,wheel1\n"
ROW = "{s:.4f},{a},{b},{w}\n"
RATE = "# sample_rate_hz = 10000\n"


def rows(counts, form=ROW):
    """Return the counts as lines at 10 kHz."""
    return [
        form.format(
            a=a, b=b, w=w, on=bool(w), n=n, s=n / 1e4, ms=n / 10, epoch=at.timestamp(), at=at
        )
        for n, (a, b, w) in enumerate(zip(*counts.values(), strict=True))
        for at in [START + timedelta(microseconds=100 * n)]
    ]


@pytest.fixture
def read(tmp_path, site):
    def read(*lines):
        (tmp_path / "p.csv").write_bytes("".join(lines).encode())
        return read_recording(tmp_path / "p.csv", site)

    return read


@pytest.mark.parametrize(
    ("head", "form", "foot"),
    [
        (HEADER, ROW, ""),
        ("\ufeffTime (s);ACC1;Acc2;Wheel1\r\n", "{s:.4f};{a};{b};{w}\r\n", ""),
        (HEADER.replace("\n", "\r"), ROW.replace("\n", "\r"), ""),
        ("t [ms]\tacc1\tacc2\twheel1\t\n", "{ms:.1f}\t{a}\t{b}\t{w}\t\n", ""),
        ("  t [s]  acc1 [m/s2]  acc2  wheel1\n", " {s:9.4f} {a:6}\t{b:6} {w:2} \n", ""),
        ("# time acc1 acc2 wheel1\n", "{s:.18e} {a:.18e} {b:.18e} {w:.18e}\n", ""),
        ('"time_s", "acc1", "acc2", "wheel1"\n', '"{s:.4f}", "{a:+}", {b}, {w}\n', ""),
        (
            "Run 5, north,,\n,,,\nGain,2,,\ntime,acc1,acc2,wheel1\nms,m/s²,m/s^2,V\n",
            "{ms},{a},{b},{w}\n",
            "",
        ),
        (HEADER + "# a, b, c, d\n", ROW + "\n,,,\n# checked\n", "Total,1,2,3\nEnd\n"),
        (RATE + "acc1,acc2,wheel1\n", "{a},{b},{on}\n,,\n", ",,\n" * 20),
        (RATE + "time,acc1,acc2,wheel1\n", "{ms},{a},{b},{w}\n", ""),
        ("Baud rate: 9600\nSample rate;10 kHz\nacc1;acc2;wheel1\n", "{a};{b};{w}\n", ""),
        ("Sampling frequency [Hz],10000,10000\nacc1,acc2,wheel1\n", "{a},{b},{w}\n", ""),
        ("# Sample rate: 10,000 Hz\nacc1,acc2,wheel1\n", "{a},{b},{w}\n", ""),
        ("dt = 0.1 ms\n,acc1,acc2,wheel1\n", "{n},{a},{b},{w}\n", ""),
        ("wheel1,note,acc2,acc1,sample_rate_hz\n", "{w},ok,{b},{a},10000\n", ""),
        ("# logger 7\n# t | bridge |\n", "{s:.6f} {a} {b} {w}\n", ""),
        ("\ufeff", ROW, ""),
    ],
)
def test_every_dialect_gives_the_same_recording(read, counts, head, form, foot):
    recording = read(head, *rows(counts, form), foot)
    assert recording.sample_rate_hz == 10000
    assert_equal(recording.channels, counts)
    assert recording.channels["acc1"].dtype == np.int16


@pytest.mark.parametrize("delimiter", [";", "\t", " ", ","])
def test_decimal_commas_are_fractions(read, counts, delimiter):
    quarters = counts | {"acc1": counts["acc1"] / 4}
    form = '"{s:.4f}","{a}",{b},{w}\n' if delimiter == "," else ROW
    text = "".join([HEADER, *rows(quarters, form)]).replace(",", delimiter).replace(".", ",")
    assert_equal(read(text).channels, quarters)


def test_one_column_with_decimal_commas_is_not_two_columns(read):
    assert_equal(read(RATE, "acc1\n1,5\n-2,25\n3,0\n").channels, {"acc1": [1.5, -2.25, 3]})


@pytest.mark.parametrize(
    ("head", "stamp", "start"),
    [
        ("timestamp", "{at:%Y-%m-%d %H:%M:%S.%f}", START),
        ("time", "{at:%Y-%m-%dT%H:%M:%S.%f}+02:00", START - timedelta(hours=2)),
        ("date;time", "{at:%d.%m.%Y;%H:%M:%S,%f}", START),
        ("when", "{at:%m/%d/%Y %I:%M:%S.%f %p}", START),
        ("time", "{epoch:.4f}", START),
        ("Start time: 2025-03-21 23:59:59.99\ntime", "{s:.4f}", START),
        ("time", "01/02/2025 {at:%H:%M:%S.%f}", None),
    ],
)
def test_stamps_across_midnight_give_the_rate_and_only_a_certain_start(
    read, counts, head, stamp, start
):
    recording = read(f"{head};acc1;acc2;wheel1\n", *rows(counts, stamp + ";{a};{b};{w}\n"))
    assert (recording.sample_rate_hz, recording.started_at) == (10000, start)
    assert_equal(recording.channels, counts)


@pytest.mark.parametrize(
    ("head", "form", "filler"),
    [
        (HEADER, ROW, ""),
        (RATE + "sample,acc1,acc2,wheel1\n", "{n},{a},{b},{w}\n", ""),
        (RATE + "acc1,acc2,wheel1\n", "{a},{b},{w}\n", ",,\n"),
        (RATE + "acc1,acc2,wheel1\n", "{a},{b},{w}\n", "#N/A,NaN,\n"),
        (RATE + "acc1\n", "{a}\n", "\n"),
    ],
)
def test_lost_rows_become_a_gap_of_the_same_length(read, counts, head, form, filler):
    lines = rows(counts, form)
    lines[100:130] = [filler] * 30
    expected = counts["acc1"].astype(float)
    expected[100:130] = np.nan
    assert_array_equal(read(head, *lines).channels["acc1"], expected)


def test_empty_cells_and_a_cut_last_row_are_nan(read):
    channels = read(HEADER, "0,1,2,0\n0.0001,,4,1\n0.0002,5,6,0\n0.0003,7").channels
    assert_equal(channels["acc1"], np.array([1, np.nan, 5, 7]))
    assert_equal(channels["acc2"], np.array([2, 4, 6, np.nan]))


@pytest.mark.parametrize(
    ("row", "line", "message"),
    [
        (50, "0.0050,ERR,2,0\n", "line 52, column 'acc1': 'ERR' is not a number"),
        (0, "#DIV/0!,1,2,0\n", "line 2, column 'time_s': '#DIV/0!'"),
        (50, HEADER, "line 52, column 'time_s'"),
        (50, "0.0050,1,5,2,0\n", "line 52, .* has 5 cells for 4 columns"),
        (50, '0.0050,"1,395",2,0\n', "'1,395' may be a fraction or thousands"),
        (50, "0.0010,1,2,0\n", "goes back from 0.0049 to 0.001 in data row 51"),
        (50, ",1,2,0\n", "no time in data row 51"),
        (299, "9000,1,2,0\n", "jumps by 8999.97 in data row 300; keep one passage"),
    ],
)
def test_a_spoiled_row_is_refused_by_its_place(read, counts, row, line, message):
    lines = rows(counts)
    lines[row] = line
    with pytest.raises(InputError, match=rf"p\.csv: .*{message}"):
        read(HEADER, *lines)


@pytest.mark.parametrize(
    ("head", "form", "message"),
    [
        ("time,acc1\n", "{ms},{a}\n", "sampled at 10 Hz.*name it time_ms"),
        ("# fs: 5000\ntime_s,acc1\n", "{s},{a}\n", "states 5000 Hz, but .* 10000 Hz"),
        ("Frequency [Hz],acc1\n", "{n},{a}\n", "is a spectrum"),
        (RATE + "acc1,acc2\n", "{a},5,{b},5\n", "2 names for 4 columns"),
        (RATE + "acc1;acc2\n", "{a:,};{b:,}\n", "without thousands separators"),
        ("time,acc1\ns,mm/s\n", "{s},{a}\n", "'mm/s', which is not an acceleration"),
    ],
)
def test_an_ambiguous_table_is_refused_with_a_remedy(read, counts, head, form, message):
    with pytest.raises(InputError, match=message):
        read(head, *rows(counts, form))


def test_a_fault_in_an_unused_column_does_no_harm(read, counts):
    lines = rows(counts, "{s},{a},{b},{w},\n")
    lines[7] = lines[7].replace("\n", "train arrives\n")
    assert_equal(read("time_s,acc1,acc2,wheel1,event\n", *lines).channels, counts)


def test_blocks_join_up_and_lines_are_counted_across_them(read, monkeypatch):
    monkeypatch.setattr(parsing, "BLOCK_BYTES", 100_000)
    values = np.random.default_rng(1).integers(-9999, 9999, 30_000)
    lines = [f"{n / 1e4:.4f},{value}\r\n" for n, value in enumerate(values)]
    lines.insert(20_000, "# logger restarted\r\n")
    assert_array_equal(read("time_s,acc1\r\n", *lines).channels["acc1"], values)
    lines[25_001] = "2.5,?\r\n"
    with pytest.raises(InputError, match="line 25003, column 'acc1'"):
        read("time_s,acc1\r\n", *lines)


def test_a_unit_in_a_windows_code_page_is_still_understood(tmp_path, site):
    (tmp_path / "p.txt").write_bytes(
        "Zeit\tacc1\nµs\tm/s²\n0\t1\n100\t2\n200\t3\n".encode("cp1252")
    )
    assert describe_file(tmp_path / "p.txt").channels[0].sample_rate_hz == 10000
    assert_equal(read_recording(tmp_path / "p.txt", site).channels, {"acc1": [1, 2, 3]})
