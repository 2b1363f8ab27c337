"""Whatever bytes arrive, the codec gives a record that it can write again, or an `InputError`."""

from contextlib import suppress

import numpy as np
import pytest

from tests.cases.trains import CONSIST, day, repair, result_on
from tests.damage import damaged
from wheelwatch.records.errors import InputError
from wheelwatch.records.model import SiteModel
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import Accelerometer, Site
from wheelwatch.rules.alerts import with_alerts
from wheelwatch.rules.books import shipped_book
from wheelwatch.wire import upload
from wheelwatch.wire.codec import FORMATS, decode, encode, to_json
from wheelwatch.wire.recording import pack_recording, unpack_recording
from wheelwatch.wire.v1 import model_pb2
from wheelwatch.wire.v1.array_pb2 import Array

RECORDING = Recording(2000.0, {"a": np.arange(5, dtype=np.int16), "b": np.ones(5)}, day(1))
RECORDS = [
    with_alerts(result_on(1, 70, consist=CONSIST), shipped_book()),
    SiteModel(Site("s", (Accelerometer("a", "left", 0.0),)), "general"),
    CONSIST,
    repair(2),
]


@pytest.mark.parametrize("record", RECORDS, ids=lambda each: type(each).__name__)
def test_damaged_record_is_refused_or_is_a_whole_one(record):
    read = 0
    for data in damaged(encode(record), 150):
        # A message can also land on another record's topic.
        for record_type in FORMATS:
            try:
                found = decode(record_type, data)
            except InputError:
                continue
            read += 1
            assert encode(decode(record_type, encode(found))) == encode(found)
            assert to_json(found)["format_version"] == 1
    assert read


@pytest.mark.parametrize("dtype", ["f8,,", "|S8", "|O8"])
def test_array_of_anything_but_numbers_is_refused(dtype):
    message = model_pb2.SiteModel.FromString(encode(RECORDS[1]))
    message.baseline.trend.MergeFrom(Array(dtype=dtype, shape=[1], data=bytes(8)))
    with pytest.raises(InputError, match="holds no numbers"):
        decode(SiteModel, message.SerializeToString())


@pytest.mark.parametrize(
    ("read", "sound"),
    [
        (upload.decode_request, next(upload.encode_upload("s", "r", RECORDING, CONSIST))),
        (upload.decode_consist_request, upload.encode_consist_request("a" * 32, CONSIST)),
    ],
    ids=["upload", "consist"],
)
def test_damaged_request_is_read_or_refused(read, sound):
    refused = 0
    for data in damaged(sound, 1000):
        try:
            read(data)
        except InputError:
            refused += 1
    assert 0 < refused < 1000


def test_damaged_recording_never_gives_other_samples():
    packed = pack_recording(RECORDING)
    for data in map(memoryview, damaged(b"".join(packed.pieces), 300)):
        with suppress(InputError):
            found = unpack_recording(lambda a, b, data=data: data[a:b], packed.sha256, "r")
            for name, samples in RECORDING.channels.items():
                np.testing.assert_array_equal(found.channels[name], samples, strict=True)
