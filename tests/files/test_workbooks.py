"""Tables and recordings in Excel and OpenDocument workbooks."""

from datetime import UTC, date, datetime, time
from io import BytesIO
from zipfile import ZipFile

import pytest
from numpy.testing import assert_equal
from xlsxwriter import Workbook

from tests.cases.trains import CONSIST
from wheelwatch.files.axle_box_table import read_known_wheels
from wheelwatch.files.conicity_table import read_conicity_table
from wheelwatch.files.consists import consist_beside, parse_consist
from wheelwatch.files.defects import read_known_defects
from wheelwatch.files.recordings import read_recording
from wheelwatch.files.wear_table import read_wear_table
from wheelwatch.files.workshop_reports import parse_reports
from wheelwatch.records.cases import WorkshopReport
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect

HEADER = ["Vehicle", "Axle", "Side", "Date", "Outcome", "Length (mm)"]
ROW = ["TTX 1", 2, "left", date(2025, 3, 4), "repaired"]


def workbook(change=None, **sheets):
    file = BytesIO()
    with Workbook(file, {"default_date_format": "dd/mm/yyyy hh:mm", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if change:
            change(sheet, book)
    return file.getvalue()


def test_reports_with_titles_real_dates_merged_cells_and_formulas():
    def change(sheet, book):
        sheet.merge_range("B1:E1", "Alnabru, March")
        sheet.merge_range("B4:B5", 218124712173)
        sheet.write_formula("G4", "=40+6.5", None, 46.5)
        sheet.write_datetime("H5", time(14, 30), book.add_format({"num_format": "hh:mm"}))
        book.get_worksheet_by_name("Old").hide()

    rows = [
        [],
        [],
        [None, *HEADER, "Time"],
        [None, None, "1", "L", date(2025, 3, 4), "Repaired"],
        [None, None, 2.0, "right", date(2025, 3, 4), "measured", "31,5"],
        [],
        [None, "TTX 1", "all", None, datetime(2025, 3, 5, 9, 5), "replaced"],
        [None, "Total", None, None, None, None, "=SUM(G4:G7)"],
    ]
    data = workbook(change, Notes=[["See March"]], Form=[HEADER], Old=[HEADER, ROW], March=rows)
    day = datetime(2025, 3, 4, tzinfo=UTC)
    evening = day.replace(hour=23, minute=59, second=59)
    assert parse_reports(data) == [
        WorkshopReport("218124712173", evening, "repaired", 1, "left", 0.0465),
        WorkshopReport(
            "218124712173", day.replace(hour=14, minute=30), "measured", 2, "right", 0.0315
        ),
        WorkshopReport("TTX 1", day.replace(day=5, hour=9, minute=5), "repaired"),
    ]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"A": [HEADER, ROW], "B": [HEADER, ROW]}, "on sheets 'A', 'B'; put the rows on one"),
        ({"A": [[], HEADER[:4]]}, "sheet 'A', row 2, .* lacks outcome"),
        # The stand-in result is 0, which would be a sound wheel.
        ({"A": [HEADER, [*ROW, "=40+6"]]}, "row 2: length is '#NO RESULT: open the workbook"),
        ({"A": [HEADER, [18012345676, *ROW[1:]]]}, "may have lost a leading 0"),
    ],
)
def test_ambiguous_workbook_is_refused(sheets, cause):
    with pytest.raises(InputError, match=cause):
        parse_reports(workbook(**sheets))


def test_cut_workbook_is_refused():
    with pytest.raises(InputError, match="is not a whole workbook"):
        parse_reports(workbook(A=[HEADER, ROW])[:-200])


def test_consist_beside_a_recording_may_be_a_workbook(tmp_path):
    rows = [
        ["vehicle", "axles", "orientation", "wheel diameter", "class", "keeper"],
        [None, None, None, "mm"],
        ["ttx 1234", 2, "A", 920, "Wagon", "TTX"],
        [218124712173, "4", "A", "920", "Wagon", "Nordcargo"],
    ]
    (tmp_path / "p.consist.xlsx").write_bytes(workbook(Train=rows))
    assert consist_beside(tmp_path / "p.csv.gz") == CONSIST


def test_opendocument_is_read_too():
    def row(*cells):
        text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(text.format, cells))}</table:table-row>"

    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = row("vehicle", "axles") + row("TTX 1", 4)
        archive.writestr("content.xml", f'<table:table table:name="A">{table}</table:table>')
    assert parse_consist(file.getvalue()) == parse_consist("vehicle,axles\nTTX 1,4")


TRAINING = [
    "recording,axle,side,length,channel,flats,wheelset,conicity,wheel,age,life,speed,wheel_diameter",
    ",,,[mm],,mm,,-,,km,km,km/h,(mm)",
    "a.npz,3,left,41.5,az,52 mm + 30 mm,w1,0.15,w1,1500 km,250000,72,920 mm",
]


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_every_table_takes_a_row_of_units(tmp_path, ending):
    path = tmp_path / f"table{ending}"
    rows = [line.split(",") for line in TRAINING]
    path.write_bytes(workbook(A=rows) if ending == ".xlsx" else "\n".join(TRAINING).encode())
    (wheel,), (wheelset,) = read_known_wheels(path), read_conicity_table(path)
    (worn,), unit = read_wear_table(path)
    assert read_known_defects(path) == {"a.npz": (KnownDefect(3, "left", "flat", 0.0415),)}
    assert (*wheel.lengths_m, wheel.channel.wheel_diameter_m) == pytest.approx((0.052, 0.03, 0.92))
    assert (wheelset.conicity, wheelset.speed_m_s) == pytest.approx((0.15, 20))
    assert (worn.age, worn.life, unit) == (1500, 250_000, "km")


def test_recording_is_the_longest_sheet(tmp_path, site, counts):
    rows = [["Run 5"], ["Time (ms)", *counts]]
    rows += [[n / 10, *values] for n, values in enumerate(zip(*counts.values(), strict=True))]
    (tmp_path / "p.xlsx").write_bytes(workbook(Info=[["Gain", 10]], Data=rows))
    recording = read_recording(tmp_path / "p.xlsx", site)
    assert recording.sample_rate_hz == 10000
    assert_equal(recording.channels, counts)
    (tmp_path / "p.xlsx").write_bytes(workbook(A=rows, B=rows))
    with pytest.raises(InputError, match="2 sheets that could be the recording"):
        read_recording(tmp_path / "p.xlsx", site)
