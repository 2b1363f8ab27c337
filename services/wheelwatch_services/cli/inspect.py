"""`wheelwatch inspect`: what is understood of a recording file."""

from dataclasses import asdict
from datetime import datetime
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch_services.cli.terminal import say

if TYPE_CHECKING:
    from wheelwatch.files.description import FileDescription


def inspect(
    file: Annotated[Path, typer.Argument(help="A recording, in any format that is read.")],
    json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the channels in this .png, .svg or .pdf file.")
    ] = None,
    draft_site: Annotated[
        Path | None, typer.Option(help="Write a site file to complete, such as site.toml.")
    ] = None,
) -> None:
    """Show the channels, units and sample rate that a file holds, and plot them."""
    from wheelwatch.files.description import describe_file, outline_file

    description = describe_file(file)
    if json:
        print(dumps(asdict(description), default=datetime.isoformat))
    else:
        _print_table(description)
    outlines = outline_file(file) if plot or draft_site else []
    if plot:
        from wheelwatch_services.cli.inspect_plot import plot_outlines

        plot_outlines(outlines, file, plot)
        say(f"Plot: {plot}")
    if draft_site:
        from wheelwatch.files.site_draft import OPEN, write_draft

        write_draft(outlines, file, draft_site)
        say(f"Draft: {draft_site}. Check each sensor, and replace every {OPEN}.")


def _print_table(description: "FileDescription") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    numbers = ("Hz", "samples", "seconds", "missing", "lowest", "highest")
    table = Table(
        Column("channel", overflow="fold"),
        Column("unit", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=None,
        pad_edge=False,
    )
    for channel in description.channels:
        rate_hz = channel.sample_rate_hz
        table.add_row(
            _printable(channel.name),
            _printable(channel.unit or "-"),
            _number(rate_hz, ".8g"),
            str(channel.samples),
            _number(channel.samples / rate_hz if rate_hz else None, ".3f"),
            _number(channel.missing, "d"),
            _number(channel.lowest, ".5g"),
            _number(channel.highest, ".5g"),
        )
    # Names come from the file, so nothing in them may be taken for markup.
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    started_at = description.started_at
    console.print(f"Start time: {started_at.isoformat() if started_at else 'not stated'}")
    for note in description.notes:
        console.print(f"Note: {_printable(note)}", soft_wrap=True)


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
