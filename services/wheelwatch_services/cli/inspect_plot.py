"""Draws a recording's channels, one above another."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wheelwatch.files.access import writing
from wheelwatch.files.description import Outline
from wheelwatch.files.recordings import recording_name
from wheelwatch.records.errors import InputError
from wheelwatch.records.limits import MAX_CHANNELS
from wheelwatch_services.cli.terminal import plain

_ENDINGS = (".png", ".svg", ".pdf")
_WIDTH_IN, _ROW_IN, _MARGIN_IN = 11, 1.25, 0.6
_SIGNAL, _GAP = "#1f5c99", "#d9480f"


def plot_outlines(outlines: Sequence[Outline], recording: Path, path: Path) -> None:
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_ENDINGS)}")
    longest = sorted(range(len(outlines)), key=lambda at: -outlines[at].samples)[:MAX_CHANNELS]
    shown = [outlines[at] for at in sorted(longest)]
    title = recording_name(recording)
    if len(shown) < len(outlines):
        title += f": the {len(shown)} longest of {len(outlines)} channels"
    height_in = _ROW_IN * len(shown) + 2 * _MARGIN_IN
    figure = Figure((_WIDTH_IN, height_in), dpi=120)
    margin = _MARGIN_IN / height_in
    figure.subplots_adjust(0.08, margin, 0.98, 1 - margin, hspace=0.6)
    figure.suptitle(_literal(title), y=1 - margin / 5, parse_math=False)
    rows = figure.subplots(len(shown), squeeze=False)[:, 0]
    for axes, outline in zip(rows, shown, strict=True):
        _draw(axes, outline)
    labels = ("time, s" if each.sample_rate_hz else "sample" for each in shown)
    rows[-1].set_xlabel(", or where no rate is stated ".join(sorted(set(labels), reverse=True)))
    with writing(path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path)


def _draw(axes: Axes, outline: Outline) -> None:
    rate_hz = outline.sample_rate_hz
    times = outline.starts / (rate_hz or 1)
    ends = np.column_stack([outline.lowest, outline.highest])
    axes.plot(np.repeat(times, 2), ends.ravel(), color=_SIGNAL, linewidth=0.6)
    rate = f"{rate_hz:.8g} Hz" if rate_hz else "no rate"
    heading = f"{_literal(outline.name)}   ({_literal(outline.unit or 'no unit')}, {rate})"
    if outline.gaps.any():
        heading += "   red: missing samples"
        spanning = axes.get_xaxis_transform()
        axes.vlines(times[outline.gaps], 0, 1, _GAP, transform=spanning, linewidth=0.8, zorder=0)
    axes.set_title(heading, loc="left", fontsize=9, pad=3, parse_math=False)
    axes.set_xlim(0, max(outline.samples, 1) / (rate_hz or 1))
    axes.tick_params(labelsize=8)
    axes.yaxis.set_major_formatter("{x:.6g}")
    axes.spines[["top", "right"]].set_visible(False)


def _literal(text: str) -> str:
    return plain(text if len(text) <= 100 else f"...{text[-97:]}").plain
