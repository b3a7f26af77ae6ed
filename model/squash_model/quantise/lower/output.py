"""The end of a layer, where its error is measured, and of the network, where all channels get one scale."""

import numpy as np

from ...graph import Graph
from ...ops.requantise import Requantise
from ..context import Context
from ..encoding import Encoding, is_uniform, is_whole
from ..multipliers import fit_line
from ..report import relative
from ..rescale import settle
from ..tensor import Tensor

_WIDEST_OUTPUT = 32


def end_layer(context: Context, x: Tensor, value: int) -> None:
    """Record `x`, which stands for that value of the float graph, as its layer's output."""
    if not x.layer:
        return
    x.layer.output_bits = x.map.format.width
    if context.observer and context.reference:
        truth = context.reference.activations[value]
        error = x.encoding.value(context.observer.at(x.codes, truth.pixels)) - truth.values
        x.layer.error, x.layer.max_error = relative(error, truth.values), float(np.abs(error).max())


def finish(context: Context, x: Tensor) -> Graph:
    x = with_one_scale(context, x)
    if not x.codes.op:  # the hardware needs something to stream through
        ones, codes = np.ones(x.map.channels, np.int64), x.map.format
        x = x.then(Requantise("output", ones, 0 * ones, 0, codes.min, codes.max))
    end_layer(context, x, len(context.graph.nodes))
    network = x.codes.graph(float(x.encoding.scale[0]), float(x.encoding.offset[0]))
    network.check()
    return network


def with_one_scale(context: Context, x: Tensor) -> Tensor:
    """One scale and offset for every channel, with no saturation."""
    x = settle(context, x, []) if x.needs_clipping else x.encoded(x.encoding.unclipped)
    scale, offset = x.encoding.scale, x.encoding.offset
    coarsest = np.abs(scale).max() or np.abs(offset).max() or 1.0
    is_common = is_uniform(scale) and scale[0] > 0 and np.ptp(offset) <= 1e-3 * coarsest
    if is_common and x.map.format.width <= _WIDEST_OUTPUT:
        return x
    ends, bits = x.encoding.value(x.range), context.activation_bits
    finest = max(np.abs(ends).max(), coarsest) / (2 ** (_WIDEST_OUTPUT - 1) - 4)
    if context.prequantised:
        step = _common_step(scale, offset, coarsest, finest)
        origin = offset[0] - np.rint(offset[0] / step) * step
    else:
        step, origin = max(finest, coarsest / 2 ** max(0, max(bits, 8) + 4 - x.map.format.width)), 0.0
    limits = int(np.floor((ends.min() - origin) / step)), int(np.ceil((ends.max() - origin) / step))
    tolerance = np.abs(x.range * scale).max() / step * 2.0 ** -(bits + 4)
    centre = np.clip(0, *x.range)  # real sums lie near zero, far inside their range
    name = x.layer.name if x.layer else "output"
    op = fit_line(name, scale / step, (offset - origin) / step, x.range, limits, tolerance, centre)
    return x.then(op).encoded(Encoding.linear(np.full_like(scale, step), origin))


def _common_step(scale: np.ndarray, offset: np.ndarray, coarsest: float, finest: float) -> float:
    """The largest part of the coarsest channel's step on which every value lies."""
    scale, offset = scale / coarsest, (offset - offset[0]) / coarsest
    most = min(1 << 12, int(coarsest / finest))
    parts = next((n for n in range(1, most + 1) if is_whole(n * scale) and is_whole(n * offset, 0.02)), most)
    return coarsest / parts if parts else finest
