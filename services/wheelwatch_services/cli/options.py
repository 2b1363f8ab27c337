"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

SiteFile = Annotated[Path, typer.Argument(metavar="SITE.toml", help="Where the sensors are.")]
SiteOrUnitFile = Annotated[
    Path, typer.Argument(metavar="SITE.toml", help="Where the sensors are: a site or a unit file.")
]
Recordings = Annotated[
    list[Path],
    # An unreadable file gets a result of its own, so it must not be refused here.
    typer.Argument(metavar="RECORDING", readable=False, help="Files, or folders of files."),
]
Store = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Folder for what is learned, the results, and a copy of each recording. "
        "Default: the stores that the WHEELWATCH_* variables name, else ./wheelwatch-store.",
    ),
]
Jobs = Annotated[int, typer.Option(min=1, metavar="N", help="Recordings to work on at once.")]
FileJobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        metavar="N",
        help="Recordings to work on at once. Default: one a core, or fewer for large files.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same site and trains.")]
