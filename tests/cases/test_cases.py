"""A case from its first alert to its workshop report, on both databases."""

from datetime import timedelta

import pytest

from tests.cases.trains import (
    CONSIST,
    NOW,
    WHEEL,
    all_cases,
    day,
    finding,
    passes,
    published,
    repair,
    result_on,
)
from wheelwatch.records.errors import InputError
from wheelwatch_services.operations import queries
from wheelwatch_services.operations.cases import acknowledge, close_case, escalate_overdue
from wheelwatch_services.operations.errors import ConflictError, NotFoundError
from wheelwatch_services.operations.passages import set_consist
from wheelwatch_services.operations.workshop import file_reports
from wheelwatch_services.store.outbox import events_after, feed_after, feed_end


def test_wheel_has_one_case_from_first_sight_to_repair(database):
    passes(database, result_on(1, 30))
    passes(database, result_on(2, 45, site="south"))
    (case,) = all_cases(database)
    acknowledge(database, case.id, "Kari", "booked", now=NOW)
    passes(database, result_on(3, 47))
    passes(database, result_on(4))
    assert queries.get_case(database, case.id).state == "acknowledged"
    passes(database, result_on(5, 65))
    assert queries.get_case(database, case.id).state == "open"
    (closed,) = file_reports(database, [repair(6, length_m=0.066)])
    assert all_cases(database) == [closed]
    assert (closed.id, closed.wheel, closed.level, closed.sightings) == (case.id, WHEEL, "stop", 4)
    assert (closed.site_ids, closed.opened_at, closed.last_seen_at) == (
        ("north", "south"),
        day(1),
        day(5),
    )
    events = queries.case_events(database, case.id)
    changes = ["opened", "escalated", "acknowledged", "updated", "escalated", "closed"]
    assert [(each.change, each.case.revision) for each in events] == [
        *zip(changes, range(1, 7), strict=True)
    ]


def test_passage_from_before_the_repair_does_not_reopen_the_case(database):
    passes(database, result_on(1, 45))
    file_reports(database, [repair(5)])
    passes(database, result_on(4, 70))
    assert [(each.state, each.level) for each in all_cases(database)] == [("closed", "stop")]
    assert published(database, "alert") == ["repair", "stop"]
    passes(database, result_on(6, 30))
    assert [(c.state, c.level) for c in all_cases(database)] == [
        ("closed", "stop"),
        ("open", "watch"),
    ]


def test_late_report_leaves_open_what_was_seen_after_it(database):
    for days in (1, 6):
        passes(database, result_on(days, 70))
    (first,) = all_cases(database)
    file_reports(database, [repair(5)])
    closed, reopened = all_cases(database)
    assert (closed.id, closed.state, reopened.state) == (first.id, "closed", "open")


def test_report_of_today_does_not_cover_a_later_passage(database):
    tonight = repair(5.9)
    file_reports(database, [tonight], now=day(5.2))
    passes(database, result_on(5.5, 70), now=day(5.5))
    assert file_reports(database, [tonight], now=day(7)) == []
    assert [each.state for each in all_cases(database)] == ["open"]


def test_case_from_a_clock_that_runs_ahead_can_be_closed(database):
    passes(database, result_on(9000, 70))
    assert len(file_reports(database, [repair(101)])) == 1


def test_only_a_report_on_the_wheel_that_ends_its_service_closes(database):
    passes(database, result_on(1, 45, finding(30, axle=6, side="right")))
    others = [
        repair(2, outcome="measured", length_m=0.04),
        repair(2, side="right"),
        repair(2, axle=2),
        repair(0),
    ]
    assert file_reports(database, others) == []
    assert [each.wheel for each in file_reports(database, [repair(3, side=None)])] == [WHEEL]
    (last,) = file_reports(database, [repair(4, axle=None, side=None, vehicle="21 81 2471 217-3")])
    assert (last.wheel.axle, last.wheel.side) == (4, "right")


