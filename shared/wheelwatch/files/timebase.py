"""Finds the sample rate, and the samples that are missing, from a column of times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from wheelwatch.records.arrays import FloatArray, IntArray
from wheelwatch.records.errors import InputError

# One lost sample doubles a step. Rounding that shows in under 1 % of steps adds at most a half.
_JUMP_RATIO = 1.6
_LARGEST_WOBBLE_SAMPLES = 2.0
_LARGEST_TIME = 1e20
_FITTED_ROWS = 20_000
# Gaps are filled in, so a few rows could otherwise take gigabytes.
_MOST_LOST_SAMPLES = 1_000_000
_MOST_LOST_PER_ROW = 10
_PART_ROWS = 1 << 17


@dataclass(frozen=True)
class Timebase:
    """Evenly spaced samples, of which some may be absent from the rows."""

    rate: float | None
    """Samples per unit of the column. None when the times change too seldom to tell."""
    samples: int
    gap_rows: IntArray
    """The row that follows each gap."""
    gap_samples: IntArray

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return one value a row as one value a sample, with NaN in the gaps."""
        if not len(self.gap_rows):
            return values
        values = values.astype(np.result_type(values.dtype, np.float32), copy=False)
        return np.insert(values, np.repeat(self.gap_rows, self.gap_samples), np.nan)


def fit_timebase(times: FloatArray) -> Timebase:
    """Fit an even clock to `times`, which may be rounded to more than a sample's period.

    Raises `InputError`, with a message that follows the column's name.
    """
    rows, recent_steps, largest_step = _scan(times)
    if len(recent_steps) < min(2, len(times) - 1) or not len(rows):
        return Timebase(None, len(times), np.empty(0, np.int64), np.empty(0, np.int64))

    gap_rows, gap_samples = _find_gaps(times, recent_steps, largest_step)
    lost = np.concatenate([[0], np.cumsum(gap_samples)])
    stretches = np.searchsorted(gap_rows, rows, side="right")
    period, wobble = _fit_line(rows + lost[stretches], times[rows], fallback=times[1] - times[0])
    if wobble > _LARGEST_WOBBLE_SAMPLES * period:
        raise InputError(
            f"is uneven, by up to {wobble / period:.0f} samples; export evenly sampled data with "
            "more decimals in the times, or leave out the column and state sample_rate_hz"
        )
    # A gap need not last a whole number of samples, so the rate comes from between two gaps.
    longest = rows[stretches == np.bincount(stretches).argmax()]
    if len(gap_rows):
        period, wobble = _fit_line(longest, times[longest], fallback=period)
    precision = 2 * wobble / (period * max(int(longest[-1] - longest[0]), 1))
    rate = _roundest(1 / period, max(precision, 1e-9))
    return Timebase(rate, len(times) + int(lost[-1]), gap_rows, gap_samples)


def _steps(times: FloatArray) -> Iterator[tuple[int, FloatArray]]:
    """Yield the steps in parts, each with the row of its first, so that no copy is held."""
    for row in range(1, len(times), _PART_ROWS):
        with np.errstate(invalid="ignore", over="ignore"):
            steps = np.diff(times[row - 1 : row + _PART_ROWS])
        yield row, steps


def _scan(times: FloatArray) -> tuple[IntArray, FloatArray, float]:
    """Return an even choice of the rows where the time changes, its last steps and its largest."""
    if len(times) and not (abs(times[0]) < _LARGEST_TIME and abs(times[-1]) < _LARGEST_TIME):
        _refuse_disorder(times)
    chosen, recent, largest = [np.empty(0, np.int64)], np.empty(0), 0.0
    for row, steps in _steps(times):
        if not (smallest := steps.min()) >= 0:
            _refuse_disorder(times)
        largest = max(largest, float(steps.max()))
        wanted = _FITTED_ROWS * len(steps) // (len(times) - 1) + 1
        # Where a rounded time changes, it is right to within a sample, however coarse the rounding.
        if smallest > 1 / _LARGEST_TIME:
            chosen.append(np.arange(row, row + len(steps), len(steps) // wanted + 1))
        else:
            changes = np.flatnonzero(steps > 1 / _LARGEST_TIME)
            chosen.append(row + changes[:: len(changes) // wanted + 1])
            steps = steps[changes]
        recent = np.concatenate([recent, steps[-_FITTED_ROWS:]])[-_FITTED_ROWS:]
    return np.concatenate(chosen), recent, largest


def _refuse_disorder(times: FloatArray) -> NoReturn:
    if not (valid := (times > -_LARGEST_TIME) & (times < _LARGEST_TIME)).all():
        raise InputError(f"has no time in data row {valid.argmin() + 1}; fill it in")
    row = int((times[1:] < times[:-1]).argmax()) + 1
    raise InputError(
        f"goes back from {times[row - 1]:.12g} to {times[row]:.12g} in data row {row + 1}; "
        "keep one passage a file, in order of time"
    )


def _find_gaps(
    times: FloatArray, recent_steps: FloatArray, largest_step: float
) -> tuple[IntArray, IntArray]:
    """Return the row after each jump in time, and the samples lost there."""
    if largest_step <= _JUMP_RATIO * recent_steps.min():
        return np.empty(0, np.int64), np.empty(0, np.int64)
    median, frequent = np.quantile(recent_steps, [0.5, 0.99], method="lower")
    # Rounding alone makes steps of one and two units; more than that is a jump, however frequent.
    longest_step = _JUMP_RATIO * min(frequent, 2 * median)
    jumps, even_time = [], 0.0
    for row, steps in _steps(times):
        is_jump = steps > longest_step
        jumps.append(row + np.flatnonzero(is_jump))
        even_time += steps.sum(where=~is_jump)
    rows = np.concatenate(jumps)
    sizes = times[rows] - times[rows - 1]
    lost = np.rint(sizes * (len(times) - 1 - len(rows)) / even_time) - 1
    if lost.sum() > _MOST_LOST_SAMPLES + _MOST_LOST_PER_ROW * len(times):
        raise InputError(
            f"jumps by {sizes.max():g} in data row {rows[sizes.argmax()] + 1}; "
            "keep one passage a file"
        )
    return rows, lost.astype(np.int64)


def _fit_line(samples: IntArray, times: FloatArray, fallback: float) -> tuple[float, float]:
    """Return the least-squares period, and the largest distance of a time from that line."""
    if len(samples) < 2:
        return float(fallback), 0.0
    position = samples - samples.mean()
    elapsed = times - times[0]
    elapsed -= elapsed.mean()
    period = (position * elapsed).sum() / (position * position).sum()
    return float(period), float(np.abs(elapsed - period * position).max())


def _roundest(rate: float, precision: float) -> float:
    """Return the number with the fewest digits within a relative `precision` of `rate`."""
    candidates = (float(f"{rate:.{digits}e}") for digits in range(17))
    return next(each for each in candidates if abs(each - rate) <= precision * rate)
