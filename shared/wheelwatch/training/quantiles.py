"""Training for three outputs: the low end of a 90 % interval, the estimate and the high end."""

import torch
from torch import Tensor

QUANTILES = torch.tensor((0.05, 0.5, 0.95))
COVERAGE = 0.9


def pinball_loss(outputs: Tensor, truth: Tensor) -> Tensor:
    """Return each row's loss, which is least where its outputs are the true quantiles."""
    error = truth[:, None] - outputs
    return torch.maximum(QUANTILES * error, (QUANTILES - 1) * error).sum(1)


def covering_stretch(outputs: Tensor, truth: Tensor) -> float:
    """Return by how much to widen the intervals, so that they cover rows that were held out.

    This is split conformal prediction.
    """
    low, middle, high = outputs.detach().unbind(1)
    reach = torch.where(truth > middle, high - middle, middle - low)
    return float(((truth - middle).abs() / (reach + 1e-9)).quantile(COVERAGE))
