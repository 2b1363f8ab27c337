import csv
import io
import re
import time
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from xml.etree import ElementTree

import pytest
from xlsxwriter import Workbook

from tests.console.network import MARKUP, OWN, add_train, consist
from wheelwatch.records.consist import Consist, Wheel
from wheelwatch_services.console import pages
from wheelwatch_services.console.trend_chart import draw_trend
from wheelwatch_services.operations.queries import get_case, wheel_trend
from wheelwatch_services.store.errors import StoreError

WHEEL = f"/vehicles/{OWN}/wheels/2/left"


@pytest.fixture
def operator(client):
    with client("operator") as operator:
        yield operator


def words(answer):
    assert answer.status_code == 200, answer.text
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def links(answer):
    return [unescape(each) for each in re.findall(r'(?:href|src)="([^"#][^"]*)"', answer.text)]


def rows(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def test_alerts_come_worst_first_and_acknowledged_ones_last(operator, network):
    def order():
        return re.findall(r'href="/cases/(\w+)"', operator.get("/").text)

    assert order() == [network.untagged_case, network.own_case, network.other_case]
    assert "1 stop waiting" in words(operator.get("/vehicles"))
    operator.post(f"/cases/{network.untagged_case}/acknowledge", data={"level": "stop"})
    assert order() == [network.own_case, network.other_case, network.untagged_case]
    assert "1 repair waiting" in words(operator.get("/vehicles"))


def test_case_that_worsened_since_it_was_shown_is_not_acknowledged(operator, stores, like, network):
    url = f"/cases/{network.own_case}"
    (level,) = re.findall(r'name="level" value="(\w+)"', operator.get(url).text)
    add_train(stores.database, like, 0, {(4, "left"): 70}, consist())
    answer = operator.post(f"{url}/acknowledge", data={"level": level})
    assert (answer.status_code, "worsened to stop" in answer.text) == (409, True)
    assert get_case(stores.database, network.own_case).state == "open"


@pytest.mark.parametrize(("typed", "length_m"), [("52,5", 0.0525), (" 47 ", 0.047), ("", None)])
def test_closing_files_the_length_as_typed(operator, stores, network, typed, length_m):
    form = {"outcome": "repaired", "length_mm": typed}
    assert operator.post(f"/cases/{network.own_case}/close", data=form).status_code == 303
    report = get_case(stores.database, network.own_case).report
    assert (report.length_m, report.by) == (length_m, "night desk")


def test_workshop_page_s_own_example_can_be_filed(operator, stores, like):
    add_train(stores.database, like, 4000, {(4, "left"): 50}, consist())
    example = re.search(r'<code class="ink">(.*?)</code>', operator.get("/workshop").text, re.S)[1]
    answer = operator.post("/workshop", files={"table": ("w.csv", example.replace("\n", "\r"))})
    assert "Filed 1 report, which closed 1 case" in words(answer)
    header = {"table": ("w.csv", example.splitlines()[0])}
    assert operator.post("/workshop", files=header).status_code == 422


def test_workshop_page_takes_a_workbook(operator, network, tmp_path):
    with Workbook(tmp_path / "w.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["vehicle", "axle", "side", "date", "outcome"])
        sheet.write_row(1, 0, [OWN, 2, "left", f"{datetime.now(UTC):%Y-%m-%d}", "repaired"])
    answer = operator.post("/workshop", files={"table": (tmp_path / "w.xlsx").read_bytes()})
    assert "Filed 1 report, which closed 1 case" in words(answer)


def test_chart_is_to_scale_and_its_forecast_ends_at_the_limit(operator, stores, network):
    trend = wheel_trend(stores.database, Wheel(OWN, 2, "left"))
    chart = draw_trend(trend)
    limit_m, limit_y = chart.limit
    mm = [
        1000 * limit_m * (chart.zero_y - each.y) / (chart.zero_y - limit_y) for each in chart.points
    ]
    assert mm == pytest.approx([0, 20, 30, 40, 48], abs=0.1)
    xs = [each.x for each in chart.points] + [chart.forecast[2]]
    days = [19 * (x - xs[0]) / (xs[4] - xs[0]) for x in xs]
    # The flat grows 2 mm a day, and has 12 mm to go.
    assert days == pytest.approx([0, 5, 10, 15, 19, 25], abs=0.1)
    assert chart.forecast[3] == pytest.approx(limit_y, abs=0.2)
    assert "Grows 2 mm a day" in words(operator.get(WHEEL))


def test_what_was_not_measured_never_reads_as_healthy(client, operator, stores, like):
    assert "Wheels may pass unchecked" in words(operator.get("/"))
    assert "Working" not in words(operator.get("/sites/yard"))
    add_train(stores.database, like, 0, {}, consist(), status="degraded", reason="acc1 is dead")
    for url in (WHEEL, f"/vehicles/{OWN}"):
        assert "Not checked" in words(operator.get(url))
        assert "Quiet" not in words(operator.get(url))
    partly = add_train(
        stores.database, like, 1, {(5, "left"): 30}, consist(), reason="acc1 is dead"
    )
    assert client("keeper").get(f"/api/trains/{partly.passage_id}").json()["status"] == "degraded"


def test_every_link_works_and_users_text_stays_text(operator, stores, like, network):
    database, site_id = stores.database, f"a/b?{MARKUP}"
    database.set_live_model(site_id, like.model_id)
    odd = replace(consist("TTX 7").vehicles[1], keeper=MARKUP, orientation=None, axles=10)
    named = replace(like, site_id=site_id, recording_name=MARKUP)
    add_train(database, named, 0, {(1, "left"): 45}, Consist((odd,)), reason=MARKUP)
    add_train(database, like, 3, {}, Consist((replace(odd, axles=3),)))
    add_train(database, like, 4, {}, status="not_measured", reason=MARKUP, axles=None)
    uncounted = (replace(like.wheels[0], axle=None, side=None),)
    add_train(database, like, 6, {}, status="defect", wheels=uncounted, axles=None, direction=None)
    operator.post(f"/cases/{network.own_case}/acknowledge", data={"note": MARKUP})
    operator.post(
        f"/cases/{network.other_case}/close", data={"outcome": "repaired", "note": MARKUP}
    )

    seen, waiting, showing = set(), {"/"}, set()
    while waiting:
        seen.add(url := waiting.pop())
        assert url.startswith("/"), "a page must not need the internet"
        answer = operator.get(url)
        assert answer.status_code == 200, url
        if answer.headers["content-type"].startswith("text/html"):
            assert "<img src=x" not in answer.text, url
            showing |= {url.split("/")[1]} if MARKUP in words(answer) else set()
            waiting |= set(links(answer)) - seen
    assert showing >= {"", "cases", "trains", "vehicles", "sites"}
    assert any("twin_axle" in url for url in seen)


@pytest.mark.parametrize("note", ["=1+1", "+1", "-1", "@SUM(A1)", 'a "b",\n=c', "Ørsted"])
def test_export_keeps_a_note_as_text(operator, network, note):
    operator.post(f"/api/cases/{network.own_case}/acknowledge", json={"note": note})
    (row,) = rows(operator.get("/api/cases.csv?state=acknowledged"))
    assert row["acknowledgement_note"] == ("'" if note[0] in "=+-@" else "") + note
    assert (row["vehicle"], row["length_mm"], row["limit_mm"]) == (
        "21 81 2471 217-3",
        "48.0",
        "60.0",
    )


def test_export_of_readings_is_oldest_first(operator, network):
    readings = rows(operator.get(f"/api{WHEEL}/readings.csv"))
    assert [each["length_mm"] for each in readings] == ["", "20.0", "30.0", "40.0", "48.0"]


def test_long_history_is_cut_short_with_a_link_to_the_rest(operator, stores, like):
    for days_ago in range(41, 0, -1):
        add_train(stores.database, like, days_ago, {(4, "left"): 20}, consist())
    case = next(each for each in links(operator.get("/")) if each.startswith("/cases/"))
    for url, rest, oldest in ((case, "changes=", "Opened."), (WHEEL, "limit=", "41 readings")):
        short = operator.get(url)
        assert oldest not in words(short)
        assert oldest in words(operator.get(next(each for each in links(short) if rest in each)))


def test_site_s_errors_follow_its_page(operator, network):
    closing = {"outcome": "repaired", "length_m": 0.050}
    operator.post(f"/api/cases/{network.own_case}/close", json=closing)
    deadline_s = time.monotonic() + 60
    while "Being worked out" in (shown := words(operator.get("/sites/yard"))):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)
    assert "Bias -2.0 mm" in shown
    assert operator.get("/api/sites/yard").json()["errors"]["bias_m"] == pytest.approx(-0.002)


def test_paging_skips_no_train_that_shares_a_time(operator, stores, like, monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 3)
    days = (1, 2, 3, 3, 4, 5, 6)
    added = [
        add_train(stores.database, like, each, {}, reason=str(at)) for at, each in enumerate(days)
    ]
    shown, more = set(), [""]
    while more:
        answer = operator.get(f"/trains{more[0]}")
        shown |= set(re.findall(r'href="/trains/(\w+)"', answer.text))
        more = [each for each in links(answer) if each.startswith("?")]
    assert shown == {each.passage_id for each in added}


@pytest.mark.parametrize("typed", ["21 81 2471 217-3", "21 81 24", "ttx001234", "ttx"])
def test_vehicle_is_found_however_it_is_typed(operator, network, typed):
    found = operator.get("/api/vehicles", params={"prefix": typed}).json()
    assert [each["keeper"] for each in found] == ["SOUTH" if "ttx" in typed else "NORTH"]


def test_feed_gives_each_event_once_from_now(operator, stores, like, network):
    start = operator.get("/api/events").json()
    add_train(stores.database, like, 0, {(1, "left"): 70})
    feed = operator.get("/api/events", params={"after": start["after"]}).json()
    kinds = sorted(each["kind"] for each in start["events"] + feed["events"])
    assert kinds == ["alert", "case", "result"]
    assert feed["events"][0]["id"] == feed["events"][0]["record"]["id"]
    assert operator.get("/api/events", params={"after": feed["after"]}).json()["events"] == []


def test_signal_marks_the_impacts_that_it_draws(operator, network):
    picture = ElementTree.fromstring(
        operator.get(f"/api/trains/{network.other_train}/signals/0").text
    )
    outline = picture.find(".//*[@class='signal']").get("d")
    points = [tuple(map(int, each)) for each in re.findall(r"(\d+) ?(-?\d+)", outline)]
    strongest = max(points, key=lambda point: abs(point[1]))[0] / 6
    marks = [float(each.get("x")[:-1]) for each in picture.findall("*[@class='stop']")]
    assert len(marks) == 5
    assert min(abs(strongest - mark) for mark in marks) < 1


def test_outage_is_said_and_only_the_database_s_stops_work(operator, stores, network, monkeypatch):
    def fail(*_):
        raise StoreError("cannot use secret-host")

    monkeypatch.setattr(stores.archive, "recording", fail)
    assert "archive is down" in operator.get(f"/api/trains/{network.other_train}/signals/0").text
    assert "Acknowledge" in words(operator.get(f"/cases/{network.untagged_case}"))
    monkeypatch.setattr(stores.database, "transaction", fail)
    for url in ("/", "/api/cases"):
        answer = operator.get(url)
        assert (answer.status_code, "secret-host" in answer.text) == (503, False)


@pytest.mark.parametrize("stores", ["sqlite", "postgres"], indirect=True)
def test_bad_input_gets_its_cause_and_changes_nothing(operator, stores, network):
    case, train = f"/api/cases/{network.own_case}", f"/api/trains/{network.shared_train}"
    report = '[{"vehicle": "TTX 1234", "outcome": "repaired", "at": %s}]'
    events = len(stores.database.events())
    for method, url, body, status, cause in [
        ("GET", "/api/cases/%00", "", 400, "NUL"),
        ("GET", "/api/vehicles?after=%00", "", 400, "NUL"),
        ("GET", f"/api/cases?offset={10**30}", "", 422, "offset"),
        ("GET", "/api/trains?before=2025-01-01T00:00:00", "", 422, "timezone"),
        ("GET", "/api/vehicles/218124712174", "", 422, "check digit"),
        ("GET", f"/api/vehicles/{OWN}/wheels/3/left", "", 404, "only 2 axles"),
        ("GET", "/api/sites/nowhere", "", 404, "nowhere"),
        ("POST", f"{case}/acknowledge", "{", 422, "JSON"),
        ("POST", f"{case}/acknowledge", '{"note": "\\ud800"}', 422, "note"),
        ("POST", f"{case}/close", '{"outcome": "repaired", "length_m": 52}', 422, "500 mm"),
        ("POST", f"{case}/close", '{"outcome": "repaired", "length_m": NaN}', 422, "finite"),
        ("POST", "/api/workshop-reports", report % '"2025-01-01T00:00Z", "axel": 1', 422, "axel"),
        ("POST", "/api/workshop-reports", report % '"0001-01-01T00:00+05:00"', 422, "dated"),
        ("PUT", f"{train}/consist", '{"vehicles": [{"number": "A1", "axles": 3}]}', 409, "3 axles"),
    ]:
        answer = operator.request(
            method, url, content=body, headers={"Content-Type": "application/json"}
        )
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert len(stores.database.events()) == events


def test_openapi_describes_each_route_its_answer_and_its_sign_in(operator):
    api = operator.get("/api/openapi.json").json()
    operations = [each for methods in api["paths"].values() for each in methods.values()]
    assert len(operations) >= 18
    for operation in operations:
        assert operation["description"]
        assert operation["security"] == [{"HTTPBearer": []}]
        assert all(each["schema"] for each in operation["responses"]["200"]["content"].values())
        assert operation["responses"].keys() == {"200", "4XX", "503"}
