"""`wheelwatch onboard flats`: judge a wheel from its axle box."""

from typing import Annotated

import typer

from wheelwatch_services.cli.acting import read_book
from wheelwatch_services.cli.onboard.verdicts import File, Json, Model, SampleRate, Unit
from wheelwatch_services.cli.terminal import warn


def flats(
    file: File,
    channel: Annotated[str, typer.Option(metavar="NAME", help="The vertical acceleration.")],
    wheel_diameter_m: Annotated[float, typer.Option(metavar="D")],
    speed_kmh: Annotated[
        float | None,
        typer.Option(metavar="V", help="Default: the file's speed column, or else an estimate."),
    ] = None,
    speed_channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is not called speed.")
    ] = None,
    sample_rate_hz: SampleRate = None,
    unit: Unit = None,
    model: Model = None,
    rule_book: Annotated[
        str, typer.Option(metavar="BOOK", help="A shipped rule book's name, or your own file.")
    ] = "gcu",
    json: Json = False,
) -> None:
    """Find flats, their lengths, and a polygon's order in an axle box's acceleration."""
    from wheelwatch.files.axle_box import AxleBoxChannel, read_axle_box
    from wheelwatch.files.model_file import read_model
    from wheelwatch.onboard.flats import SHIPPED_MODEL
    from wheelwatch.onboard.flats.judging import judge_axle_box
    from wheelwatch.records.axle_box import FlatsModel
    from wheelwatch_services.cli.onboard.flats_report import print_verdict, verdict_fields

    book = read_book(rule_book)
    speed_m_s = None if speed_kmh is None else speed_kmh / 3.6
    record, notes = read_axle_box(
        file,
        AxleBoxChannel(channel, wheel_diameter_m, speed_m_s, speed_channel, sample_rate_hz, unit),
    )
    for note in notes:
        warn(note)
    verdict = judge_axle_box(record, read_model(FlatsModel, model or SHIPPED_MODEL))
    print_verdict(verdict_fields(verdict, book, wheel_diameter_m), json)
