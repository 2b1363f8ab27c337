"""Results as a table for people."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from rich import box
from rich.table import Column, Table
from rich.text import Text

from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.result import Alert, Level, Result, Status, millimetres
from wheelwatch.rules.alerts import alert_of, judged_findings
from wheelwatch_services.cli.terminal import output, plain
from wheelwatch_services.report.wording import counted

_STYLES: dict[Status | Level, str] = {
    "clear": "green",
    "defect": "red",
    "degraded": "yellow",
    "not_measured": "yellow",
    "watch": "cyan",
    "repair": "bold yellow",
    "stop": "bold red",
}


def print_results(results: Sequence[Result]) -> None:
    table = new_table(
        Column("Recording", overflow="fold"),
        Column("Status", no_wrap=True),
        Column("km/h", justify="right", no_wrap=True),
        Column("Axles", justify="right", no_wrap=True),
        Column("Finding (90 % interval)", overflow="fold"),
        Column("Alert", no_wrap=True),
    )
    for result in results:
        train = [
            plain(result.recording_name),
            coloured(result.status),
            plain("" if result.speed_m_s is None else f"{result.speed_m_s * 3.6:.0f}"),
            plain("" if result.axles is None else str(len(result.axles.crossing_times_s))),
        ]
        for finding, alert in _findings(result) or [("", None)]:
            table.add_row(*train, plain(finding), coloured(alert.level) if alert else "")
            train = [Text()] * len(train)
    output.print(table)
    print_summary(results)


def print_summary(results: Sequence[Result]) -> None:
    """Print the count of each status, and what each level of alert asks for."""
    statuses = Counter(result.status for result in results)
    counts = [f"{statuses[each]} {_words(each)}" for each in get_args(Status) if statuses[each]]
    output.print(f"{counted(len(results), 'recording')}: {', '.join(counts)}.")
    alerts = Counter((each.level, each.action) for result in results for each in result.alerts)
    for level, action in sorted(alerts, key=lambda each: -get_args(Level).index(each[0])):
        output.print(
            Text.assemble(f"{alerts[level, action]} ", coloured(level), plain(f": {action}"))
        )
    cited = [each.citation for result in results for each in result.alerts if each.citation]
    for book, assumption in dict.fromkeys((c.book, a) for c in cited for a in c.assumptions):
        output.print(plain(f"Rule book {book}: {assumption}"))


def new_table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def coloured(word: Status | Level) -> Text:
    return Text(_words(word), _STYLES[word])


def describe_defect(wheel: WheelFinding) -> str:
    if not wheel.flats:
        name = {"rough": "rough tread", "unknown": "impacts"}.get(wheel.defect, wheel.defect)
        lobes = f", {wheel.polygon_order} lobes" if wheel.polygon_order else ""
        return f"{name}{lobes}{', clipped' if wheel.clipped else ''}"
    flat = wheel.flats[0]
    length, shortest, longest = (
        f"{millimetres(each_m):.0f}" for each_m in (flat.length_m, flat.shortest_m, flat.longest_m)
    )
    at_least, clipped = (">=", ", clipped") if wheel.clipped else ("", "")
    others = f", and {counted(len(wheel.flats) - 1, 'shorter flat')}" if wheel.flats[1:] else ""
    return f"flat {at_least}{length} mm ({shortest}-{longest}){clipped}{others}"


def _findings(result: Result) -> list[tuple[str, Alert | None]]:
    lines: list[tuple[str, Alert | None]] = []
    for wheel, alert, withheld in judged_findings(result):
        line = f"{_place(wheel)}: {describe_defect(wheel)}" if wheel else "unlike the baseline"
        if alert and alert.vehicle:
            line += f" on {alert.wheel or alert.vehicle}"
        if alert and withheld:
            line += f" ({alert.level} withheld: the site is not live)"
        lines.append((line, None if withheld else alert))
    for each in result.onboard:
        if each.condition and each.condition.summary:
            line, alert = (
                f"axle {each.axle} {each.side}: {each.condition.summary}",
                alert_of(each, result),
            )
            if alert and alert in result.withheld:
                line, alert = f"{line} ({alert.level} withheld: the site is not live)", None
            lines.append((line, alert))
    if result.consist_fault:
        lines.append((result.consist_fault, None))
    elif result.consist and result.consist.vehicles and result.started_at is None:
        lines.append(("It states no start time, so it stays out of its wheels' history.", None))
    if result.whole_passage and result.whole_passage.severity:
        lines.append((f"whole passage: severity {result.whole_passage.severity}", None))
    lines += [
        (f"track fault: {fault.rail} rail at {fault.position_m:.1f} m", None)
        for fault in result.track_faults
    ]
    return [*lines, (result.reason, None)] if result.reason else lines


def _place(wheel: WheelFinding) -> str:
    if wheel.axle is None:
        return f"{wheel.rail} rail at {wheel.time_s:.2f} s"
    return f"axle {wheel.axle} {wheel.side or f'on the {wheel.rail} rail'}"


def _words(name: str) -> str:
    return name.replace("_", " ")
