"""Operators that move or choose values. Those that mix channels need them to share an encoding."""

import numpy as np

from ...graph import Window
from ...ops.argmax import ArgMax
from ...ops.conv import Conv
from ...ops.move import Move
from ...ops.select import Select
from ..context import Context
from ..encoding import Encoding
from ..rescale import narrow_alike, real_range, settle, settle_for_any
from ..tensor import Tensor
from .output import end_layer, with_one_scale
from .rule import lower_op


@lower_op.register
def _move(op: Move, context: Context, x: Tensor) -> Tensor:
    period = op.period(x.map)
    if period == x.map.channels:
        x = settle(context, x, context.ahead, covering=0.0) if context.is_hidden else x
    elif not x.encoding.repeats(period) or (x.is_wide and context.is_hidden):
        if context.is_hidden:
            low, high = real_range(context, x, headroom=1 / 8)
            bits = context.activation_bits if x.is_wide else min(context.activation_bits + 1, 16)
            x = narrow_alike(context, x, low.min(), high.max(), bits)
        else:
            x = with_one_scale(context, x)
    moved = x.then(op)
    return moved.encoded(x.encoding.for_channels(np.arange(moved.map.channels) % period))


@lower_op.register
def _select(op: Select, context: Context, x: Tensor) -> Tensor:
    x = settle_for_any(context, x)
    picks = op.channels[:, None, None, None] == np.arange(x.map.channels)
    chosen = x.then(Conv(op.name, picks.astype(np.int64), Window((1, 1)), np.zeros(x.map.channels, np.int64)))
    return chosen.encoded(x.encoding.for_channels(op.channels))


@lower_op.register
def _argmax(op: ArgMax, context: Context, x: Tensor) -> Tensor:
    x = with_one_scale(context, x)
    end_layer(context, x, context.node.inputs[0])
    return Tensor(x.codes.then(op), Encoding.linear([1.0]))
