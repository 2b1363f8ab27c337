from pathlib import Path

import pytest

from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect
from wheelwatch_services.local.workshop import match_recordings

FLAT = KnownDefect(1, "left", "flat", 0.03)
PATHS = [Path(each) for each in ("a/p1.npz", "a/p2.npz", "b/p2.npz", "a/08.15.npz", "a/08.30.npz")]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("p1.npz", "a/p1.npz"),
        (" P1.NPZ", "a/p1.npz"),
        ("p1", "a/p1.npz"),
        ("p1.wav", "a/p1.npz"),
        (r"D:\logger\p1.npz", "a/p1.npz"),
        ("b/p2.npz", "b/p2.npz"),
        ("08.15", "a/08.15.npz"),
    ],
)
def test_name_is_matched_forgivingly(name, meant):
    assert match_recordings({name: [FLAT]}, PATHS) == {Path(meant): [FLAT]}


def test_two_spellings_of_one_name_add_up():
    assert match_recordings({"p1": [FLAT], "p1.npz": [FLAT]}, PATHS) == {PATHS[0]: [FLAT, FLAT]}


@pytest.mark.parametrize("name", ["p9.npz", "08.45.npz", "p1.2", "."])
def test_unknown_name_is_refused(name):
    with pytest.raises(InputError, match="not among the recordings"):
        match_recordings({name: [FLAT]}, PATHS)


def test_ambiguous_name_is_refused():
    with pytest.raises(InputError, match=r"could be a.p2\.npz or b.p2\.npz"):
        match_recordings({"p2.npz": [FLAT]}, PATHS)


@pytest.mark.parametrize(("name", "path"), [("p1.npz", "p1.csv.gz"), ("P1.CSV.GZ", "p1.npz")])
def test_packing_does_not_change_a_name(name, path):
    assert match_recordings({name: [FLAT]}, [Path(path)]) == {Path(path): [FLAT]}
