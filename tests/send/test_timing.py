"""When a file is complete and when it is tried, on a clock that the test sets."""

from pathlib import Path

from wheelwatch_services.send.retries import Retries
from wheelwatch_services.send.settling import FileVersion, Settling

A, B, C = (FileVersion(Path(name), 10, modified_ns) for modified_ns, name in enumerate("abc"))


def test_file_is_complete_only_after_it_has_stopped_changing():
    settling, grown = Settling(settle_s=5), FileVersion(A.path, 20, A.modified_ns)
    assert settling.complete([B, A], now_s=100) == []
    assert settling.complete([B, grown], now_s=104) == []
    assert settling.complete([B, grown], now_s=105) == [B]
    assert settling.complete([B, grown], now_s=109) == [grown, B]


def test_wait_doubles_up_to_half_a_minute_and_ends_on_success():
    retries = Retries()
    for wait_s in (0.5, 1, 2, 4, 8, 16, 30, 30):
        retries.failed(A, now_s=0)
        assert not retries.is_due(A, now_s=0.49 * wait_s)
        assert retries.is_due(A, now_s=wait_s)
    retries.succeeded()
    assert retries.is_due(A, now_s=0)


def test_file_that_keeps_failing_holds_up_no_other():
    retries = Retries()
    retries.failed(A, now_s=0)
    retries.failed(B, now_s=1)
    assert retries.in_turn([A, B, C]) == [C, A, B]
    assert retries.is_due(C, now_s=1)
    retries.failed(A, now_s=100)
    assert retries.in_turn([A, B]) == [B, A]
