"""Readers for the operators that combine cells: convolutions, dense layers and pools."""

from dataclasses import replace

import numpy as np
from ai_edge_litert.schema_py_generated import Padding

from ..graph import Window
from ..layout import INTERLEAVED
from ..ops.conv import Conv
from ..ops.move import Move
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from ..reading import layers, limits
from ..reading.refusal import Refusal
from ..reading.remap import relaid
from ..reading.tensor import Tensor
from ..value import Value
from .file import Operand, Operator
from .results import activated, full_width, requantised
from .rounding import fixed_point, mean_fixed_point, round_away, round_twice


def conv(operator: Operator, x: Tensor) -> Tensor:
    """CONV_2D or DEPTHWISE_CONV_2D."""
    source, (_, kernel, *bias) = _map(operator, x), operator.inputs
    weights = _weights(operator, kernel)
    if operator.op == "DEPTHWISE_CONV_2D":
        weights = weights.transpose(3, 1, 2, 0)
    window = _window(operator, weights.shape[1:3], source.map.shape[:2])
    groups = source.map.channels // weights.shape[3]
    layer = Conv(operator.name, weights, window, _zeros(operator, source), groups=groups)
    return _tensor(
        operator, x, _layer_output(operator, full_width(operator, source).then(layer), kernel, bias)
    )


def conv_transpose(operator: Operator, x: Tensor) -> Tensor:
    source, (_, kernel, _, *bias) = _map(operator, x), operator.inputs
    weights, (_, rows, columns, _) = _weights(operator, kernel), operator.output.shape
    window = _window(operator, weights.shape[1:3], (rows, columns))
    layer = Conv(operator.name, weights, window, _zeros(operator, source))
    value, moves = layers.conv_transpose(layer, full_width(operator, source), (rows, columns)), []
    while isinstance(
        value.op, Move
    ):  # Each place in a block has its own weights, so round before the shuffle.
        moves.append(value.op)
        value = value.inputs[0]
    value = _layer_output(operator, value, kernel, bias)
    for move in reversed(moves):
        value = value.then(move)
    return _tensor(operator, x, value)


