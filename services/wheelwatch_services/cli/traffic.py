"""`wheelwatch traffic`: simulated trains for a running network."""

import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch_services.cli.options import Store
from wheelwatch_services.cli.site_options import opened
from wheelwatch_services.cli.terminal import say, warn

if TYPE_CHECKING:
    from wheelwatch_services.local.traffic import SimulatedUpload
    from wheelwatch_services.send.client import IngestClient
    from wheelwatch_services.store.stores import Stores

_RETRY_S = 2
_RESULT_TIMEOUT_S = 60


def traffic(
    to: Annotated[str, typer.Option(metavar="HOST:PORT", help="Ingest.")] = "localhost:50051",
    ca_file: Annotated[
        Path | None, typer.Option(metavar="FILE.pem", help="Who signed ingest's certificate.")
    ] = None,
    every_s: Annotated[float, typer.Option(min=0, help="The pause between trains.")] = 15,
    passages: Annotated[int, typer.Option(min=1, help="Stop after so many.")] = 720,
    store: Store = None,
) -> None:
    """Add simulated sites to a network that has no real ones, send trains, and print the alerts."""
    from wheelwatch_services.local.traffic import simulated_uploads
    from wheelwatch_services.send.client import IngestClient

    say("All of these sites and trains are simulated.")
    with opened(store) as stores, closing(IngestClient(to, ca_file)) as client:
        for number, upload in enumerate(islice(simulated_uploads(stores), passages), 1):
            passage_id = _send(upload, client)
            print(f"{passage_id}  {upload.site_id}  {_outcome(passage_id, stores)}", flush=True)
            if number < passages:
                time.sleep(every_s)


def _send(upload: "SimulatedUpload", client: "IngestClient") -> str:
    from wheelwatch_services.send.client import TryLaterError

    while True:
        try:
            return client.upload(
                upload.credential, upload.site_id, "simulated", upload.recording, upload.consist
            )
        except TryLaterError as error:
            warn(f"Will try again: {error}")
            time.sleep(_RETRY_S)


def _outcome(passage_id: str, stores: "Stores") -> str:
    deadline_s = time.monotonic() + _RESULT_TIMEOUT_S
    while not (results := stores.database.results(passage_id)):
        if time.monotonic() > deadline_s:
            return f"no result within {_RESULT_TIMEOUT_S} s"
        time.sleep(0.25)
    alerts = (f"ALERT {each.level}: {each.action}" for each in results[0].alerts)
    return "  ".join((results[0].status, *alerts))
