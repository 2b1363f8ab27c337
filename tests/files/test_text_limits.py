"""Text and workbooks past a limit are refused under a cap on memory and processor time."""

import gzip
import json
import os
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from xlsxwriter import Workbook

SCRIPT = """
import json, pathlib, re, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from wheelwatch.files import consists, recordings, site
from wheelwatch.records.errors import InputError

readers = dict(recording=recordings.describe_file, table=consists.read_consist, site=site.read_site)
found = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        readers[path.name.split("-")[0]](path)
    except InputError as error:
        found[path.name] = str(error)
status = pathlib.Path("/proc/self/status").read_text()
print(json.dumps(found | {"peak_kb": int(re.search(r"VmHWM:\\s+(\\d+)", status)[1])}))
"""
ROWS = b"acc1,acc2\n" + b"1,2\n" * 20_000
CAUSES = {
    "recording-large.csv": "over the limit of 2 GB",
    "recording-line.csv": "a line of over 65,536 bytes near byte 0",
    "recording-line.csv.gz": "a line of over 65,536 bytes near byte 0",
    "recording-later-line.csv": "a line of over 65,536 bytes",
    "recording-long.csv": "over the limit of 60 minutes",
    "recording-long.csv.gz": "over the limit of 60 minutes",
    "recording-wide.csv": "2000 columns, over the limit of 1024",
    "table-large.csv": "over the limit of 16 MB",
    "table-line.csv": "100,000 characters in one",
    "table-long.csv": "over the limit of 200,000 lines",
    "table-spans.xlsx": "spans more than 2,000,000 cells",
    "table-tall.xlsx": "spans more than 2,000,000 cells",
    "table-unpacks.xlsx": "unpacks to more than 100 MB",
    "site-line.toml": "over the limit of 100,000 characters",
}


def write_files(folder):
    long_head, long_rows = b"# fs: 2000\nacc1\n", b"1\n" * 10**6
    contents = {
        "recording-line.csv": b"1," * 10**5,
        "recording-line.csv.gz": gzip.compress(b"1," * 10**6, 1) * 10,
        "recording-long.csv": long_head + long_rows * 8,
        "recording-long.csv.gz": gzip.compress(long_head) + gzip.compress(long_rows, 1) * 20,
        "recording-wide.csv": (b"1," * 1999 + b"1\n") * 20,
        "table-line.csv": b"a," * 10**6,
        "table-long.csv": b"vehicle,axles\n" + b",2\n" * 10**6,
        "site-line.toml": b"a." * 10**6 + b"a = 1",
    }
    sparse_bytes = {
        "recording-large.csv": 3 * 10**9,
        "recording-line.csv": 19 * 10**8,
        "recording-later-line.csv": 19 * 10**8,
        "table-large.csv": 10**10,
    }
    for name in contents | sparse_bytes:
        (folder / name).write_bytes(contents.get(name, ROWS))
    for name, size_bytes in sparse_bytes.items():
        os.truncate(folder / name, size_bytes)
    for name, corner in {"table-spans.xlsx": "XFD1048576", "table-tall.xlsx": "C1048576"}.items():
        with Workbook(folder / name) as book:
            sheet = book.add_worksheet()
            sheet.write("A1", "vehicle")
            sheet.write(corner, 1)
    with ZipFile(folder / "table-unpacks.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101 * 10**6))


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("past-limits")
    write_files(folder)
    # Each thread's stack counts against the cap.
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", SCRIPT, folder]
    return json.loads(subprocess.check_output(command, env=os.environ | threads))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_file_is_refused_by_its_limit_in_little_memory(refusals):
    for name, cause in CAUSES.items():
        assert cause in refusals[name]
    assert refusals["peak_kb"] < 250_000
