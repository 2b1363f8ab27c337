"""The work behind `wheelwatch layouts`, and its output."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.table import Column

from wheelwatch.files.recordings import read_recording
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect
from wheelwatch.records.site import Site
from wheelwatch.wayside.layouts.advice import (
    LayoutScore,
    Trial,
    fewest_sensors,
    score_per_wheel,
    score_svm,
    try_layouts,
)
from wheelwatch_services.cli.result_table import new_table
from wheelwatch_services.cli.terminal import output, plain, warn, with_progress
from wheelwatch_services.local.parallel import map_in_order
from wheelwatch_services.report.wording import counted

Scores = dict[str, list[LayoutScore]]

_LEAST_USEFUL_ACCURACY = 0.8
_JOBS = {"per_wheel": "Finding the wheel with a flat", "svm": "Grading the whole passage by SVM"}


def compare_on_files(
    site: Site,
    paths: Sequence[Path],
    known_defects: Mapping[Path, Sequence[KnownDefect]],
    tolerance: float,
    jobs: int,
) -> Scores:
    def attempt(path: Path) -> Trial | str:
        try:
            return try_layouts(site, read_recording(path, site), known_defects.get(path, ()))
        except InputError as error:
            return f"Left out {path}: {str(error).removeprefix(f'{path}: ')}"

    trials = []
    for outcome in with_progress(map_in_order(attempt, paths, jobs), len(paths), "Trying layouts"):
        if isinstance(outcome, str):
            warn(outcome)
        else:
            trials.append(outcome)
    scores = {"per_wheel": score_per_wheel(site, trials, tolerance)}
    try:
        scores["svm"] = score_svm(site, trials, tolerance)
    except InputError as error:
        warn(f"The SVM was not compared: {error}.")
    for judge, (everything, *_) in scores.items():
        if everything.accuracy < _LEAST_USEFUL_ACCURACY:
            warn(
                f"{_JOBS[judge]} is only {100 * everything.accuracy:.0f} % right with all sensors. "
                "That fewer do no worse is no reason to remove any."
            )
    return scores


def advice_json(scores: Scores) -> str:
    return json.dumps(
        {
            judge: {
                "fewest": asdict(fewest_sensors(scored).layout),
                "layouts": [
                    asdict(each.layout)
                    | {"accuracy_percent": round(100 * each.accuracy, 1), "enough": each.enough}
                    | asdict(each.against_all)
                    for each in scored
                ],
            }
            for judge, scored in scores.items()
        },
        allow_nan=False,
    )


def print_advice(scores: Scores) -> None:
    for judge, scored in scores.items():
        numbers = ("Sensors", "Accuracy %", "Wilcoxon p", "t test p")
        table = new_table(
            Column("Layout"), *(Column(each, justify="right") for each in numbers), Column("Enough")
        )
        for each in scored:
            table.add_row(
                each.layout.name,
                str(len(each.layout.channels)),
                f"{100 * each.accuracy:.1f}",
                f"{each.against_all.wilcoxon_p:.3f}",
                f"{each.against_all.t_test_p:.3f}",
                "yes" if each.enough else "no",
            )
        channels = fewest_sensors(scored).layout.channels
        needs = f"{_JOBS[judge]} needs {counted(len(channels), 'sensor')}: {', '.join(channels)}."
        output.print(plain(needs, "bold"), table)
