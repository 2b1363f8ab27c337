"""Small files that would unpack past a limit, read under caps on memory and processor time."""

import struct
import subprocess
import sys
import zlib

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from asammdf import Signal

from benchmarks.format_writers import save_mdf

pytestmark = [
    pytest.mark.xdist_group("formats"),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory"),
]

MEGABYTE = 10**6
# The caps also hold for the reading process. Unpacking any of these files would pass them.
CAPPED = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_DATA, (450_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15,) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000,) * 2)
from wheelwatch.files.recordings import read_recording
from wheelwatch.records.errors import InputError
from wheelwatch.records.site import Accelerometer, Site
for path in sys.argv[1:]:
    try:
        read_recording(path, Site("yard", (Accelerometer("acc1", "left", 0),), sample_rate_hz=2000))
        print("read")
    except InputError as error:
        print(error)
"""


def deflated(head, megabytes):
    """A raw deflate stream of `head` and then zeros, made without packing them all."""
    first, zeros = zlib.compressobj(wbits=-15), zlib.compressobj(wbits=-15)
    block = zeros.compress(bytes(MEGABYTE)) + zeros.flush(zlib.Z_FULL_FLUSH)
    return first.compress(head) + first.flush(zlib.Z_FULL_FLUSH) + block * megabytes + b"\x03\x00"


def packed_gzip(path):
    trailer = struct.pack("<II", 0, 2100 * MEGABYTE)
    path.write_bytes(b"\x1f\x8b\x08" + bytes(7) + deflated(b"", 2100) + trailer)


def packed_npz(path):
    header = str({"descr": "<f4", "fortran_order": False, "shape": (525 * MEGABYTE,)}).encode()
    head = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header
    data = deflated(head, 2100)
    entry = struct.pack("<5H3I2H", 20, 0, 8, 0, 33, 0, len(data), len(head) + 2100 * MEGABYTE, 8, 0)
    body = b"PK\x03\x04" + entry + b"acc1.npy" + data
    listing = b"PK\x01\x02\x14\x00" + entry + bytes(14) + b"acc1.npy"
    end = b"PK\x05\x06" + struct.pack("<4H2IH", 0, 0, 1, 1, len(listing), len(body), 0)
    path.write_bytes(body + listing + end)


def packed_matlab(path, megabytes, stated_bytes=None):
    size = megabytes * MEGABYTE
    stated = stated_bytes or size
    head = struct.pack("<10I", 14, stated + 48, 6, 8, 6, 0, 5, 8, stated // 8, 1)
    head += struct.pack("<HH4sII", 1, 4, b"acc1", 9, size)
    data = b"\x78\x9c" + deflated(head, megabytes) + bytes(4)
    header = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"
    path.write_bytes(header + struct.pack("<II", 15, len(data)) + data)


def packed_hdf5(path, megabytes):
    chunk = zlib.compress(bytes(10 * MEGABYTE))
    with h5py.File(path, "w") as file:
        shape, chunks = (megabytes * MEGABYTE // 4,), (10 * MEGABYTE // 4,)
        dataset = file.create_dataset("acc1", shape, "f4", chunks=chunks, compression="gzip")
        for start in range(0, shape[0], chunks[0]):
            dataset.id.write_direct_chunk((start,), chunk)


def hdf5_with_times(path):
    """Only its first times are written, which show 2 kHz."""
    with h5py.File(path, "w") as file:
        for name in ("t", "acc1"):
            dataset = file.create_dataset(
                name, (100 * MEGABYTE,), "f8", fillvalue=np.nan, chunks=True
            )
            dataset[:1000] = np.arange(1000) / 2000


def hdf5_with_an_overfull_chunk(path):
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset("acc1", (9,), "f4", chunks=(9,), compression="gzip")
        dataset.id.write_direct_chunk((0,), b"\x78\x9c" + deflated(b"", 4000) + bytes(4))


def packed_parquet(path, megabytes):
    """Its footer lists one group of rows many times."""
    table, groups = pa.table({"acc1": np.zeros(MEGABYTE // 8)}), []
    pq.write_table(table, path, metadata_collector=groups)
    data, footer = path.read_bytes(), pq.read_metadata(path)
    for _ in range(megabytes - 1):
        footer.append_row_groups(groups[0])
    footer.write_metadata_file(path)
    path.write_bytes(data[: -8 - int.from_bytes(data[-8:-4], "little")] + path.read_bytes()[4:])


def packed_mdf(path, records=None):
    """Its one block of data holds 4 GB, whatever its group says."""
    save_mdf(path, [Signal(np.zeros(777), np.arange(777) / 2000, name="acc1")], compression=1)
    data = bytearray(path.read_bytes())
    packed = b"\x78\x9c" + deflated(b"", 4000) + bytes(4)
    stated = (records or 777) * 16
    block = b"##DZ" + struct.pack(
        "<4xQQ2sxxIQQ", 48 + len(packed), 0, b"DT", 0, stated, len(packed)
    )
    struct.pack_into("<Q", data, data.index(b"##DG") + 40, len(data))
    group = data.index(b"##CG")
    struct.pack_into("<Q", data, data.index(struct.pack("<Q", 777), group), records or 777)
    path.write_bytes(data + block + packed)


SIZE, LENGTH, LIE = "over the limit of 2 GB", "over the limit of 60 minutes", "is damaged"
CASES = {
    "size.csv.gz": (packed_gzip, SIZE),
    "size.npz": (packed_npz, SIZE),
    "size.mat": (lambda path: packed_matlab(path, 2100), SIZE),
    "length.mat": (lambda path: packed_matlab(path, 1600), LENGTH),
    "size.h5": (lambda path: packed_hdf5(path, 2100), SIZE),
    "length.h5": (lambda path: packed_hdf5(path, 1600), LENGTH),
    "times.h5": (hdf5_with_times, LENGTH),
    "size.parquet": (lambda path: packed_parquet(path, 2100), SIZE),
    "length.parquet": (lambda path: packed_parquet(path, 1600), LENGTH),
    "size.mf4": (lambda path: packed_mdf(path, 250 * MEGABYTE), SIZE),
    "lie.mf4": (packed_mdf, LIE),
    "lie.mat": (lambda path: packed_matlab(path, 4000, stated_bytes=80), LIE),
    "lie.h5": (hdf5_with_an_overfull_chunk, LIE),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    for name, (write, _) in CASES.items():
        write(folder / name)
    command = [sys.executable, "-c", CAPPED, *(folder / name for name in CASES)]
    return dict(zip(CASES, subprocess.check_output(command, text=True).splitlines(), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_file_that_unpacks_past_a_limit_is_refused_within_the_caps(messages, name):
    assert CASES[name][1] in messages[name]
