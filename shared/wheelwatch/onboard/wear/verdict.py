"""From a record to its wheel's wear state and remaining life, and what to do about them."""

import numpy as np

from wheelwatch.onboard.trained_range import SPAN_MARGIN, check_within
from wheelwatch.onboard.wear.features import describe, select_channels, split_features
from wheelwatch.onboard.wear.states import judge_states
from wheelwatch.onboard.windows import as_sentences, describe_windows, median_interval
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Level
from wheelwatch.records.wear import (
    WEAR_STATES,
    Picture,
    PictureModel,
    WearModel,
    WearRecord,
    WearState,
    WearVerdict,
)

REPAIR_FROM_LIFE_LEFT = 0.10
WATCH_FROM_LIFE_LEFT = 0.25
# Less than this between the darkest and lightest pixel is a covered lens or a dead lamp.
_LEAST_CONTRAST = 16


def judge_wear(record: WearRecord, model: WearModel) -> WearVerdict:
    """A record that the model cannot judge is `not_measured`, with the reason.

    A picture that it cannot judge is left out, and the reason says so.
    """
    try:
        if record.speed_m_s is not None and model.speeds_m_s:
            check_within("speed", record.speed_m_s, model.speeds_m_s, 3.6, "km/h")
        features, left_out = describe_windows(
            select_channels(record, model.sensor),
            model.sensor.window_samples,
            describe,
            model.trained_range,
        )
    except InputError as error:
        return WearVerdict("not_measured", as_sentences(str(error)))
    of_state, of_life = split_features(features)
    state = WEAR_STATES[int(np.ceil(np.median(judge_states(of_state, model.states))))]

    network, ratio, unused = model.network, None, None
    if record.tread is not None:
        try:
            network, ratio = _read_picture(record.tread, model.with_picture)
            of_life = np.column_stack([of_life, np.full(len(of_life), ratio)])
        except InputError as error:
            unused = f"the picture is left out: {error}"
    # Rounded first, so that a level never contradicts the figure that is shown.
    low, life_left, high = median_interval(network, of_life).clip(0, 1).round(3).tolist()
    unsure = low <= REPAIR_FROM_LIFE_LEFT < life_left
    doubt = f"the interval reaches {REPAIR_FROM_LIFE_LEFT:.0%} of life" if unsure else None
    reason = as_sentences(left_out, unused, doubt)
    figures = (state, life_left, (low, high), ratio)
    if found := _finding(state, life_left):
        return WearVerdict("defect", reason, *figures, *found)
    return WearVerdict("degraded" if reason else "clear", reason, *figures)


def _read_picture(picture: Picture, model: PictureModel | None) -> tuple[bytes, float]:
    """Return the network that takes the picture's damage ratio, and that ratio."""
    from wheelwatch.onboard.wear.tread import damage_ratio  # The image leaves OpenCV out.

    if model is None:
        raise InputError("the model was trained without pictures")
    if picture.shape != model.shape:
        found, needed = (f"{width} x {height}" for height, width in (picture.shape, model.shape))
        raise InputError(f"it has {found} pixels, and the model was trained on {needed}")
    if np.ptp(picture) < _LEAST_CONTRAST:
        raise InputError("it is blank")
    ratio, (lowest, highest) = damage_ratio(picture), model.damage_ratios
    if abs(ratio - np.clip(ratio, lowest, highest)) > SPAN_MARGIN * (highest - lowest):
        raise InputError(
            f"its damage ratio is {ratio:.0%}, and the model knows {lowest:.0%} to {highest:.0%}"
        )
    return model.network, ratio


def _finding(state: WearState, life_left: float) -> tuple[Level, str] | None:
    """The end of a life is a maintenance limit, so it never calls for a stop."""
    if life_left <= REPAIR_FROM_LIFE_LEFT:
        return "repair", "Send the wheelset to a workshop at the next opportunity."
    if life_left <= WATCH_FROM_LIFE_LEFT or state == "severe":
        return "watch", "Keep running, and plan a visit to a workshop."
    return None
