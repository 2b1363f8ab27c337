"""Findings beside the truth, wheel by wheel."""

from collections.abc import Sequence

from rich.table import Column

from wheelwatch.records.findings import KnownDefect
from wheelwatch.records.result import Result, millimetres
from wheelwatch.scoring.outcomes import compare_wheels
from wheelwatch_services.cli.result_table import coloured, describe_defect, new_table, print_summary
from wheelwatch_services.cli.terminal import output, plain
from wheelwatch_services.report.wording import counted


def print_beside_truth(results: Sequence[Result], truths: Sequence[Sequence[KnownDefect]]) -> None:
    table = new_table(
        Column("Recording", no_wrap=True),
        Column("Axle", no_wrap=True),
        Column("Truth"),
        Column("Found (90 % interval)"),
        Column("Alert", no_wrap=True),
    )
    every_wheel = []
    for result, truth in zip(results, truths, strict=True):
        name = plain(result.recording_name)
        wheels = compare_wheels(result, truth)
        every_wheel += wheels
        if not wheels:
            table.add_row(name, "", "healthy", coloured(result.status))
        for number, wheel in enumerate(wheels):
            table.add_row(
                "" if number else name,
                f"{wheel.axle or '?':>2} {wheel.side or '?'}",
                _describe_truth(wheel.truth),
                describe_defect(wheel.found) if wheel.found else plain("nothing", "yellow"),
                coloured(wheel.level) if wheel.level else "",
            )
    output.print(table)
    print_summary(results)

    flat = [each for each in every_wheel if each.has_flat]
    found = sum(each.given_flat for each in flat)
    false = sum(each.given_flat for each in every_wheel) - found
    output.print(
        f"Found {found} of {counted(len(flat), 'wheel')} with a flat, and reported "
        f"{counted(false, 'false flat')}."
    )


def _describe_truth(defect: KnownDefect | None) -> str:
    if defect is None:
        return "healthy"
    if defect.length_m is not None:
        return f"{defect.defect} {millimetres(defect.length_m):.0f} mm"
    return defect.defect + (f", {defect.polygon_order} lobes" if defect.polygon_order else "")
