"""Lay out the signal of one flagged wheel. Every x is a percentage of the width."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.recording import Vibration

COLUMNS = 600
"""The outline's width. It runs from -100 to 100 in height."""

_TURNS_EACH_WAY = 2
_USUAL_PERIOD_S = 0.1
_IMPACT_S = 0.005
_OUTLINE = "M" + " ".join(f"{x} %d" for x in (*range(COLUMNS), *reversed(range(COLUMNS)))) + "Z"


@dataclass(frozen=True)
class Trace:
    channel: str
    start_s: float
    stop_s: float
    peak_m_s2: float
    edge_ys: NDArray[np.int8]
    """Each column's top from left to right, and then its bottom from right to left."""
    turn_xs: tuple[float, ...]
    """The strongest impact, and the instants a whole number of turns from it."""

    @property
    def outline(self) -> str:
        """SVG path data."""
        return (_OUTLINE % tuple(self.edge_ys.tolist())).replace(" -", "-")


def draw_trace(vibration: Vibration, wheel: WheelFinding) -> Trace | None:
    """Return a few turns from the sensor that felt the wheel most, or None if none recorded it."""
    rate_hz, signals = vibration.sample_rate_hz, vibration.acceleration_m_s2

    def around(reach_s: float) -> slice:
        start = max(0, round((wheel.time_s - reach_s) * rate_hz))
        return slice(start, min(signals.shape[1], round((wheel.time_s + reach_s) * rate_hz) + 1))

    period_s = wheel.period_s or _USUAL_PERIOD_S
    window = around((_TURNS_EACH_WAY + 0.5) * period_s)
    samples = window.stop - window.start
    if samples < 2:
        return None
    peaks = np.abs(signals[:, around(_IMPACT_S)]).max(axis=1, initial=0)
    sensors = vibration.sensors
    row = max(range(len(sensors)), key=lambda at: (sensors[at].rail == wheel.rail, peaks[at]))
    signal = signals[row, window]
    peak_m_s2 = float(np.abs(signal).max())

    # Each column keeps its extremes, because plain decimation would lose the impacts.
    firsts = np.arange(COLUMNS) * samples // COLUMNS
    scale = -100 / (peak_m_s2 or 1.0)
    tops, bottoms = np.maximum.reduceat(signal, firsts), np.minimum.reduceat(signal, firsts)

    start_s, stop_s = window.start / rate_hz, window.stop / rate_hz
    # A polygonal or rough wheel shakes the rail all the way round, with no impact to mark.
    strikes = wheel.period_s is not None and wheel.defect in ("flat", "unknown")
    first_turn = math.ceil((start_s - wheel.time_s) / period_s)
    turns_s = np.arange(wheel.time_s + first_turn * period_s, stop_s, period_s)
    turn_xs = 100 * (turns_s - start_s) / (stop_s - start_s)
    return Trace(
        channel=sensors[row].channel,
        start_s=start_s,
        stop_s=stop_s,
        peak_m_s2=peak_m_s2,
        edge_ys=np.round(np.concatenate([tops, bottoms[::-1]]) * scale).astype(np.int8),
        turn_xs=tuple(turn_xs.tolist()) if strikes else (),
    )
