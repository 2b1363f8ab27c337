"""Fit the general model's networks."""

import logging

import torch
from torch import Tensor, nn

from wheelwatch.training.architectures import Locator, Sizer, TreadJudge
from wheelwatch.training.dataset import Dataset
from wheelwatch.training.optimising import Loss, optimise
from wheelwatch.training.quantiles import covering_stretch, pinball_loss

log = logging.getLogger(__name__)

SCALING_ROWS = 20_000


def fit_locator(training: Dataset, held_out: Dataset, epochs: int) -> Locator:
    model = Locator(*(torch.from_numpy(part[:SCALING_ROWS]) for part in training[:3]))
    optimise(model, _locator_loss(model, training), _locator_loss(model, held_out), epochs, 0.05)
    return model


def fit_tread_judge(training: Dataset, held_out: Dataset, epochs: int) -> TreadJudge:
    model = TreadJudge(torch.from_numpy(training.tread_spectra[:SCALING_ROWS]))
    optimise(model, _tread_loss(model, training), _tread_loss(model, held_out), epochs, 0.05)
    return model


def fit_sizer(training: Dataset, held_out: Dataset, epochs: int) -> Sizer:
    model = Sizer(torch.from_numpy(training.size_features[:SCALING_ROWS]))
    optimise(model, _sizer_loss(model, training), _sizer_loss(model, held_out), epochs, 0.3)
    with torch.no_grad():
        outputs = model(torch.from_numpy(held_out.size_features).float())
    truth = torch.from_numpy(held_out.lengths_m).log()
    model.interval_scale *= covering_stretch(outputs, truth)
    log.info("held-out length error: %.1f %%", 100 * (truth - outputs[:, 1]).abs().mean())
    return model


def _locator_loss(model: Locator, data: Dataset) -> Loss:
    """Each series has one source: one of its suspects or, at log odds 0, no flat."""
    sensors, turns, context, guilty, counts, weights = map(torch.from_numpy, data[:6])
    starts = counts.cumsum(0) - counts

    def loss(series: Tensor) -> Tensor:
        places = torch.arange(int(counts[series].max()))
        filled = places < counts[series, None]
        rows = (starts[series, None] + places)[filled]
        log_odds = torch.full(filled.shape, -1e4)
        log_odds[filled] = model(sensors[rows].float(), turns[rows].float(), context[rows].float())
        right = torch.zeros_like(filled)
        right[filled] = guilty[rows]
        log_odds = nn.functional.pad(log_odds, (0, 1))
        right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
        surprise = log_odds.logsumexp(1) - log_odds.masked_fill(~right, -1e4).logsumexp(1)
        return (surprise * weights[series]).mean()

    return Loss(loss, len(weights))


def _sizer_loss(model: Sizer, data: Dataset) -> Loss:
    features, lengths_m = torch.from_numpy(data.size_features), torch.from_numpy(data.lengths_m)

    def loss(rows: Tensor) -> Tensor:
        pinball = pinball_loss(model(features[rows].float()), lengths_m[rows].log())
        # Decisions are made on long flats, so those count for more.
        return (pinball * (lengths_m[rows] / 0.03).clamp(max=2).sqrt()).mean()

    return Loss(loss, len(lengths_m))


def _tread_loss(model: TreadJudge, data: Dataset) -> Loss:
    spectra, labels = torch.from_numpy(data.tread_spectra), torch.from_numpy(data.tread_labels)

    def loss(rows: Tensor) -> Tensor:
        outputs, truth = model(spectra[rows].float()), labels[rows]
        surprise = nn.functional.binary_cross_entropy_with_logits(outputs[:, ::2], truth[:, ::2])
        return surprise + (truth[:, 0] * (outputs[:, 1] - truth[:, 1]).abs()).mean()

    return Loss(loss, len(labels))
