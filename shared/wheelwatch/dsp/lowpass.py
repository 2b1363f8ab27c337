"""The papers' Chebyshev type II low-pass filter, applied a block at a time."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from wheelwatch.dsp.compiled import compiled
from wheelwatch.records.arrays import Float32Array, FloatArray
from wheelwatch.records.methods import DEFAULT_METHODS

CUTOFF_HZ = DEFAULT_METHODS.cutoff_hz
HIGHEST_CUTOFF_PER_SAMPLE_RATE = 0.4
# The papers state neither. `_filter` needs a multiple of 4.
ORDER = 8
STOP_BAND_DB = 40.0
# Small enough that a block is still in the processor's cache when the caller reads it.
BLOCK_SAMPLES = 8192
# Channels filtered side by side, in one vector register.
LANES = 8
# The filter's three buffers of this many samples fit the fastest cache.
RUN_SAMPLES = 64


def lowpass_blocks(
    signals: Float32Array, sample_rate_hz: float, cutoff_hz: float = CUTOFF_HZ, step: int = 1
) -> Iterator[FloatArray]:
    """Yield `signals`, of shape (channels, samples), filtered from rest, in consecutive blocks.

    The stop band starts at `cutoff_hz`, or at 0.4 times the sample rate if that is lower. Every
    `step`th sample is kept, starting with the first.
    """
    sections = _sections(usable_cutoff_hz(cutoff_hz, sample_rate_hz) / sample_rate_hz)
    channels, samples = signals.shape
    groups = range(0, channels, LANES)
    states = np.zeros((len(groups), len(sections), 2 * LANES))
    for start in range(0, samples, BLOCK_SAMPLES):
        block = np.empty((channels, min(BLOCK_SAMPLES, samples - start)))
        for first, state in zip(groups, states, strict=True):
            group = slice(first, first + LANES)
            _filter(signals[group], start, sections, state, block[group])
        yield np.ascontiguousarray(block[:, -start % step :: step])


def usable_cutoff_hz(cutoff_hz: float, sample_rate_hz: float) -> float:
    return min(cutoff_hz, HIGHEST_CUTOFF_PER_SAMPLE_RATE * sample_rate_hz)


@lru_cache(maxsize=32)
def _sections(cutoff_per_sample_rate: float) -> FloatArray:
    """Return what `scipy.signal.cheby2` would, whose import takes as long as 20 verdicts."""
    angles = np.pi * (np.arange(ORDER // 2) + 0.5) / ORDER
    spread = np.arcsinh(np.sqrt(10 ** (STOP_BAND_DB / 10) - 1)) / ORDER
    # One of each conjugate pair, of the analogue filter and then of its bilinear transform.
    analogue = 1j * np.tan(np.pi * cutoff_per_sample_rate) / np.cos([angles, angles + 1j * spread])
    roots = (1 + analogue) / (1 - analogue)
    above, below = np.stack([np.ones(roots.shape), -2 * roots.real, abs(roots) ** 2], axis=2)
    gains = below.sum(axis=1) / above.sum(axis=1)
    return np.hstack([gains[:, None] * above, below])


@compiled
def _filter(
    signals: Float32Array, start: int, sections: FloatArray, state: FloatArray, block: FloatArray
) -> None:
    """Fill `block` from sample `start` on, in direct form II, and bring `state` up to date."""
    channels, gain = len(block), sections[:, 0].prod()
    # Interleaved, a value depends on none nearer than LANES places, so the recursion vectorises.
    values = np.zeros(RUN_SAMPLES * LANES)
    first, second = np.empty((RUN_SAMPLES + 2) * LANES), np.empty((RUN_SAMPLES + 2) * LANES)
    for done in range(0, block.shape[1], RUN_SAMPLES):
        samples = min(RUN_SAMPLES, block.shape[1] - done)
        end = samples * LANES
        # Spare lanes repeat the last channel.
        for t in range(samples):
            for lane in range(LANES):
                row, at = np.uint64(min(lane, channels - 1)), np.uint64(start + done + t)
                values[np.uint64(t * LANES + lane)] = signals[row, at]
        # Two sections a sweep: one works while the other waits for its last result.
        for pair in range(0, len(sections), 2):
            first_taps, second_taps = _taps(sections[pair]), _taps(sections[pair + 1])
            for i in range(2 * LANES):
                first[i], second[i] = state[pair, i], state[pair + 1, i]
            for i in range(end):
                between = _step(values[i], first, i, first_taps)
                values[i] = _step(between, second, i, second_taps)
            for i in range(2 * LANES):
                state[pair, i], state[pair + 1, i] = first[end + i], second[end + i]
        for channel in range(channels):
            target = block[channel, done:]
            for t in range(samples):
                target[t] = gain * values[np.uint64(t * LANES + channel)]


@compiled
def _taps(section: FloatArray) -> tuple[float, float, float]:
    """Return b1, a1 and a2, with b0 scaled to 1. The zeros are on the unit circle, so b2 is 1."""
    return section[1] / section[0], section[4], section[5]


@compiled
def _step(value: float, delayed: FloatArray, i: int, taps: tuple[float, float, float]) -> float:
    b1, a1, a2 = taps
    older, newer = delayed[i], delayed[i + LANES]
    newest = value - a2 * older - a1 * newer
    delayed[i + 2 * LANES] = newest
    return float(newest + b1 * newer + older)
