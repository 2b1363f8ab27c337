"""A small form of benchmarks/whole_passage_accuracy.py, with short and fast trains."""

from dataclasses import replace

import numpy as np
import pytest

from wheelwatch.sim.passage import simulate_passage
from wheelwatch.sim.scenarios import papers_site
from wheelwatch.sim.traffic import random_train, with_flats
from wheelwatch.wayside.passage_features import extract_passage_features
from wheelwatch.wayside.quality import check_recording
from wheelwatch.wayside.whole_passage import (
    damage_index,
    is_abnormal,
    learn_baseline,
)

pytestmark = pytest.mark.long


def test_on_smooth_track_long_flats_alarm_and_fresh_healthy_passages_do_not():
    place, rng = papers_site(), np.random.default_rng(0)

    def passages(speeds_kmh, flats):
        for speed_kmh in speeds_kmh:
            train = random_train(rng, "laagrss", speed_kmh, smooth=True)
            train = replace(train, wheelsets=train.wheelsets[:4])
            train = with_flats(train, rng, axles=flats, lengths_m=(0.05, 0.1))
            checked = check_recording(place.site, simulate_passage(place, train, rng))
            yield extract_passage_features(checked.vibration, train.speed_m_s)

    baseline = learn_baseline([*passages(np.linspace(90, 120, 21), 0), *passages([100], 1)])

    def alarms(fresh):
        return [is_abnormal(damage_index(each, baseline), baseline) for each in fresh]

    assert not any(alarms(passages(rng.uniform(90, 120, 8), 0)))
    assert all(alarms(passages(rng.uniform(90, 120, 4), 1)))