def test_one_bad_report_files_none(database):
    passes(database, result_on(1, 45))
    for changes, cause in [
        ({"axle": 5}, "count 1 to 4"),
        ({"at": day(103)}, "is dated"),
        ({"axle": None}, "side but no axle"),
        ({"length_m": float("nan")}, "0 to 500 mm"),
        ({"length_m": 0.03, "outcome": "no_fault_found"}, "keep one"),
        ({"note": "\ud800"}, "not text"),
        ({"vehicle": "218124712174"}, "check digit"),
    ]:
        with pytest.raises(InputError, match=cause):
            file_reports(database, [repair(2), repair(3, **changes)], now=NOW)
    assert [each.state for each in all_cases(database)] == ["open"]


def test_unacknowledged_case_escalates_on_time_and_three_times(database):
    passes(
        database, result_on(1, 70, finding(45, axle=1), finding(20, axle=2), finding(70, axle=4))
    )
    by_axle = {each.alert.axle: each for each in all_cases(database)}
    acknowledge(database, by_axle[4].id, "Kari", now=NOW)

    def reminders_after(**time):
        escalate_overdue(database, NOW + timedelta(**time))
        return [queries.get_case(database, by_axle[axle].id).reminders for axle in (3, 1, 2, 4)]

    assert reminders_after(seconds=299) == [0, 0, 0, 0]
    assert reminders_after(seconds=300) == reminders_after(seconds=599) == [1, 0, 0, 0]
    assert reminders_after(hours=23.9) == [2, 0, 0, 0]
    assert reminders_after(hours=24) == [3, 1, 0, 0]
    assert reminders_after(days=9) == [3, 2, 0, 0]
    assert published(database, "case").count("escalated") == 5
    assert [each.alert.axle for each in queries.list_cases(database)] == [3, 4, 1, 2]


def test_acknowledgement_must_be_of_the_case_as_it_is(database):
    passes(database, result_on(1, 70), consist=None)
    (case,) = all_cases(database)
    with pytest.raises(ConflictError, match="worsened to stop"):
        acknowledge(database, case.id, "Kari", level="repair")
    with pytest.raises(NotFoundError):
        acknowledge(database, "nothing", "Kari")
    assert close_case(database, case.id, "Kari", "no_fault_found").state == "closed"
    with pytest.raises(ConflictError, match="already been closed"):
        acknowledge(database, case.id, "Kari")


def test_site_that_is_not_live_opens_a_case_only_for_a_gross_impact(database):
    shadow = result_on(1, 45, finding(70, axle=1), site_state="shadow")
    result = passes(database, shadow, consist=None)
    assert [each.level for each in result.withheld] == ["repair"]
    set_consist(database, shadow.passage_id, CONSIST)
    assert published(database, "alert") == [c.level for c in all_cases(database)] == ["stop"]


def test_keeper_sees_only_its_fleet(database):
    passes(database, result_on(1, 45, finding(70, axle=1)))
    passes(database, result_on(2, 70), consist=None)
    assert [each.wheel for each in queries.list_cases(database, keeper="Nordcargo")] == [WHEEL]
    counts = queries.count_open_cases(database, "TTX")
    assert {key: count for key, count in counts.items() if count} == {("stop", "open"): 1}
    assert [each.number for each in queries.list_vehicles(database, keeper="TTX")] == ["TTX 1234"]


def test_measurement_is_paired_with_each_sites_last_look(database):
    for result in (result_on(1, 40), result_on(2, 44), result_on(3, site="south"), result_on(5)):
        passes(database, result)
    file_reports(database, [repair(4, length_m=0.046), repair(4.5, length_m=0, outcome="measured")])
    ((report, seen),) = queries.measured_readings(database, "north")
    ((_, missed),) = queries.measured_readings(database, "south")
    assert (report.length_m, seen.alert.length_m, missed.finding) == (0.046, 0.044, None)


def test_feed_does_not_take_numbers_that_the_topic_has_used(database):
    passes(database, result_on(1, 70))
    alert, case, result = feed_after(database, 0)
    assert feed_after(database, alert.number) == [case, result]
    assert [each.number for each in events_after(database, 100)] == [101, 102, 103]
    assert feed_end(database) == result.number
