"""Networks that give a number with a 90 % interval, calibrated on wheels they have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from wheelwatch.onboard.trained_range import deviations
from wheelwatch.records.arrays import BoolArray, FloatArray, IntArray
from wheelwatch.records.errors import InputError
from wheelwatch.training.export import to_onnx
from wheelwatch.training.optimising import Loss, optimise
from wheelwatch.training.quantiles import covering_stretch, pinball_loss

FOLDS = 4
ENOUGH_UNSEEN_WHEELS = 30
BATCH_ROWS = 128
FEWEST_EPOCHS = 3


@dataclass(frozen=True)
class Recipe:
    body: Callable[[int], nn.Module]
    """Builds, for a number of inputs, layers with three outputs."""
    steps: int
    weight_decay: float


class Standardised(nn.Module):
    def __init__(self, examples: FloatArray) -> None:
        super().__init__()
        self.register_buffer("mean", as_tensor(examples.mean(axis=0)))
        self.register_buffer("deviation", as_tensor(deviations(examples)))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation


class IntervalNetwork(nn.Module):
    """Gives the low end, the estimate and the high end, which cannot cross."""

    def __init__(self, body: nn.Module, features: FloatArray, targets: FloatArray) -> None:
        super().__init__()
        self.layers = nn.Sequential(Standardised(features), body)
        self.centre, self.spread, self.stretch = float(targets.mean()), float(targets.std()), 1.0

    def forward(self, features: Tensor) -> Tensor:
        below, middle, above = self.layers(features).split(1, dim=1)
        low = middle - self.stretch * nn.functional.softplus(below)
        high = middle + self.stretch * nn.functional.softplus(above)
        return self.centre + self.spread * torch.cat([low, middle, high], dim=1)


def as_tensor(values: FloatArray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.float32))


def number_wheels(names: Sequence[str]) -> IntArray:
    """Return a number from 0 for each name. Raises `InputError` for too few different ones."""
    known, numbers = np.unique(names, return_inverse=True)
    if known.size < FOLDS:
        raise InputError(
            f"the recordings come from {known.size} wheels or wheelsets; give at least {FOLDS}, "
            "so that the interval can be set on ones that the network has not seen"
        )
    return numbers


def fit_network(network: nn.Module, loss: Loss, steps: int, weight_decay: float) -> None:
    """Train for whole epochs, of about `steps` batches in all."""
    epochs = max(round(steps / -(-loss.rows // BATCH_ROWS)), FEWEST_EPOCHS)
    # Nothing is chosen by the held-out loss, which `optimise` only logs, so one row does.
    optimise(network, loss, loss._replace(rows=1), epochs, weight_decay, BATCH_ROWS)


def fit_intervals(
    features: FloatArray, targets: FloatArray, wheels: IntArray, recipe: Recipe
) -> IntervalNetwork:
    """`features` has shape (rows, copies, inputs): each row as recorded, then augmented.

    `wheels` numbers each row's wheel from 0. The interval is stretched until it covers 90 % of the
    rows of wheels that were left out, and the network is then fitted to all.
    """
    torch.manual_seed(0)
    outputs, truths, unseen_wheels = [], [], 0
    for fold in np.unique(wheels % FOLDS):
        unseen = wheels % FOLDS == fold
        network = _fit(features, targets, ~unseen, recipe)
        outputs.append(network(as_tensor(features[unseen, 0])).detach())
        truths.append(as_tensor(targets[unseen]))
        unseen_wheels += np.unique(wheels[unseen]).size
        if unseen_wheels >= ENOUGH_UNSEEN_WHEELS:
            break
    network = _fit(features, targets, np.ones(len(targets), bool), recipe)
    network.stretch = covering_stretch(torch.cat(outputs), torch.cat(truths))
    return network


def as_onnx(network: IntervalNetwork) -> bytes:
    return to_onnx(network, {"features": np.zeros((2, len(network.layers[0].mean)))})


def _fit(
    features: FloatArray, targets: FloatArray, chosen: BoolArray, recipe: Recipe
) -> IntervalNetwork:
    _, copies, inputs = features.shape
    network = IntervalNetwork(recipe.body(inputs), features[chosen, 0], targets[chosen])
    rows = as_tensor(features[chosen].reshape(-1, inputs))
    truth = as_tensor(targets[chosen].repeat(copies))

    def pinball(batch: Tensor) -> Tensor:
        return pinball_loss(network(rows[batch]), truth[batch]).mean()

    fit_network(network, Loss(pinball, len(rows)), recipe.steps, recipe.weight_decay)
    return network
