"""Consists, workshop reports and vehicle numbers, as people write them."""

from datetime import UTC, datetime

import pytest

from tests.cases.trains import CONSIST, OTHER, WAGON
from wheelwatch.files.consists import parse_consist, read_consist, write_consist
from wheelwatch.files.workshop_reports import parse_reports
from wheelwatch.records.cases import WorkshopReport
from wheelwatch.records.consist import Consist, ConsistVehicle
from wheelwatch.records.errors import InputError
from wheelwatch.records.vehicle_numbers import vehicle_number
from wheelwatch.rules.identity import checked_consist

REPORTS = "vehicle,axle,side,date,outcome,length_mm\n"


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        ("218124712173", ["21 81 2471 217-3", "218124712173.0", "21 81 2471 217-3 A-ÖBB"]),
        ("TTX 1234", ["ttx001234", " TTX-1234 "]),
        ("22071312345", ["22 07 13 1234 5"]),
    ],
)
def test_number_has_one_spelling(number, spellings):
    assert {vehicle_number(each) for each in (number, *spellings)} == {number}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("218124712174", "check digit"), ("2.18125E+11", "rounded"), ("<b>", "not a number")],
)
def test_bad_number_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        vehicle_number(text)


@pytest.mark.parametrize(
    "consist", [CONSIST, Consist((), -12.5), Consist((ConsistVehicle(None, 2),), 0)]
)
def test_consist_survives_its_file(tmp_path, consist):
    write_consist(consist, tmp_path / "c.csv")
    assert read_consist(tmp_path / "c.csv") == consist


@pytest.mark.parametrize("text", ["000000000000", "No tag", "XXXX 0", "?"])
def test_stand_in_for_an_unread_tag_is_no_vehicle(text):
    untagged = Consist((ConsistVehicle(None, 2),))
    assert parse_consist(f"vehicle,axles\n{text},2") == untagged
    assert checked_consist(Consist((ConsistVehicle(text, 2),))) == untagged


def test_note_keeps_its_line_break():
    text = 'vehicle,axle,side,date,outcome,note\nTTX 1,all,,2025-03-20,measured,"one\ntwo"'
    assert parse_reports(text)[0].note == "one\ntwo"


def test_consist_from_a_spreadsheet():
    text = (
        "\ufeffTrain 4711\r\n\r\n"
        "Position;Vehicle;Axles;Orientation;Diameter [m];Vehicle class;Keeper;Temperature (°C)\r\n"
        "3;unknown;2\r\n"
        "2;21 81 2471 217-3;4;A;0,92;Wagon;Nordcargo;-3,5\r\n"
        "1;ttx 1234;2;Forward;0,92;WAGON;TTX;\r\n"
        "Total;;8\r\n"
    )
    assert parse_consist(text) == Consist((OTHER, WAGON, ConsistVehicle(None, 2)), -3.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_keeper_keeps_its_letters_in_each_encoding(encoding):
    text = "vehicle;axles;keeper\r\nTTX 1;2;ÖBB Tromsø\r\n"
    assert parse_consist(text.encode(encoding)).vehicles[0].keeper == "ÖBB Tromsø"


@pytest.mark.parametrize("cell", ["1,250", "1.250", "1 250", "1.250 m", "125 CM"])
def test_thousands_in_a_diameter_are_not_decimals(cell):
    consist = parse_consist(f"vehicle;axles;wheel_diameter_mm\nTTX 1;4;{cell}")
    assert consist.vehicles[0].wheel_diameter_m == 1.25


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vehicle,axles,diameter_mm\n,,m\nTTX 1,2,0.9", "line 2: diameter is in both 'mm' and 'm'"),
        ("vehicle,axles\nTTX 1,two", "line 2: axles is 'two'"),
        ("vehicle,axles,wheel_diameter\nTTX 1,2,920", "name the column wheel_diameter_mm"),
        ("vehicle,axles,temperature [F]\nTTX 1,2,10", "under temperature_c"),
        ("vehicle,axles,temperature_c\nTTX 1,2,1\nTTX 2,2,2", "more than one temperature"),
        ("vehicle,axles\n" + ",1\n" * 5000, "at most 4,096 axles"),
    ],
    ids=range(6),
)
def test_bad_consist_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_consist(text)


@pytest.mark.parametrize("date", ["2025-03-20", "20.03.2025", "20/03/2025", "2025-03-20 00:00:00"])
def test_date_alone_is_the_end_of_its_day(date):
    at = datetime(2025, 3, 20, 23, 59, 59, tzinfo=UTC)
    expected = WorkshopReport("TTX 1", at, "repaired", 2, "left", 0.0455)
    assert parse_reports(f"{REPORTS}ttx1,2,L,{date},Reprofiled,45.5") == [expected]


def test_report_on_a_whole_vehicle_at_a_stated_time():
    at = datetime(2025, 3, 20, 11, tzinfo=UTC)
    text = f"{REPORTS}TTX 1,all,,2025-03-20T12:00+01:00,No fault found,"
    assert parse_reports(text) == [WorkshopReport("TTX 1", at, "no_fault_found")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("TTX 1,2,left,01/02/2025,repaired", "either of two"),
        ("TTX 1,,left,2025-03-20,repaired", "axle is empty"),
        ("TTX 1,2,,2025-03-20,repaired", "side is empty"),
        ("TTX 1,2,left,2025-03-20,", "outcome is empty"),
    ],
)
def test_report_that_could_close_the_wrong_case_is_refused(row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        parse_reports(REPORTS + row)
