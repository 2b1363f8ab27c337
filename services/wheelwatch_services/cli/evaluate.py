"""`wheelwatch evaluate`: score the per-wheel detector on labelled recordings."""

import json as json_text
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.options import FileJobs, Recordings, SiteFile, Store
from wheelwatch_services.cli.terminal import output, warn

if TYPE_CHECKING:
    from wheelwatch.scoring.figures import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def evaluate(
    site_file: SiteFile,
    recordings: Recordings,
    truth: Annotated[
        Path,
        typer.Option(
            metavar="TRUTH.csv",
            help="recording,axle,side,defect,length_mm. A wheel that is not listed is healthy.",
        ),
    ],
    store: Store = None,
    json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Also draw them, as PNG, SVG or PDF.")
    ] = None,
    jobs: FileJobs = None,
) -> None:
    """Score detection, false alarms and length error against the truth."""
    from wheelwatch.files.defects import read_known_defects
    from wheelwatch.files.recordings import list_recordings
    from wheelwatch.files.site import read_site
    from wheelwatch.scoring.figures import score
    from wheelwatch_services.cli.runs import analyze_files
    from wheelwatch_services.cli.stores import store_folder
    from wheelwatch_services.local.workshop import match_recordings

    if plot and plot.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{plot}: give --plot a name that ends in {', '.join(PICTURE_SUFFIXES)}")
    site = read_site(site_file)
    if not site.wheel_sensors:
        raise InputError(f"{site_file}: has no wheel sensor, so no finding can be given to an axle")
    paths = list_recordings(recordings, exclude=[store_folder(store), truth])
    listed = read_known_defects(truth)
    known = match_recordings(listed, paths, skip_absent=True)
    if listed and not known:
        raise InputError(
            f"{truth}: names none of the recordings; its first is {next(iter(listed))!r}"
        )
    if len(known) < len(listed):
        warn(f"{len(listed) - len(known)} recordings in {truth} were not given, and are left out.")

    results = analyze_files(site, paths, store, jobs)
    passages = [(result, known.get(path, [])) for path, result in zip(paths, results, strict=True)]
    figures = score(passages)
    if json:
        print(json_text.dumps({"figures": [asdict(figure) for figure in figures]}))
    else:
        print_figures(figures)
    if plot:
        from wheelwatch.scoring.plots import plot_scores

        plot_scores(passages, figures, plot)


def print_figures(figures: Sequence["Figure"]) -> None:
    from rich.table import Column

    from wheelwatch_services.cli.result_table import new_table

    numbers = (Column(name, justify="right") for name in ("Value", "95 % interval", "Cases"))
    table = new_table(Column(""), Column("Figure"), *numbers)
    group = None
    for figure in figures:
        table.add_row(
            "" if figure.group == group else figure.group,
            figure.name,
            "none" if figure.value is None else f"{figure.value:.2f} {figure.unit}",
            "{:.2f} to {:.2f}".format(*figure.interval) if figure.interval else "",
            str(figure.cases),
        )
        group = figure.group
    output.print(table)
