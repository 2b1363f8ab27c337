"""The simulated month at a small size. `python -m benchmarks.month` runs the full one."""

import pytest

from benchmarks.month.plan import SMALL, plan_month
from benchmarks.month.running import run_month
from benchmarks.month.verdict import judge_month
from wheelwatch_services.operations.sites import site_report

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    return tmp_path_factory.mktemp("month")


# In one worker, so that both databases get the same recordings, simulated once.
@pytest.mark.xdist_group("servers")
def test_month_gives_a_case_for_each_bad_wheel_a_notice_for_each_fault_and_no_false_stop(
    stores, recordings
):
    month = plan_month(SMALL)
    run_month(month, recordings, stores)
    assert [row for row in judge_month(month, stores) if not row.met] == []
    for place in month.places.values():
        report = site_report(stores, place.site.id)
        assert [each.state for each in report.versions] == ["live", "shadow", "learning"]
        assert (report.errors.wheels, report.errors.missed) == (1, 0)
        assert report.errors.mean_error_m < 0.015
