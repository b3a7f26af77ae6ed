"""Prunes a layer and rounds it to powers of two, by degrees, so that the other weights can make up for it."""

import math

import torch

from .layers import Layer

# Shares of the run. Pruned weights still learn, and can come back, until the choice is final.
PRUNED, FINAL, ROUNDING, ROUNDED = 0.5, 0.75, 0.8, 0.99
DECAY = 1.0  # of a pruned weight in a step, relative to the step's length
KEPT_DENSITY = 1.8  # the mean magnitude of the kept weights, before they are rounded to 1, 2 or 4
_EVERY = 8  # steps between choices


@torch.no_grad()
def prune(layer: Layer, step: int, progress: float, rate: float) -> None:
    """Before each step. `progress` runs from 0 to 1, and `rate` is the step's length."""
    kept, weights = layer.shape.kept or 0, layer.weight
    layer.regrows = progress < FINAL
    if step % _EVERY == 0 or not layer.regrows:
        _keep(layer, kept + int((weights.numel() - kept) * max(1 - progress / PRUNED, 0) ** 3))
    weights.lerp_(weights * layer.mask, min(DECAY * rate, 1) if layer.regrows else 1)
    _scale(layer)
    if step % _EVERY == 0 and progress >= ROUNDING:
        _round(layer, leave=int(kept * max((ROUNDED - progress) / (ROUNDED - ROUNDING), 0) ** 2))


@torch.no_grad()
def settle(layer: Layer) -> None:
    """Finish whatever is left to do."""
    if layer.shape.kept:
        layer.regrows = False
        _keep(layer, layer.shape.kept)
        _scale(layer)
        _round(layer, leave=0)


@torch.no_grad()
def thin(layer: Layer, share: float) -> None:
    """Drop this share of a settled layer's non-zero weights, from among the smallest."""
    sizes = layer.matrix().abs().view(-1)
    order = torch.where(sizes > 0, sizes + torch.rand_like(sizes), math.inf).argsort()
    layer.mask.view(-1)[order[: math.ceil(share * int(sizes.count_nonzero()))]] = 0


def _keep(layer: Layer, count: int) -> None:
    """The largest weights, and at least one of each output's."""
    if layer.regrows or layer.mask.sum() > count:
        sizes = layer.weight.abs()
        sizes.scatter_(1, sizes.argmax(1, keepdim=True), math.inf)
        layer.mask.zero_().view(-1)[sizes.view(-1).topk(count, sorted=False).indices] = 1


def _scale(layer: Layer) -> None:
    """Each output's step follows its weights until the first is rounded. Those then hold their values."""
    if layer.rounded.any():
        layer.weight.copy_(torch.where(layer.rounded != 0, layer.rounded * layer.step, layer.weight))
    else:
        sizes = (layer.weight.abs() * layer.mask).sum(1, keepdim=True)
        layer.step.copy_(sizes / layer.mask.sum(1, keepdim=True) / KEPT_DENSITY)


def _round(layer: Layer, leave: int) -> None:
    """The largest weights first, to the nearest of 1, 2 and 4."""
    free, values = layer.free().view(-1), (layer.weight / layer.step).view(-1)
    chosen = ((values.abs() + 1) * free).topk(max(int(free.sum()) - leave, 0)).indices
    sizes = values[chosen].abs()
    layer.rounded.view(-1)[chosen] = (1.0 + (sizes > 1.5) + 2.0 * (sizes > 3)).copysign(values[chosen])
