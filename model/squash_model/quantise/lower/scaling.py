"""Scaling and clipping wait in the encoding, and a model's own rounding applies them."""

from dataclasses import replace

import numpy as np

from ...ops.affine import Affine
from ...ops.clip import Clip
from ...ops.round import Round
from ..context import Context
from ..encoding import Encoding
from ..multipliers import settle_ties
from ..rescale import onto_grid, requantise
from ..tensor import Tensor
from .rule import lower_op


@lower_op.register
def _scale_or_clip(op: Affine | Clip, context: Context, x: Tensor) -> Tensor:
    return x.encoded(x.encoding.then(op))


@lower_op.register
def _round(op: Round, context: Context, x: Tensor) -> Tensor:
    if x.is_wide and x.layer and (seen := context.observe(x)):
        values, after = x.encoding.value(seen.values), next(iter(context.ahead), None)
        # An exporter may leave a ReLU to the lowest code, and that is no saturation.
        is_relu = isinstance(after, Affine) and np.allclose(op.low * after.scale, -after.shift)
        x.layer.saturates((values > op.high + 0.5) | ((values < op.low - 0.5) & (not is_relu)))
    x, rounding = onto_grid(context, x, 1.0, (op.low, op.high), context.tolerance)
    if op.ties_to_even:
        rounding = settle_ties(rounding, x.encoding.scale, x.encoding.offset)
    return replace(requantise(x, rounding, Encoding.linear(np.ones(x.map.channels))), is_wide=False)
