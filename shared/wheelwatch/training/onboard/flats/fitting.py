"""Fit the sizer and the image networks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wheelwatch.records.arrays import BoolArray, Float32Array
from wheelwatch.records.axle_box import Architecture
from wheelwatch.training.onboard.flats.architectures import DeepSvdd, Sizer, image_network
from wheelwatch.training.onboard.flats.examples import Example
from wheelwatch.training.optimising import Loss, optimise
from wheelwatch.training.quantiles import covering_stretch, pinball_loss

IMAGE_BATCH_ROWS = 32
SVDD_OUTSIDE_SHARE = 0.05
"""Of normal turns that it was not trained on. This is the nu of the paper's equation 14."""


class Images(NamedTuple):
    pixels: Float32Array
    beyond_rule: BoolArray


def join_images(wheels: Iterable[tuple[Float32Array, bool]]) -> Images:
    """Each wheel comes as its turns' images, and whether it is beyond the rule."""
    images, labels = zip(*wheels, strict=True)
    return Images(np.concatenate(images), np.repeat(labels, [len(each) for each in images]))


def fit_sizer(training: Sequence[Example], held_out: Sequence[Example], epochs: int) -> Sizer:
    torch.manual_seed(0)
    seen, unseen = _as_tensors(training), _as_tensors(held_out)
    model = Sizer(seen[0])
    optimise(model, _sizer_loss(model, *seen), _sizer_loss(model, *unseen), epochs, 0.3)
    features, lengths_m = (part[unseen[1] > 0] for part in unseen)
    model.interval_scale *= covering_stretch(model(features)[:, 1:], lengths_m.log())
    return model


def fit_image_network(
    architecture: Architecture,
    training: Images,
    held_out: Images,
    epochs: int,
    outside_share: float = SVDD_OUTSIDE_SHARE,
) -> nn.Module:
    """Deep SVDD sees only the normal turns of either set."""
    torch.manual_seed(0)
    model = image_network(architecture).to(memory_format=torch.channels_last)
    if isinstance(model, DeepSvdd):
        seen, unseen = (torch.from_numpy(s.pixels[~s.beyond_rule]) for s in (training, held_out))
        _fit_sphere(model, seen, unseen, epochs)
        model.log_radius += float(
            np.quantile(torch_scores(model, unseen.numpy()), 1 - outside_share)
        )
    else:
        losses = (_image_loss(model, images) for images in (training, held_out))
        optimise(model, next(losses), next(losses), epochs, 0.05, IMAGE_BATCH_ROWS)
    return model


def torch_scores(model: nn.Module, pixels: Float32Array) -> Float32Array:
    with torch.no_grad():
        parts = [model.eval()(part) for part in torch.from_numpy(pixels).split(128)]
    return np.asarray(torch.cat(parts))


def _as_tensors(examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    features = torch.from_numpy(np.stack([each.features for each in examples]))
    return features, torch.tensor([each.length_m for each in examples], dtype=torch.float32)


def _sizer_loss(model: Sizer, features: Tensor, lengths_m: Tensor) -> Loss:

    def loss(rows: Tensor) -> Tensor:
        outputs, is_flat = model(features[rows]), (lengths_m[rows] > 0).float()
        surprise = nn.functional.binary_cross_entropy_with_logits(outputs[:, 0], is_flat)
        pinball = pinball_loss(outputs[:, 1:], lengths_m[rows].clamp(min=1e-3).log())
        return surprise + 5 * (is_flat * pinball).mean()

    return Loss(loss, len(features))


def _turned(images: Tensor) -> Tensor:
    """A turn may start at any angle."""
    return images.roll(int(torch.randint(images.shape[2], ())), 2)


def _image_loss(model: nn.Module, images: Images) -> Loss:
    pixels, labels = torch.from_numpy(images.pixels), torch.from_numpy(images.beyond_rule).float()

    def loss(rows: Tensor) -> Tensor:
        scores = model(_turned(pixels[rows]))
        return nn.functional.binary_cross_entropy_with_logits(scores, labels[rows])

    return Loss(loss, len(labels))


def _fit_sphere(model: DeepSvdd, seen: Tensor, unseen: Tensor, epochs: int) -> None:
    def loss_on(pixels: Tensor) -> Loss:
        return Loss(lambda rows: (2 * model(_turned(pixels[rows]))).exp().mean(), len(pixels))

    with torch.no_grad():
        model.centre.copy_(torch.cat([model.encode(part) for part in seen.split(128)]).mean(0))
    optimise(model, loss_on(seen), loss_on(unseen), epochs, 1e-4, IMAGE_BATCH_ROWS)
