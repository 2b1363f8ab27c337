"""`wheelwatch analyze`: a verdict on each recording."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.acting import read_book
from wheelwatch_services.cli.options import FileJobs, Recordings, SiteOrUnitFile, Store


def analyze(
    site_file: SiteOrUnitFile,
    recordings: Recordings,
    store: Store = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each recording.")
    ] = False,
    jobs: FileJobs = None,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.html", dir_okay=False, help="Also write a report with drawings."
        ),
    ] = None,
    rule_book: Annotated[
        str | None,
        typer.Option(
            metavar="BOOK",
            help="A name from `wheelwatch rules list`, or a TOML file. "
            "Default: the one in force in the store, else gcu.",
        ),
    ] = None,
) -> None:
    """Say which wheels have a flat, how long it is, and what to do."""
    from wheelwatch.files.recordings import list_recordings
    from wheelwatch.files.unit import read_site_or_unit
    from wheelwatch.records.site import Site
    from wheelwatch_services.cli.result_json import result_line
    from wheelwatch_services.cli.result_table import print_results
    from wheelwatch_services.cli.runs import analyze_files, report_on_files
    from wheelwatch_services.cli.stores import store_folder

    # `--report *.npz` would otherwise write over the first recording.
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is HTML; give --report a name that ends in .html")
    site = read_site_or_unit(site_file)
    if report and not isinstance(site, Site):
        raise InputError("--report draws trains at a site; for a unit, see `wheelwatch console`")
    book = None if rule_book is None else read_book(rule_book)
    paths = list_recordings(recordings, exclude=[store_folder(store)])
    # Lines of JSON on the terminal show the progress themselves, and a bar would garble them.
    show_progress = not (json and sys.stdout.isatty())
    results = []
    for result in analyze_files(site, paths, store, jobs, show_progress, book):
        results.append(result)
        if json:
            print(result_line(result), flush=True)
    if not json:
        print_results(results)
    if report and isinstance(site, Site):
        report_on_files(report, site, paths, results)
