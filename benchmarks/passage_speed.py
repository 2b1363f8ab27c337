"""How fast one passage is analysed, beside SciPy and statsmodels."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.signal import cheby2, sosfilt
from statsmodels.regression.linear_model import burg, yule_walker
from statsmodels.tsa.ar_model import AutoReg

from benchmarks.harness import Row, race
from wheelwatch.dsp.lowpass import CUTOFF_HZ, ORDER, STOP_BAND_DB, usable_cutoff_hz
from wheelwatch.records.methods import DEFAULT_METHODS
from wheelwatch.records.recording import Recording, Vibration
from wheelwatch.records.stages import Upload
from wheelwatch.sim.passage import simulate_passage
from wheelwatch.sim.scenarios import random_site
from wheelwatch.sim.traffic import random_train, with_flats
from wheelwatch.wayside.passage_features import extract_passage_features, thinning_step
from wheelwatch.wayside.quality import check_recording
from wheelwatch_services.local.models import general_model
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.topology import run_stages

SAMPLES = 70_000
AR_ORDER = DEFAULT_METHODS.order
TOLERANCE = 1e-4
PLACE = random_site(np.random.default_rng(0))
SECTIONS = cheby2(ORDER, STOP_BAND_DB, CUTOFF_HZ, fs=PLACE.sample_rate_hz, output="sos")


def rows() -> Iterator[Row]:
    recording, vibration = benchmark_passage(), benchmark_vibration()
    peer = partial(_filter_and_fit, vibration)

    def features() -> np.ndarray:
        return extract_passage_features(vibration, None).coefficients

    yield race("filter + AR(40) vs `yule_walker`", features, with_yule_walker(vibration), 5)

    error = float(np.abs(features() - peer(_least_squares)()).max())
    yield Row(
        "difference from `AutoReg`", f"{error:.0e}", f"<= {TOLERANCE:.0e}", error <= TOLERANCE
    )

    with TemporaryDirectory() as folder, closing(Stores.in_folder(Path(folder))) as stores:
        verdict = _verdict(recording, stores)
        yield race("whole verdict vs `burg` alone", verdict, peer(burg), 2)


def with_yule_walker(vibration: Vibration) -> Callable[[], list[object]]:
    return _filter_and_fit(vibration, partial(yule_walker, result_object=True))


def _filter_and_fit(vibration: Vibration, fit: Callable[..., object]) -> Callable[[], list[object]]:
    signals, rate_hz = vibration.acceleration_m_s2.astype(float), vibration.sample_rate_hz
    cutoff_hz = usable_cutoff_hz(CUTOFF_HZ, rate_hz)
    sections = cheby2(ORDER, STOP_BAND_DB, cutoff_hz, fs=rate_hz, output="sos")
    step = thinning_step(rate_hz)
    return lambda: [fit(channel[::step], AR_ORDER) for channel in sosfilt(sections, signals)]


def benchmark_vibration() -> Vibration:
    vibration = check_recording(PLACE.site, benchmark_passage()).vibration
    assert vibration is not None
    assert vibration.acceleration_m_s2.shape == (8, SAMPLES)
    return vibration


def _least_squares(channel: np.ndarray, order: int) -> object:
    return AutoReg(channel, order, trend="n").fit().params


def benchmark_passage() -> Recording:
    """Return 24 axles on rough track, one with a flat, at the speed that fills the recording."""
    rng = np.random.default_rng(0)
    train = replace(random_train(rng, "alfa", speed_kmh=88), acceleration_m_s2=0.0)
    whole = simulate_passage(PLACE, with_flats(train, rng, lengths_m=(0.04, 0.06)), rng)
    return replace(whole, channels={name: row[:SAMPLES] for name, row in whole.channels.items()})


def _verdict(recording: Recording, stores: Stores) -> Callable[[], object]:
    """Return a function that takes the recording through all six stages, storage included."""
    model_id = general_model(PLACE.site, stores).id
    samples = recording.channels[PLACE.site.accelerometers[0].channel]
    places = iter(range(SAMPLES))

    def verdict() -> object:
        # One changed count makes it a new passage, so the stores cannot skip it as a repeat.
        samples[next(places)] += 1
        result = run_stages(Upload(PLACE.site.id, "passage", recording, model_id), stores)
        assert result.status == "defect", result.reason
        return result

    return verdict