def dense(operator: Operator, x: Tensor) -> Tensor:
    _, kernel, *bias = operator.inputs
    if operator.option("weightsFormat"):
        raise Refusal("its weights are in a shuffled format")
    if x.shape[-1] != (inputs := kernel.shape[1]):
        x = x.reshaped((x.batch * x.value.map.size // inputs, inputs))
    sums = layers.dense(operator.name, x, _weights(operator, kernel))
    return replace(sums, value=_layer_output(operator, sums.value, kernel, bias)).reshaped(
        operator.output.shape
    )


def pool(operator: Operator, x: Tensor) -> Tensor:
    source, kernel = _map(operator, x), (operator.option("filterHeight"), operator.option("filterWidth"))
    window = _window(operator, kernel, source.map.shape[:2])
    if operator.op == "MAX_POOL_2D":
        value = source.then(Pool(operator.name, "max", window))
    else:
        value = _average(operator.name, source, window)
    return activated(operator, _tensor(operator, x, value))


def reduce(operator: Operator, x: Tensor) -> Tensor:
    """MEAN, SUM or REDUCE_MAX."""
    name, (source, axes), output = operator.name, operator.inputs, operator.output
    reduced = sorted({int(axis) % x.rank for axis in axes.value.flat})
    covered = x.span(reduced)
    if 2 in covered:
        raise Refusal("it reduces over channels; only rows and columns can be pooled")
    window = Window((x.map_shape[0] if 0 in covered else 1, x.map_shape[1] if 1 in covered else 1))
    cells = window.kernel[0] * window.kernel[1]
    x = x.collapsed(reduced).reshaped(output.shape)
    if operator.op == "REDUCE_MAX":
        return x.then(Pool(name, "max", window))
    if not output.is_quantised:
        mean = x.then(Pool(name, "average", window))
        return layers.scaled(name, mean, cells) if operator.op == "SUM" else mean
    multiplier, exponent = mean_fixed_point(
        source.scale / output.scale, cells if operator.op == "MEAN" else 1
    )
    bias = cells * (x.value.map.format.min - source.zero_point)
    value = requantised(
        operator,
        x.value.then(Pool(name, "total", window)),
        lambda totals: round_twice(totals + bias, multiplier, exponent),
        np.ldexp(multiplier, exponent - 31),
    )
    return replace(x, value=value)


def _average(name: str, source: Value, window: Window) -> Value:
    """LiteRT rounds a mean of codes away from zero, and Pool upward. Only a negative tie tells them apart."""
    mean, codes = Pool(name, "average", window), source.map.format
    if source.map.is_real or not codes.signed or (mean.cells % 2 and not any(window.pads)):
        return source.then(mean)
    # With this many fraction bits, only a tie rounds to a half.
    bits = (mean.cells - 1).bit_length() + bool(mean.cells & (mean.cells - 1) or any(window.pads))
    ones = np.ones(source.map.channels, np.int64)
    half = 1 << (bits - 1)
    rounding = Requantise(name, ones, (half - 1) * ones, bits, codes.min, codes.max, nudge=ones)
    return source.then(replace(mean, extra_bits=bits)).then(rounding)


def _layer_output(operator: Operator, sums: Value, kernel: Operand, bias: list[Operand]) -> Value:
    """From a Conv's sums to the output. The Conv may have repeated each of the file's outputs."""
    assert isinstance(sums.op, Conv)
    source, output, outputs = operator.data[0], operator.output, sums.map.channels
    biases = np.resize(bias[0].value if bias else 0, outputs)
    if not output.is_quantised:
        x = Tensor.laid_out(sums, 1, INTERLEAVED, (1, *sums.map.shape))
        return activated(operator, layers.scaled(operator.name, x, shift=biases) if bias else x).value
    biases = biases.astype(np.int64) - source.zero_point * sums.op.weights.sum((1, 2, 3))
    ratios = source.scale * np.resize(kernel.scales, outputs) / output.scale
    if operator.op == "FULLY_CONNECTED":
        return requantised(operator, sums, lambda x: round_away((x + biases) * ratios), ratios)
    multiplier, exponent = fixed_point(ratios)
    slopes = np.ldexp(multiplier, exponent - 31)
    return requantised(operator, sums, lambda x: round_twice(x + biases, multiplier, exponent), slopes)


def _weights(operator: Operator, kernel: Operand) -> np.ndarray:
    if operator.output.is_quantised:
        return kernel.steps()
    if not np.isfinite(weights := kernel.floats()).all():
        raise Refusal("a weight is not finite")
    return weights.astype(np.float32)


def _zeros(operator: Operator, source: Value) -> np.ndarray:
    """What padding reads as."""
    return np.full(source.map.channels, 0 if source.map.is_real else operator.data[0].zero_point)


def _map(operator: Operator, x: Tensor) -> Value:
    return relaid(operator.name, x, INTERLEAVED).value


def _tensor(operator: Operator, x: Tensor, value: Value) -> Tensor:
    return Tensor.laid_out(value, x.batch, INTERLEAVED, operator.output.shape)


def _window(operator: Operator, kernel: tuple[int, ...], size: tuple[int, ...]) -> Window:
    """SAME padding puts any odd cell after the map."""
    stride = operator.option("strideH"), operator.option("strideW")
    if operator.dilated:
        (high, wide), ((top, bottom), (left, right)) = (each.tolist() for each in operator.dilated)
        return Window((kernel[0], kernel[1]), stride, (top, left, bottom, right), (high, wide))
    dilation = operator.option("dilationHFactor", 1), operator.option("dilationWFactor", 1)
    window = Window((kernel[0], kernel[1]), stride, dilation=dilation)
    limits.require(max(*window.extent, *stride), limits.SIDE, f"cells in the window of {operator.name!r}")
    if operator.option("padding") != Padding.SAME:
        return window
    total = (-np.array(size) % stride + window.extent - np.array(stride)).clip(min=0)
    top, left, bottom, right = np.concatenate([total // 2, total - total // 2]).tolist()
    return replace(window, pads=(top, left, bottom, right))
