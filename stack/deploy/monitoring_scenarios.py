"""What the alert rules are tested on: a healthy network, with one thing changed at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from wheelwatch_services.cli.serve import Service

SERVICES = (*(each.value for each in Service), "console")

UPLOADS = 'wheelwatch_records_total{service="ingest",outcome="ok"}'
HANDLED = 'wheelwatch_records_total{service="%s",outcome="ok"}'
RESULTS = 'wheelwatch_events_total{kind="result",verdict="%s",late="false"}'
LATE = 'wheelwatch_events_total{kind="alert",verdict="%s",late="true"}'
ALARMED = "wheelwatch_alarmed_passages_total"
READY = 'wheelwatch_ready{service="%s"}'
LAG = 'wheelwatch_lag_records{service="fusion"}'
STALLED = 'wheelwatch_stalled_seconds{service="fusion"}'
EXPIRED = 'wheelwatch_expired_records_total{service="fusion"}'
REFUSED = 'wheelwatch_records_total{service="ingest",outcome="unauthenticated"}'
AGE = 'wheelwatch_passage_age_seconds_bucket{service="alerter",le="%s"}'
SILENT = 'wheelwatch_sites{health="silent"}'

_STEPS_A_DAY = 288
_GONE = "1x9 stale"
_STOPS = "0+20x9 180x60"


@dataclass(frozen=True)
class Scenario:
    name: str
    series: dict[str, str]
    """In promtool's notation. They replace the healthy network's."""
    fires: tuple[str, ...] = ()
    """Every alert that fires at some time, as `Name` or `Name/service`. All others stay quiet."""
    clears: bool = False
    """They have ended by the last step. Otherwise all still fire."""
    steps: int = 40
    step_minutes: int = 1

    def as_promtool_test(self) -> dict[str, Any]:
        minutes, firing = self.steps * self.step_minutes, 'ALERTS{alertstate="firing"}'
        expected = {
            f"max_over_time({firing}[{minutes}m])": self.fires,
            firing: () if self.clears else self.fires,
        }
        return {
            "name": self.name,
            "interval": f"{self.step_minutes}m",
            "input_series": [
                {"series": name, "values": values}
                for name, values in (_healthy(self.steps) | self.series).items()
            ],
            "promql_expr_test": [
                {
                    # promtool's report shows the query, but not the test's name.
                    "expr": f"group by (alertname, service) ({query}) # {self.name}",
                    "eval_time": f"{minutes}m",
                    "exp_samples": [{"labels": _labels(each), "value": 1} for each in alerts],
                }
                for query, alerts in expected.items()
            ],
        }


def _labels(alert: str) -> str:
    name, _, service = alert.partition("/")
    return f'{{alertname="Wheelwatch{name}"' + (f', service="{service}"}}' if service else "}")


def _healthy(steps: int) -> dict[str, str]:
    """Twenty passages a step, all clear and all on time."""
    rising = (UPLOADS, HANDLED % "fusion", HANDLED % "alerter", RESULTS % "clear")
    rising_ages = (AGE % "30.0", AGE % "60.0", AGE % "+Inf")
    zero = (LAG, STALLED, EXPIRED, REFUSED, SILENT, ALARMED, LATE % "stop")
    zero_too = (RESULTS % "not_measured", "wheelwatch_dead_letters", "wheelwatch_outbox_events")
    return (
        {READY % each: f"1x{steps}" for each in SERVICES}
        | dict.fromkeys((*rising, *rising_ages), f"0+20x{steps}")
        | dict.fromkeys((*zero, *zero_too), f"0x{steps}")
    )


def _counter(rises: Iterable[int]) -> str:
    return " ".join(map(str, accumulate(rises, initial=0)))


def _traffic(passages_a_step: float, shares: list[float]) -> dict[str, str]:
    """Trains that come at random, each of which raises an alert with its step's chance."""
    rng = np.random.default_rng(1)
    passages = rng.poisson(passages_a_step, len(shares))
    counters = (UPLOADS, HANDLED % "alerter", RESULTS % "clear")
    return dict.fromkeys(counters, _counter(passages)) | {
        ALARMED: _counter(rng.binomial(passages, shares))
    }


def _days(name: str, series: dict[str, str], steps: int, *fires: str) -> Scenario:
    return Scenario(name, series, fires, steps=steps, step_minutes=5)


def scenarios() -> Iterator[Scenario]:
    yield Scenario("a healthy network", {})
    yield from _outages()
    yield from _delays()
    yield from _unmeasured_trains()
    yield from _silences()
    yield from _alarm_rates()


