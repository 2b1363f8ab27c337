"""Simulated sites and their trains, for a network that has no real ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wheelwatch.files.consists import consist_path, read_consist
from wheelwatch.files.recordings import read_recording
from wheelwatch.records.consist import Consist
from wheelwatch.records.errors import InputError
from wheelwatch.records.recording import Recording
from wheelwatch.sim.passage import SimulatedSite
from wheelwatch.sim.scenarios import random_site
from wheelwatch_services.local.commissioning import add_site
from wheelwatch_services.local.simulation import PlannedPassage, write_passage
from wheelwatch_services.operations.site_versions import live_model, set_state
from wheelwatch_services.operations.sites import list_sites
from wheelwatch_services.store.credentials import issue_credential
from wheelwatch_services.store.stores import Stores

SITE_IDS = ("simulated-north", "simulated-south", "simulated-east")

_BY = "wheelwatch traffic"
_FLATS_M = (0.072, 0.025, 0.045, 0.062, 0.035)
"""Each is on a train of its own, and these take turns."""
_TRAINS_TO_A_FLAT = 4


@dataclass(frozen=True)
class SimulatedUpload:
    credential: str
    site_id: str
    recording: Recording
    consist: Consist


def simulated_uploads(stores: Stores) -> Iterator[SimulatedUpload]:
    """Commission the sites, and yield trains without end. Raises InputError beside a real site."""
    _refuse_real_sites(stores)
    places = [_place(number, site_id) for number, site_id in enumerate(SITE_IDS)]
    credentials = [_commission(place, stores) for place in places]
    for number in count():
        _refuse_real_sites(stores)
        place, credential = places[number % len(places)], credentials[number % len(places)]
        yield SimulatedUpload(credential, place.site.id, *_train(number, place, stores))


def _refuse_real_sites(stores: Stores) -> None:
    for site in list_sites(stores.database):
        if site.id not in SITE_IDS:
            raise InputError(
                f"{stores.name} has the site {site.id!r}, and simulated trains would raise alerts "
                "among real ones; send them to a network of their own"
            )


def _place(seed: int, site_id: str) -> SimulatedSite:
    place = random_site(np.random.default_rng(seed))
    return replace(place, site=replace(place.site, id=site_id))


def _commission(place: SimulatedSite, stores: Stores) -> str:
    """Make the site live on the general model, and return a credential for it."""
    site_id = place.site.id
    if stores.database.live_model_id(site_id) is None:
        add_site(place.site, _BY, stores)
    if live_model(site_id, stores)[1].state == "learning":
        set_state(site_id, "live", _BY, stores, force=True)
    return issue_credential(stores.database, site_id)


def _train(number: int, place: SimulatedSite, stores: Stores) -> tuple[Recording, Consist]:
    with TemporaryDirectory() as folder:
        planned = PlannedPassage(Path(folder, "train.npz"), (0, number), 0, stores.clock())
        turn, sound = divmod(number, _TRAINS_TO_A_FLAT)
        if not sound:
            which = turn % len(_FLATS_M)
            planned = replace(planned, train_seed=(1, which), flat_m=_FLATS_M[which])
        write_passage(place, planned)
        recording = read_recording(planned.path, place.site)
        consist = read_consist(consist_path(planned.path))
    started_at = stores.clock() - timedelta(seconds=recording.duration_s)
    return replace(recording, started_at=started_at), consist
