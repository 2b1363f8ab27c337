"""Simulated recordings that between them reach every kernel that the services use."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wheelwatch.dsp.features import FEATURE_METHODS
from wheelwatch.files.model_file import read_model
from wheelwatch.onboard.flats import SHIPPED_MODEL
from wheelwatch.onboard.flats.judging import judge_axle_box
from wheelwatch.records.axle_box import FlatsModel
from wheelwatch.records.methods import WholePassageMethods
from wheelwatch.records.recording import Recording
from wheelwatch.records.site import Site
from wheelwatch.records.stages import Upload
from wheelwatch.sim.axle_box import AxleBoxSensor, simulate_axle_box
from wheelwatch.sim.passage import simulate_passage
from wheelwatch.sim.rides import random_ride, spread_flats, with_left_wheel
from wheelwatch.sim.scenarios import papers_site
from wheelwatch.sim.traffic import random_train, with_flats
from wheelwatch_services.local.models import general_model
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.topology import run_stages


def warm_kernels() -> None:
    rng = np.random.default_rng(0)
    place = papers_site()
    train = with_flats(random_train(rng, "laagrss", speed_kmh=100), rng, lengths_m=(0.05, 0.06))
    site, recording = place.site, simulate_passage(place, train, rng)
    fast = simulate_passage(replace(place, sample_rate_hz=25_000.0), train, rng)
    passages = [
        (site, fast),
        (site, _with_faults(recording)),
        (replace(site, wheel_sensors=()), recording),
        *(
            (replace(site, whole_passage=WholePassageMethods(features)), recording)
            for features in FEATURE_METHODS
        ),
    ]
    for each in passages:
        _analyze(*each)

    ride = random_ride(rng, speed_m_s=15.0, radius_m=0.45, turns=12.0)
    ride = with_left_wheel(ride, flats=spread_flats(rng, [0.04]))
    record = simulate_axle_box(ride, AxleBoxSensor(), rng)
    judge_axle_box(record, read_model(FlatsModel, SHIPPED_MODEL))


def _analyze(site: Site, recording: Recording) -> None:
    # A kernel is compiled for its arrays' types, so they must come as a service's do.
    with TemporaryDirectory() as folder, closing(Stores.in_folder(Path(folder))) as stores:
        run_stages(Upload(site.id, "warming", recording, general_model(site, stores).id), stores)


def _with_faults(recording: Recording) -> Recording:
    channels = {name: each.astype(np.float32) for name, each in recording.channels.items()}
    gapped, held, clipped, *_ = channels.values()
    middle = recording.samples // 2
    gapped[middle : middle + 200] = np.nan
    held[middle : middle + 200] = held[middle]
    clipped.clip(*np.quantile(clipped, (0.002, 0.998)), out=clipped)
    return replace(recording, channels=channels)