def _outages() -> Iterator[Scenario]:
    yield Scenario("all are gone", {READY % each: _GONE for each in SERVICES}, ("Gone",))
    for service in SERVICES:
        yield Scenario(f"{service} is gone", {READY % service: _GONE}, (f"ServiceDown/{service}",))
    yield Scenario("unready", {READY % "ingest": "1x9 0x10 1x30"}, ("ServiceDown/ingest",), True)
    yield Scenario("a restart", {READY % "ingest": "1x9 stale 0 1x30"})
    yield Scenario("one of two is unready", {'wheelwatch_ready{service="ingest",pod="b"}': "0x40"})
    staging = {f'wheelwatch_ready{{namespace="b",service="{each}"}}': "1x40" for each in SERVICES}
    yield Scenario(
        "another installation still has it",
        staging | {READY % "fusion": _GONE},
        ("ServiceDown/fusion",),
    )
    yield Scenario(
        "a service is gone, and its lag with it",
        dict.fromkeys((READY % "fusion", LAG, STALLED, HANDLED % "fusion"), "0x9 stale")
        | {READY % "fusion": _GONE, HANDLED % "alerter": _STOPS},
        ("ServiceDown/fusion", "PipelineStalled"),
    )
    stuck = ("ServiceStalled/fusion",)
    yield Scenario("one partition is stuck", {LAG: "0+2x40", STALLED: "0+60x40"}, stuck)
    yield Scenario(
        "a worker keeps restarting", {LAG: "0x9 9x40", HANDLED % "fusion": _STOPS}, stuck
    )
    yield Scenario("a backlog that moves", {LAG: "500x40", STALLED: "2x40"})
    yield Scenario(
        "one long train on a quiet night",
        {UPLOADS: "0x19 1x30", LAG: "0x19 1x2 0x30", STALLED: "0x19 0+60x2 0x30"}
        | dict.fromkeys((HANDLED % "fusion", HANDLED % "alerter"), "0x22 1x30"),
    )


def _delays() -> Iterator[Scenario]:
    late = ("LateAlerts",)
    yield Scenario("most passages take 45 s", {AGE % "30.0": "0x40"}, ("PipelineSlow",))
    yield Scenario("a few long trains take 45 s", {AGE % "30.0": "0+18x40"})
    yield Scenario("the first late stop", {LATE % "stop": "0x19 1x30"}, late, True)
    yield Scenario("late before the first scrape", {LATE % "repair": "_x20 1x30"}, late, True)
    yield Scenario("a late watch", {LATE % "watch": "0x19 1x30"})
    outbox, webhook = "wheelwatch_outbox_events", 'wheelwatch_webhook_events{state="waiting"}'
    yield Scenario("the relay is stuck", {outbox: "0x9 3+3x40"}, ("OutboxBacklog",))
    yield Scenario("the relay catches up", {outbox: "0x9 900 300 0x40"})
    yield Scenario("a webhook is dead", {webhook: "0x9 1x40"}, ("WebhookFailing",))
    yield Scenario("a webhook's retry works", {webhook: "0x9 1x3 0x40"})


def _unmeasured_trains() -> Iterator[Scenario]:
    letters, unmeasured = "wheelwatch_dead_letters", RESULTS % "not_measured"
    yield Scenario("the first dead letter", {letters: "0x9 1x40"}, ("DeadLetters",))
    yield Scenario("it is replayed", {letters: "0x9 1x9 0x30"}, ("DeadLetters",), True)
    expired = ("RecordsExpired/fusion",)
    yield Scenario("records expire", {EXPIRED: "0x69 7x70"}, expired, True, steps=135)
    yield Scenario("before the first scrape", {EXPIRED: "_x10 7x70"}, expired, True, steps=75)
    yield Scenario("a fifth is not measured", {unmeasured: "0+5x40"}, ("TrainsNotMeasured",))
    yield Scenario("one in twenty is not measured", {unmeasured: "0+1x40"})
    yield Scenario("two of three", {unmeasured: "0x9 2x40", RESULTS % "clear": "0x9 1x40"})
    yield Scenario("a site's credential expired", {REFUSED: "0+1x40"}, ("UploadsRefused",))
    yield Scenario("a few refusals", {REFUSED: "0x9 5x40"})


def _silences() -> Iterator[Scenario]:
    yield Scenario("a site is silent", {SILENT: "0x9 1x9 0x30"}, ("SilentSites",), True)
    yield Scenario("a sensor is faulty", {'wheelwatch_sites{health="attention"}': "1x40"})
    day = _STEPS_A_DAY
    stops = {UPLOADS: _counter([20] * (day + 12) + [0] * 12)}
    yield _days("no site sends", stops, day + 24, "NetworkSilent")
    night = [20] * 12 + [0] * 48 + [20] * (day - 60)
    yield _days("as every night", {UPLOADS: _counter(2 * night)}, day + 50)
    # A quarter of an hour a step, because a week is slow to test.
    closure = {UPLOADS: _counter(2 * ([60] * 4 + [0] * 8 + [60] * 660))}
    yield Scenario("as every week", closure, steps=682, step_minutes=15)


def _alarm_rates() -> Iterator[Scenario]:
    # A site sees 150 trains a day, which is about one in two steps.
    day = _STEPS_A_DAY
    for sites, usual, jumped in ((1, 0.1, None), (10, 0.02, 0.4), (200, 0.02, 0.07)):
        rate = sites * 150 / day
        yield _days(f"chance at {sites} sites", _traffic(rate, [usual] * 2 * day), 2 * day)
        if jumped:
            jump = _traffic(rate, [usual] * day + [jumped] * 14)
            yield _days(f"a jump at {sites} sites", jump, day + 14, "AlarmRateJump")
    blind = _traffic(100, [0.02] * day + [0] * 15)
    yield _days("the network goes blind", blind, day + 15, "AlarmsStopped")
    yield _days("a new network has no usual rate", _traffic(4, [0] * 12 + [0.8] * 18), 30)
