"""A model's own rounding becomes a requantiser, which also does the scaling and clipping before it."""

from dataclasses import replace

import numpy as np

from ...ops.add import Add
from ...ops.affine import Affine
from ...ops.requantise import Requantise
from ...ops.round import Round
from ...thresholds import Codes, shortest_requantise
from ..context import Context
from ..encoding import Encoding
from ..multipliers import settle_ties
from ..rescale import onto_grid, requantise
from ..tensor import Tensor
from .rule import lower_op

_HAIR = 1e-9  # of a step: what lies so near a threshold is taken to be on it
# Each of these modes is floor(x + bias).
_BIAS = {"floor": _HAIR, "half_floor": 0.5 - _HAIR, "half_ceil": 0.5 + _HAIR, "ceil": 1 - _HAIR}
# Each of these is one mode below zero, and another above.
_SIDES = {
    "away": ("floor", "ceil"),
    "to_zero": ("ceil", "floor"),
    "half_away": ("half_floor", "half_ceil"),
    "half_to_zero": ("half_ceil", "half_floor"),
}
_MOST_THRESHOLDS = 1 << 18  # to search among, over all the channels
_FINE = 2.0**-24  # of a step, which is finer than float32 can tell


@lower_op.register
def _round(op: Round, context: Context, x: Tensor) -> Tensor:
    if x.is_wide and x.layer and op.high - op.low > 1 and (seen := context.observe(x)):
        values, after = x.encoding.value(seen.values), next(iter(context.ahead), None)
        # An exporter may leave a ReLU to the lowest code, and that is no saturation.
        is_relu = isinstance(after, Affine) and np.allclose(op.low * after.scale, -after.shift)
        x.layer.saturates((values > op.high + 0.5) | ((values < op.low - 0.5) & (not is_relu)))
    if op.mode in _SIDES:
        return _by_sign(op, context, x)
    return _exactly(op, context, x) if op.exact else _closely(op, context, x, context.tolerance)


def _closely(op: Round, context: Context, x: Tensor, tolerance: float) -> Tensor:
    """A line that keeps within the tolerance, and is exact where the scales are powers of two apart."""
    ones = np.ones(x.map.channels)
    x = x.encoded(x.encoding.then(Affine(op.name, ones, ones * (_BIAS.get(op.mode, 0.5) - 0.5))))
    x, rounding = onto_grid(context, x, 1.0, (op.low, op.high), tolerance)
    if op.mode == "half_even":
        rounding = settle_ties(rounding, x.encoding.scale, x.encoding.offset)
    return replace(requantise(x, rounding, Encoding.linear(ones)), is_wide=False)


def _exactly(op: Round, context: Context, x: Tensor) -> Tensor:
    fine = _closely(op, context, x, _FINE)
    line = fine.codes.op
    if not (isinstance(line, Requantise) and line.shift and fine.codes.inputs == (x.codes,)):
        return fine
    if line.ties_to_even or not 0 < (line.high - line.low) * x.map.channels <= _MOST_THRESHOLDS:
        return fine
    bias, signs = _BIAS.get(op.mode, _BIAS["half_ceil"]), np.where(x.encoding.scale < 0, -1, 1)
    short = shortest_requantise(
        line.name,
        lambda sums: np.floor(x.encoding.value(sums * signs) + bias),
        np.abs(x.encoding.scale),
        np.sort(x.range * signs, axis=0),
        Codes(line.low, line.high, zero_point=line.high),
    )
    if not short or short.shift >= line.shift:
        return fine
    return fine.remade_by(replace(short, multiplier=short.multiplier * signs))


def _by_sign(op: Round, context: Context, x: Tensor) -> Tensor:
    """The negative part and the positive part are rounded apart, and added."""
    below, above = _SIDES[op.mode]
    ends = x.encoding.value(x.range).clip(op.low, op.high)
    if ends.min() > -_HAIR or ends.max() < _HAIR:
        return _exactly(replace(op, mode=above if ends.min() > -_HAIR else below), context, x)
    x = replace(x, is_shared=True)
    negative = _exactly(replace(op, high=0, mode=below), context, x)
    positive = _exactly(replace(op, low=0, mode=above), context, x)
    total = negative.then(Add(op.name), positive)
    total = total.encoded(
        Encoding.linear(total.encoding.scale, total.encoding.offset + positive.encoding.offset)
    )
    ones = np.ones(x.map.channels, np.int64)
    limits = max(op.low, int(total.range.min())), min(op.high, int(total.range.max()))
    return total.then(Requantise(op.name, ones, 0 * ones, 0, *limits))  # back to the model's width
