"""A max pool keeps its codes. A mean gains fraction bits."""

import math
from dataclasses import replace

from ...ops.pool import Pool
from ..context import WIDEST_CODES, Context
from ..encoding import Encoding, is_whole, power_of_two
from ..rescale import clip, increasing, influence, narrow
from ..tensor import Tensor
from .rule import lower_op

_MEAN_INPUT_BITS = 3  # more than the activations', since a mean of sparse values uses few of their codes


@lower_op.register
def _pool(op: Pool, context: Context, x: Tensor) -> Tensor:
    if op.kind == "max":
        return increasing(x, op.name).then(op)
    if not x.is_wide:
        x = clip(context, x)
    elif x.needs_clipping:
        bits = context.activation_bits
        more = _MEAN_INPUT_BITS if bits <= 8 else 0
        x = narrow(context, x, bits + more, influence(context.ahead, x.map.channels))
        x = replace(x, is_wide=more > 0)
    extra_bits = _mean_bits(op, context, x)
    encoding = Encoding.linear(x.encoding.scale / 2**extra_bits, x.encoding.offset)
    return x.then(replace(op, extra_bits=extra_bits)).encoded(encoding)


def _mean_bits(op: Pool, context: Context, x: Tensor) -> int:
    width, cells, is_padded = x.map.format.width, math.prod(op.window.kernel), any(op.window.pads)
    room = max(0, WIDEST_CODES - width)
    fine = max(6, cells.bit_length()) if context.prequantised else 6  # enough to tell the sum
    exact = min(room, cells.bit_length() - 1 if cells.bit_count() == 1 and not is_padded else fine)
    if rounded := x.encoding.at_rounding(context.ahead):
        is_same_grid = power_of_two(rounded[0].scale) == 0 and is_whole(rounded[0].offset)
        has_ties = cells % 2 == 0 or is_padded
        return 0 if is_same_grid and not has_ties else exact
    if context.prequantised or not context.is_hidden:
        return exact
    # A dense layer can afford the bits that a global mean gains by averaging out its cells' errors.
    gain = math.ceil(math.log2(cells) / 2) if op.window.positions(x.map) == (1, 1) else 0
    return min(room, max(gain, context.activation_bits - width))
