"""`wheelwatch learn`: adapt both detectors to a site."""

from pathlib import Path
from typing import Annotated

import typer

from wheelwatch_services.cli.options import FileJobs, Recordings, SiteFile, Store


def learn(
    site_file: SiteFile,
    recordings: Recordings,
    measured: Annotated[
        Path | None,
        typer.Option(
            metavar="WORKSHOP.csv",
            help="Measured flats of some of the recordings: recording,axle,side,length_mm.",
        ),
    ] = None,
    store: Store = None,
    jobs: FileJobs = None,
    false_alarm_rate: Annotated[
        float,
        typer.Option(
            min=0.0001, max=0.25, help="Share of healthy passages that may be called abnormal."
        ),
    ] = 0.01,
) -> None:
    """Learn a site from ordinary, unlabelled traffic, which may contain some bad wheels."""
    from wheelwatch.files.defects import read_known_defects
    from wheelwatch.files.recordings import list_recordings
    from wheelwatch.files.site import read_site
    from wheelwatch_services.cli.runs import learn_from_files
    from wheelwatch_services.cli.stores import store_folder
    from wheelwatch_services.local.workshop import match_recordings

    site = read_site(site_file)
    paths = list_recordings(recordings, exclude=[store_folder(store)])
    known_defects = match_recordings(read_known_defects(measured), paths) if measured else {}
    learn_from_files(site, paths, known_defects, store, jobs, false_alarm_rate)
