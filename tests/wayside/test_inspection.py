"""Faults put into a simulated passage are named, and raise no wheel alarm."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from wheelwatch.records.impacts import WheelCalibration
from wheelwatch.sim.passage import SimulatedSite, simulate_passage
from wheelwatch.sim.roughness import RAIL
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch.sim.track import Track
from wheelwatch.sim.traffic import random_train, with_wheel
from wheelwatch.sim.wheels import WheelFlat
from wheelwatch.wayside.checks.bowl import Bowls, swapped_along
from wheelwatch.wayside.impacts import find_impacts
from wheelwatch.wayside.inspection import inspect_recording
from wheelwatch.wayside.signature import learn_signature
from wheelwatch.wayside.wheels import describe_wheels, keep_defects

PLACE = SimulatedSite(papers_layout(), Track(roughness=RAIL, seed=3, pad_stiffness_n_m=300e6))
RIGHT, LEFT = ([f"acc{first + each}" for each in range(4)] for first in (1, 5))


@pytest.fixture(scope="module")
def recording():
    """Ten axles, with a flat of 30 mm on the left of the fourth."""
    rng = np.random.default_rng(2)
    train = replace(random_train(rng, "laagrss", 100), direction=1)
    return simulate_passage(PLACE, with_wheel(train, 3, 0, flats=(WheelFlat(0.03, 0.3),)), rng)


def scaled(names, factor):
    return lambda channels: {name: channels[name] * factor for name in names}


def swapped(one, other):
    return lambda channels: {one: channels[other], other: channels[one]}


def hissing(channels):
    sound = channels["acc2"]
    return {"acc2": sound + np.random.default_rng(0).normal(0, 4 * sound.std(), sound.size)}


def ticking(channels):
    """Once a wheel's turn, as a flat would."""
    ticks = np.zeros(channels["acc2"].size)
    ticks[500::1000] = 40 * channels["acc2"].std()
    return {"acc2": channels["acc2"] + np.convolve(ticks, np.cos(np.arange(9.0)), "same")}


def inspect(recording, change=lambda channels: {}, site=PLACE.site, usual=None):
    channels = dict(recording.channels) | change(recording.channels)
    return inspect_recording(site, replace(recording, channels=channels), usual)


def faults(seen):
    return {each.channel: each.kind for each in seen.health.faults}


def wheels(seen):
    found = keep_defects(find_impacts(seen.vibration, seen.axles))
    return {
        (w.axle, w.side): w.flats[0].length_m for w in describe_wheels(found, WheelCalibration())
    }


def test_sound_passage_has_no_fault_whatever_each_sensors_polarity(recording):
    seen = inspect(recording, scaled(["acc2", "acc5"], -1))
    assert (seen.reasons, len(seen.health.sound_channels)) == ((), 10)
    np.testing.assert_allclose(seen.signature.coupling, inspect(recording).signature.coupling)


@pytest.mark.parametrize(
    ("change", "kind", "names"),
    [
        (scaled(["acc6"], 9.81), "mis_scaled", ["acc6"]),
        (scaled(["acc6"], 1 / 9.81), "mis_scaled", ["acc6"]),
        (scaled(["acc1"], 3.0), "mis_scaled", ["acc1"]),
        (scaled(RIGHT, 9.81), "mis_scaled", RIGHT),
        (scaled(RIGHT, 1 / 9.81), "mis_scaled", RIGHT),
        (swapped("acc5", "acc6"), "swapped", ["acc5", "acc6"]),
        (swapped("acc2", "acc6"), "swapped", ["acc2", "acc6"]),
        (swapped("acc1", "acc7"), "swapped", ["acc1", "acc7"]),
        (swapped("wheel1", "wheel2"), "swapped", ["wheel1", "wheel2"]),
        (hissing, "noisy", ["acc2"]),
        (ticking, "noisy", ["acc2"]),
    ],
)
def test_fault_is_named_and_the_other_sensors_find_only_the_real_flat(
    recording, change, kind, names
):
    seen = inspect(recording, change)
    assert faults(seen) == dict.fromkeys(names, kind)
    assert all(name in " ".join(seen.reasons) for name in names)
    assert not set(names) & set(seen.health.sound_channels)
    assert wheels(seen) == {(4, "left"): pytest.approx(0.03, abs=0.008)}


def test_site_file_in_the_wrong_unit_is_not_measured(recording):
    in_g = tuple(replace(each, unit="g") for each in PLACE.site.accelerometers)
    seen = inspect(recording, site=replace(PLACE.site, accelerometers=in_g))
    assert (seen.vibration, faults(seen)) == (None, dict.fromkeys(RIGHT + LEFT, "mis_scaled"))


@pytest.mark.parametrize("factor", [5.0, 0.2])
def test_of_two_sensors_on_a_rail_the_other_rail_says_which_is_wrong(recording, factor):
    sensors = tuple(each for each in PLACE.site.accelerometers if each.position_m < 1)
    site = replace(PLACE.site, accelerometers=sensors)
    assert faults(inspect(recording, scaled(["acc1"], factor), site)) == {"acc1": "mis_scaled"}


def test_learning_narrows_the_scale_check_and_a_creeping_scale_cannot_outrun_it(recording):
    def learned_at(factor):
        signature = inspect(recording, scaled(["acc2"], factor)).signature
        return learn_signature([(signature, 28.0)] * 12)

    assert faults(inspect(recording, scaled(["acc2"], 2.0))) == {}
    for learned, now in ((1.0, 2.0), (2.2, 3.0)):
        seen = inspect(recording, scaled(["acc2"], now), usual=learned_at(learned))
        assert faults(seen) == {"acc2": "mis_scaled"}


def test_recording_without_a_train_blames_no_sensor_and_clears_none(recording):
    noise = np.random.default_rng(0).normal(0, 2, (8, recording.samples))
    quiet = dict(zip(RIGHT + LEFT, noise, strict=True))
    seen = inspect(recording, lambda channels: quiet | scaled(["wheel1", "wheel2"], 0)(channels))
    assert (seen.health.faults, seen.health.sound_channels) == ((), ())
    assert faults(inspect(recording, lambda _: quiet)) == dict.fromkeys(quiet, "dead")


@pytest.mark.parametrize(("third_feels_at", "pairs"), [(2, [(0, 1)]), (3, [])])
def test_a_swap_is_believed_only_where_the_other_sensors_are_in_place(
    recording, third_feels_at, pairs
):
    vibration = inspect(recording, lambda _: {}).vibration
    peaks = np.eye(4)[[1, 0, third_feels_at, 3, 0, 1, 2, 3]]
    bowls = Bowls(np.tile(2e-4 + 1e-3 * peaks, 2), np.zeros(8), np.full(8, 5e-5), 30.0)
    assert swapped_along(vibration, bowls) == pairs


@pytest.mark.parametrize(("factor", "found"), [(1 / 9.81, {(4, "left")}), (1 / 32_768, set())])
def test_a_site_that_reads_too_low_says_so_and_reports_what_it_can(recording, factor, found):
    seen = inspect(recording, scaled(RIGHT + LEFT, factor))
    assert faults(seen) == dict.fromkeys(RIGHT + LEFT, "mis_scaled")
    assert "the train's weight" in seen.reasons[0]
    assert found <= set(wheels(seen)) <= {(4, "left")}


def test_a_sensors_ordinary_high_pass_filter_is_no_fault(recording):
    sections = butter(2, 5, "highpass", fs=recording.sample_rate_hz, output="sos")
    seen = inspect(recording, lambda given: {n: sosfilt(sections, given[n]) for n in RIGHT + LEFT})
    assert faults(seen) == {}
