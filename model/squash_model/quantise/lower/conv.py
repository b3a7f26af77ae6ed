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
    end_layer(context, x, context.node.inputs[0])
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
    scales = np.abs(source.scale).reshape(op.groups, -1)
    keeps_steps = op.steps is not None and bool(scales.all()) and all(map(is_uniform, scales))
    bits = _UNEVEN_BITS if context.prequantised and op.steps is not None else context.bits
    if context.prequantised and not keeps_steps:
        cause = "are floats" if op.steps is None else "meet inputs whose step differs between channels"
        context.report.notes.append(
            f"The weights of {op.name!r} {cause}, so they are rounded to {bits} bits."
        )

    outputs = len(op.weights)
    codes, steps, offset = np.empty((outputs, op.weights[0].size)), np.empty(outputs), np.empty(outputs)
    errors = np.empty(0 if truth is None else truth.shape)
    for group in range(op.groups):
        own, seen = (
            slice(group * size, (group + 1) * size) for size in (outputs // op.groups, scales.shape[1])
        )
        weights = (op.weights[own] * source.scale[seen]).reshape(-1, codes.shape[1])  # for codes, not values
        offset[own] = op.weights[own].sum((1, 2), dtype=np.float64) @ source.offset[seen]
        if windows is not None and truth is not None:
            inputs = windows[..., seen].reshape(len(windows), -1)
            residual = truth[:, own] - offset[own] - _product(inputs, weights)
        if op.steps is not None and keeps_steps:
            steps[own] = op.steps[own] * scales[group, 0]
            codes[own] = np.rint(weights / steps[own, None])
        elif truth is not None and not context.prequantised:
            codes[own], steps[own] = fit_weights(weights, bits, inputs, residual)
        else:
            codes[own], steps[own] = round_weights(weights, bits)
        if truth is not None:
            errors[:, own] = _product(inputs, codes[own] * steps[own, None] - weights)
            if not context.prequantised:
                # Take out the mean error. A few samples give a poor mean, so trust it less.
                correction = (residual - errors[:, own]).sum(0) / (len(inputs) + 2)
                offset[own] += correction
                errors[:, own] += correction
    error = None if truth is None else relative(errors, truth)
    return codes.astype(np.int64).reshape(op.weights.shape), Encoding.linear(steps, offset), error


def _product(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """rows @ weights.T in float64, without a float64 copy of all the rows."""
    matrix = weights.T.astype(np.float64, copy=False)
    return np.concatenate([part @ matrix for part in np.array_split(rows, -(-rows.size // (1 << 20)))])


def _gather(
    codes: np.ndarray, window: Window, fill: np.ndarray, pixels: np.ndarray, positions: tuple[int, int]
) -> np.ndarray:
    """The windows [pixels, kernel rows, kernel columns, channels] that give those pixels of the output."""
    images, *places = np.unravel_index(pixels, (len(codes), *positions))
    rows, columns = (
        places[axis][:, None] * window.stride[axis]
        - window.pads[axis]
        + np.arange(window.kernel[axis]) * window.dilation[axis]
        for axis in (0, 1)
    )
    near_rows, near_columns = rows.clip(0, codes.shape[1] - 1), columns.clip(0, codes.shape[2] - 1)
    cells = codes[images[:, None, None], near_rows[:, :, None], near_columns[:, None, :]]
    cells[(rows != near_rows)[:, :, None] | (columns != near_columns)[:, None, :]] = fill
    return cells
