"""A convolution or a dense layer gets integer weights, fitted to the calibration images if there are any."""

from dataclasses import replace

import numpy as np

from ...fixed import Format
from ...graph import Window
from ...ops.conv import Conv
from ...ops.pad import Pad
from ..context import Context
from ..encoding import Encoding, is_uniform
from ..report import Layer, relative
from ..rescale import settle, with_code_for
from ..tensor import Tensor
from ..weights import fit_weights, round_weights
from .output import end_layer
from .rule import lower_op

_UNEVEN_BITS = 12  # for quantised weights into which the inputs' different steps must be folded


@lower_op.register
def _conv(op: Conv, context: Context, x: Tensor) -> Tensor:
    window, pad_codes = op.window, np.zeros(x.map.channels, np.int64)
    x = settle(context, x, [op], covering=0.0 if any(window.pads) else None)
    if any(window.pads):
        x, pad_codes = with_code_for(context, x, op.name, op.pad_value)
    windows = truth = None
    if context.observer and context.reference:
        sums = context.reference.sums[context.value]
        windows = _gather(
            context.observer.hold(x.codes), window, pad_codes, sums.pixels, op.window.positions(x.map)
        )
        truth = sums.values.astype(np.float64)
    end_layer(context, x, context.graph.nodes[context.value - 1].inputs[0])
    weights, encoding, error = _integer_weights(op, context, x.encoding, windows, truth)

    if window.has_empty_positions:
        x, window = x.then(Pad(op.name, window.pads, pad_codes)), replace(window, pads=(0, 0, 0, 0))
    codes = x.codes.then(replace(op, weights=weights, window=window, pad_value=pad_codes, steps=None))
    weight_bits = Format.holding(weights.min(), weights.max(), signed=True).width
    shape = "x".join(map(str, codes.map.shape))
    layer = Layer(op.name, shape, x.map.format.width, weight_bits, codes.map.format.width)
    if error is not None:
        layer.weight_error, layer.saturation = error, 0.0
    context.report.layers.append(layer)
    return Tensor(codes, encoding, layer, is_wide=True)


def _integer_weights(
    op: Conv, context: Context, source: Encoding, windows: np.ndarray | None, truth: np.ndarray | None
) -> tuple[np.ndarray, Encoding, float | None]:
    """The weights, the encoding of their sums, and the relative error that they add.

    `windows` are samples of the input's codes, and `truth` the float network's sums there.
    """
    weights = (op.weights * source.scale).reshape(len(op.weights), -1)  # for codes in place of values
    offset = op.weights.sum((1, 2), dtype=np.float64) @ source.offset
    if windows is not None:
        unrounded = _product(windows, weights) + offset
    if op.steps is not None and is_uniform(np.abs(source.scale)) and source.scale.all():
        steps = op.steps * abs(source.scale[0])
        codes = np.rint(weights / steps[:, None])
    elif context.prequantised:
        bits = context.bits if op.steps is None else _UNEVEN_BITS
        cause = "are floats" if op.steps is None else "meet inputs whose step differs between channels"
        context.report.notes.append(
            f"The weights of {op.name!r} {cause}, so they are rounded to {bits} bits."
        )
        codes, steps = round_weights(weights, bits)
    elif windows is not None:
        codes, steps = fit_weights(weights, context.bits, windows, truth - unrounded)
    else:
        codes, steps = round_weights(weights, context.bits)
    error = None
    if windows is not None and truth is not None:
        sums = _product(windows, codes) * steps + offset
        if not context.prequantised:
            # Take out the mean error. A few samples give a poor mean, so trust it less.
            correction = (truth - sums).sum(0) / (len(sums) + 2)
            offset, sums = offset + correction, sums + correction
        error = relative(sums - unrounded, truth)
    return codes.astype(np.int64).reshape(op.weights.shape), Encoding.linear(steps, offset), error


def _product(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """rows @ weights.T in float64, without a float64 copy of all the rows."""
    matrix = weights.T.astype(np.float64, copy=False)
    return np.concatenate([part @ matrix for part in np.array_split(rows, -(-rows.size // (1 << 20)))])


def _gather(
    codes: np.ndarray, window: Window, fill: np.ndarray, pixels: np.ndarray, positions: tuple[int, int]
) -> np.ndarray:
    """The windows [pixels, cells] of the codes that give those pixels of the output."""
    images, *places = np.unravel_index(pixels, (len(codes), *positions))
    rows, columns = (
        places[axis][:, None] * window.stride[axis] - window.pads[axis] + np.arange(window.kernel[axis])
        for axis in (0, 1)
    )
    near_rows, near_columns = rows.clip(0, codes.shape[1] - 1), columns.clip(0, codes.shape[2] - 1)
    cells = codes[images[:, None, None], near_rows[:, :, None], near_columns[:, None, :]]
    cells[(rows != near_rows)[:, :, None] | (columns != near_columns)[:, None, :]] = fill
    return cells.reshape(len(pixels), -1)
