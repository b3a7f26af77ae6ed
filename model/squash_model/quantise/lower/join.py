"""Where branches meet. Add, Mul and Concat are exact on codes, so the work is in making the codes agree."""

from dataclasses import replace

import numpy as np

from ...ops.add import Add
from ...ops.concat import Concat
from ...ops.mul import Mul
from ...ops.requantise import Requantise
from ..context import WIDEST_CODES, Context
from ..encoding import Encoding, is_uniform, is_whole
from ..rescale import clip, onto_steps, real_range, settle_for_any
from ..tensor import Tensor
from .output import end_layer
from .rule import lower_op

_GUARD_BITS = 2  # below the narrower addend's step
_EXACT_GUARD_BITS = 10  # the same in a model whose own rounding follows
_WIDEST_ADDEND = 30
_ZERO_POINT_BITS = 4  # of fraction, for a factor whose zero lies between two codes


@lower_op.register
def _add(op: Add, context: Context, *inputs: Tensor) -> Tensor:
    a, b = (settle_for_any(context, x) if x.needs_clipping else clip(context, x) for x in inputs)
    _end_layers(context, a, b)
    a, b = (
        x.encoded(Encoding.linear(x.encoding.scale * weight, x.encoding.offset * weight))
        for x, weight in zip((a, b), op.weights, strict=True)
    )
    if (a.is_wide, not a.encoding.scale.all()) > (b.is_wide, not b.encoding.scale.all()):
        a, b = b, a
    weights = _whole_ratio(context, a, b)
    if not weights:
        a, b, weights = _with_common_step(context, a, b)
    encoding = Encoding.linear(a.encoding.scale / weights[0], a.encoding.offset + b.encoding.offset)
    return _result(context, a.then(Add(op.name, weights), b), encoding, b)


def _whole_ratio(context: Context, a: Tensor, b: Tensor) -> tuple[int, int] | None:
    """Small integers in the ratio of the two steps, if that is the same in every channel."""
    if not a.encoding.scale.all() or not is_uniform(ratios := b.encoding.scale / a.encoding.scale):
        return None
    ratio, first = float(ratios[0]), np.arange(1, 1 << (WIDEST_CODES if context.prequantised else 3))
    second = np.rint(first * ratio)
    errors = np.abs(second / first - ratio) * np.abs(b.range).max()
    fits = (errors <= context.tolerance * min(1, abs(ratio))) & (second != 0) & (np.abs(second) < 1 << 20)
    return (int(first[fits][0]), int(second[fits][0])) if fits.any() else None


def _with_common_step(context: Context, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor, tuple[int, int]]:
    """Requantise `b` to a part of `a`'s step. Returns them with their weights in the sum."""
    parts = 1 << (_EXACT_GUARD_BITS if context.prequantised else _GUARD_BITS)
    low, high = real_range(context, b, headroom=1)
    least = (high - low) * parts / 2**_WIDEST_ADDEND
    if a.is_wide or (np.abs(a.encoding.scale) <= least).any():
        own_low, own_high = real_range(context, a, headroom=1 / 4)
        spans = np.maximum(own_high - own_low, (high - low) / 8)
        top = 2 ** (context.activation_bits + _GUARD_BITS) - 1
        a, parts = onto_steps(context, a, np.where(spans > 0, spans, 1) / top, own_low, (0, top)), 1
    steps = a.encoding.scale / parts
    top = int(np.ceil(((high - low) / np.abs(steps)).max()))
    return a, onto_steps(context, b, steps, np.where(steps > 0, low, high), (0, max(top, 1))), (parts, 1)


@lower_op.register
def _mul(op: Mul, context: Context, *inputs: Tensor) -> Tensor:
    settled = [settle_for_any(context, x) for x in inputs]
    _end_layers(context, *settled)
    (a, first), (b, second) = (_with_zero_point(op.name, x) for x in settled)
    encoding = Encoding.linear(a.encoding.scale * b.encoding.scale)
    return _result(context, a.then(Mul(op.name, (first, second)), b), encoding, b)


def _with_zero_point(name: str, x: Tensor) -> tuple[Tensor, int]:
    """Codes that stand for (code - zero point) * scale, with one zero point for all channels."""
    scale, offset, zero = x.encoding.scale, x.encoding.offset, x.encoding.code(0)
    is_live = scale != 0
    if is_live.all() and is_whole(zero) and not np.ptp(np.rint(zero)):
        return x, round(zero[0])
    parts = 1 if is_whole(zero[is_live]) else 1 << _ZERO_POINT_BITS
    multiplier = np.where(is_live, parts, 0)
    added = np.where(is_live, np.rint(-zero * parts), 1).astype(np.int64)
    ends = x.range * multiplier + added
    x = x.then(Requantise(name, multiplier, added, 0, int(ends.min()), int(ends.max())))
    return x.encoded(Encoding.linear(np.where(is_live, scale / parts, offset))), 0


@lower_op.register
def _concat(op: Concat, context: Context, *inputs: Tensor) -> Tensor:
    # A model's own rounding, or the output, can use all the bits of sums.
    keeps_sums = context.prequantised or not context.is_hidden
    parts = list(inputs) if keeps_sums else [settle_for_any(context, x) for x in inputs]
    _end_layers(context, *parts)
    encodings = [(x.encoding.scale, x.encoding.offset, x.encoding.bounds) for x in parts]
    encoding = Encoding(*(np.concatenate(each, axis=-1) for each in zip(*encodings, strict=True)))
    result = _result(context, parts[0].then(op, *parts[1:]), encoding, *parts[1:])
    return replace(result, is_wide=any(x.is_wide for x in parts))


def _end_layers(context: Context, *inputs: Tensor) -> None:
    for x, value in zip(inputs, context.node.inputs, strict=True):
        end_layer(context, x, value)


def _result(context: Context, x: Tensor, encoding: Encoding, *others: Tensor) -> Tensor:
    """A join belongs to the latest layer before it."""
    layers = [each.layer for each in (x, *others) if each.layer]
    return Tensor(x.codes, encoding, max(layers, key=context.report.layers.index, default=None), is_wide=True)
