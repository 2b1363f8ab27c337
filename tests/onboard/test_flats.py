"""From an axle box's record to a verdict, on simulated rides and on signals made by hand."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import butter, resample_poly, sosfilt, stft

from wheelwatch.files.model_file import read_model
from wheelwatch.onboard.flats import SHIPPED_MODEL, checks
from wheelwatch.onboard.flats.images import FLOOR_M_S2, TURN_POINTS, turn_images
from wheelwatch.onboard.flats.judging import judge_axle_box
from wheelwatch.onboard.flats.stretches import cut_into_stretches
from wheelwatch.records.axle_box import AxleBoxRecord, FlatsModel
from wheelwatch.sim.axle_box import AxleBoxSensor, Ride, simulate_axle_box
from wheelwatch.sim.roughness import DISC_BRAKED_WHEEL, RAIL
from wheelwatch.sim.track import Track, Weld
from wheelwatch.sim.trains import RunningGear, Wheelset
from wheelwatch.sim.wheels import Polygon, Wheel, WheelFlat
from wheelwatch.training.onboard.flats.truth import is_beyond_rule

MODEL = read_model(FlatsModel, SHIPPED_MODEL)
DIAMETER_M = 0.86
LOUD_M_S2 = np.random.default_rng(0).normal(0, 40, 4000)


@cache
def ride(speed_kmh, flats=(), polygon=None, turns=12, acceleration_m_s2=0.0, joints_m=None):
    """`flats` holds pairs of a length in mm and a place on the wheel."""
    sound = Wheel(64e3, DISC_BRAKED_WHEEL)
    left = replace(
        sound, flats=tuple(WheelFlat(mm / 1000, at) for mm, at in flats), polygon=polygon
    )
    places_m = np.arange(5, 3 * turns, joints_m) if joints_m else ()
    joints = tuple(Weld("left", place_m, 1.0, 0.003) for place_m in places_m)
    track = Track(roughness=RAIL, welds=joints, nodes_per_bay=4)
    wheelset = Wheelset(0, DIAMETER_M / 2, RunningGear(), (left, sound))
    run = Ride(track, wheelset, speed_kmh / 3.6, turns, acceleration_m_s2)
    record = simulate_axle_box(run, AxleBoxSensor(), np.random.default_rng(1))
    return replace(record, speed_m_s=run.mean_speed_m_s)


def judge(record, **changes):
    return judge_axle_box(replace(record, **changes), MODEL)


def lengths_mm(verdict):
    return [1000 * flat.length_m for flat in verdict.flats]


ONE = ((50, 0.3),)
TWO = ((70, 0.1), (35, 0.45))
FOUR_EVEN = tuple((40, turn / 4) for turn in range(4))


@pytest.mark.parametrize(
    ("speed_kmh", "flats"), [(20, ONE), (60, ONE), (160, ONE), (40, TWO), (40, FOUR_EVEN)]
)
def test_flats_are_counted_and_sized(speed_kmh, flats):
    verdict = judge(ride(speed_kmh, flats))
    assert (verdict.status, verdict.defect, verdict.polygon_hz) == ("defect", "flat", None)
    # A quarter is about the width of the 90 % interval.
    assert lengths_mm(verdict) == pytest.approx([mm for mm, _ in flats], rel=0.25)


@pytest.mark.parametrize("flats", [(), ONE, TWO, ((70, 0.1), (30, 0.6))])
def test_speed_is_estimated_with_or_without_flats(flats):
    verdict = judge(ride(40, flats), speed_m_s=None)
    assert len(verdict.flats) == len(flats)
    assert 3.6 * verdict.speed_m_s == pytest.approx(40, rel=0.01)


def test_evenly_spaced_twins_without_a_speed_are_a_defect_with_a_warning():
    verdict = judge(ride(40, FOUR_EVEN), speed_m_s=None)
    assert verdict.defect == "flat"
    assert "evenly spaced" in verdict.reason


@pytest.mark.parametrize("stated", ["none", "mean", "first", "each"])
def test_flat_is_followed_while_the_speed_doubles(stated):
    record = ride(20, ONE, turns=20, acceleration_m_s2=0.9)
    each_m_s = 20 / 3.6 + 0.9 * np.arange(record.acceleration_m_s2.size) / record.sample_rate_hz
    speed_m_s = {"none": None, "mean": record.speed_m_s, "first": 20 / 3.6, "each": each_m_s}[
        stated
    ]
    verdict = judge(record, speed_m_s=speed_m_s)
    assert lengths_mm(verdict) == pytest.approx([50], rel=0.25)
    assert verdict.speed_m_s == pytest.approx(record.speed_m_s, rel=0.05)


@pytest.mark.parametrize(("order", "amplitude_m"), [(1, 1e-3), (3, 4e-4), (18, 8e-5)])
def test_polygon_has_its_order_under_acceleration_and_is_no_flat(order, amplitude_m):
    verdict = judge(ride(60, polygon=Polygon(order, amplitude_m), turns=16, acceleration_m_s2=0.6))
    assert (verdict.defect, verdict.polygon_order, verdict.flats) == ("polygon", order, ())


def test_flat_and_polygon_are_found_together():
    verdict = judge(ride(60, ONE, Polygon(3, 5e-4)))
    assert (len(verdict.flats), verdict.polygon_order) == (1, 3)


def test_polygon_whose_speed_is_unknown_has_no_order():
    tone_m_s2 = np.sin(2 * np.pi * 6 * np.arange(12_000) / 1000)
    noise_m_s2 = np.random.default_rng(0).normal(0, 0.05, tone_m_s2.size)
    verdict = judge(AxleBoxRecord(tone_m_s2 + noise_m_s2, 1000.0, DIAMETER_M))
    assert (verdict.defect, verdict.polygon_order) == ("polygon", None)
    assert verdict.polygon_hz == pytest.approx(6, rel=0.02)


def test_faults_of_the_rail_are_not_the_wheels():
    jointed = ride(60, turns=40, joints_m=15.0)
    assert np.abs(jointed.acceleration_m_s2).max() > 50
    assert judge(jointed).status == "clear"
    band = butter(2, (68, 80), "bandpass", fs=2000, output="sos")
    hum = sosfilt(band, np.random.default_rng(0).normal(size=jointed.acceleration_m_s2.size))
    corrugated_m_s2 = jointed.acceleration_m_s2 + 10 * hum / hum.std()
    assert judge(jointed, acceleration_m_s2=corrugated_m_s2).status == "clear"


def test_neither_gravity_nor_which_way_up_matters():
    record = ride(40, TWO)
    upturned = judge(record, acceleration_m_s2=-record.acceleration_m_s2 - 9.81)
    assert lengths_mm(upturned) == pytest.approx(lengths_mm(judge(record)), rel=1e-3)


@pytest.mark.parametrize("rate_hz", [500, 1024, 12_800])
def test_length_holds_at_other_rates(rate_hz):
    record = ride(40, ONE)
    values = resample_poly(record.acceleration_m_s2, rate_hz, 2000)
    verdict = judge(record, acceleration_m_s2=values, sample_rate_hz=rate_hz)
    assert lengths_mm(verdict) == pytest.approx(lengths_mm(judge(record)), rel=0.15)


def test_short_gap_does_not_hide_a_flat():
    values = ride(40, ONE).acceleration_m_s2.copy()
    values[2000:2600] = np.nan
    assert len(judge(ride(40, ONE), acceleration_m_s2=values).flats) == 1


def test_flat_that_arises_late_in_a_long_record_is_found():
    sound, flat = (ride(40, flats, turns=120).acceleration_m_s2 for flats in ((), ONE))
    verdict = judge(ride(40, ONE), acceleration_m_s2=np.concatenate([sound] * 7 + [flat] * 2))
    assert len(verdict.flats) == 1


def test_clipped_flat_could_be_any_length():
    record = ride(60, ONE)
    verdict = judge(record, acceleration_m_s2=record.acceleration_m_s2.clip(-60, 60))
    assert verdict.clipped
    assert verdict.flats[0].longest_m >= 0.13
    assert not judge(record).clipped


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"wheel_diameter_m": 0.3}, "trained on 0.55 to 1.3 m"),
        ({"speed_m_s": 0.0}, "trained on 7 to 350 km/h"),
        ({"speed_m_s": 120.0}, "trained on 7 to 350 km/h"),
        ({"sample_rate_hz": 200.0}, "at least 500 Hz"),
        ({"sample_rate_hz": 500.0, "speed_m_s": 60.0}, "this speed needs"),
        ({"speed_m_s": 60.0, "acceleration_m_s2": LOUD_M_S2}, "could hide a flat"),
        ({"speed_m_s": 3.0}, "at least 7 turns"),
        ({"acceleration_m_s2": np.full(9000, 9.81)}, "does not move"),
        ({"acceleration_m_s2": np.full(9000, np.nan)}, "no values"),
        ({"acceleration_m_s2": np.ones(10)}, "under 0.2 s"),
        ({"acceleration_m_s2": np.tile([1e6, 0.0], 4500)}, "check its unit"),
        ({"acceleration_m_s2": np.tile([np.nan, 0.0, 1.0], 3000)}, "missing"),
        ({"acceleration_m_s2": np.random.default_rng(0).normal(0, 0.05, 20_000)}, "standstill"),
    ],
)
def test_record_that_cannot_be_judged_is_not_measured(changes, reason):
    assert judge(ride(40)).status == "clear"
    verdict = judge(ride(40), **changes)
    assert verdict.status == "not_measured"
    assert reason in verdict.reason


@pytest.mark.parametrize("seed", range(40))
def test_odd_signal_gets_a_verdict_without_a_flat(seed):
    rng = np.random.default_rng(seed)
    rate_hz = float(rng.choice([500, 777.7, 2000, 9000]))
    noise = rng.normal(size=int(rate_hz * np.exp(rng.uniform(np.log(0.2), np.log(6)))))
    shapes = [noise, noise.cumsum(), np.rint(noise), noise * (np.arange(noise.size) < 20)]
    speeds = [None, rng.uniform(0, 190), 1e9, rng.uniform(0, 40, noise.size), noise * np.nan]
    record = AxleBoxRecord(shapes[seed % 4], rate_hz, rng.uniform(0.55, 1.3), speeds[seed % 5])
    verdict = judge(record)
    assert not verdict.flats
    assert verdict.reason or verdict.status != "not_measured"


@pytest.mark.parametrize("factor", [0.65, 1.4])
def test_wrong_speed_never_clears_a_flat(factor):
    record = ride(40, ONE, turns=20)
    verdict = judge(record, speed_m_s=factor * record.speed_m_s)
    assert verdict.status == "not_measured"
    assert "at 40 km/h" in verdict.reason


def test_own_image_network_decides_only_within_its_range():
    narrow = replace(MODEL.trained_on, speed_m_s=(4.0, 7.0))
    own = replace(MODEL, images=replace(MODEL.images, trained_on=narrow, decides=True))
    assert "trained on 14.4 to 25.2 km/h" in judge_axle_box(ride(40), own).reason
    assert judge_axle_box(ride(40), own).status == "not_measured"
    assert judge_axle_box(ride(40, ONE), own).status == "defect"


def test_shipped_lenet_tells_a_long_flat_from_a_short_one():
    assert judge(ride(20, ((110, 0.3),))).screening.score > 0 > judge(ride(20, ONE)).screening.score


def test_image_is_scipys_short_time_transform_of_one_turn():
    stretch = next(cut_into_stretches(ride(40, TWO)))
    # A turn of one sample a point needs no interpolation.
    starts_s = (1000 + TURN_POINTS * np.arange(3)) / 2000
    turn = stretch.band_m_s2[1000 : 1000 + TURN_POINTS]
    expected = 2 * np.abs(stft(turn, window="hann", nperseg=64, noverlap=51, boundary=None)[2])
    image = turn_images(stretch, starts_s)[0]
    assert image.shape == (32, 32)
    assert FLOOR_M_S2 * (10 ** image[:, :28] - 1) == pytest.approx(expected[:32, :28], abs=1e-3)


@pytest.mark.parametrize(
    ("flats_mm", "beyond"),
    [([], False), ([75], False), ([76], True), ([50, 50], True), ([70, 49], False),
     ([25] * 4, True), ([49] * 3, False)],
)  # fmt: skip
def test_labels_follow_the_papers_table(flats_mm, beyond):
    assert is_beyond_rule(mm / 1000 for mm in flats_mm) == beyond


def test_a_long_record_is_not_copied():
    values = np.random.default_rng(0).standard_normal(2_000_000, np.float32)
    record = AxleBoxRecord(values, 50_000, DIAMETER_M, speed_m_s=values)
    tracemalloc.start()
    assert checks.unfit_record(record, MODEL.trained_on) is None
    assert checks.clipped_share(values) == 0
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < values.nbytes
