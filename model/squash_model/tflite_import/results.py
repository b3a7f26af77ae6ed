"""The end of an operator: from its sums to its output, with its fused activation."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from ai_edge_litert.schema_py_generated import ActivationFunctionType

from ..ops.clip import Clip
from ..ops.requantise import Requantise
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..thresholds import Codes, shortest_requantise
from ..value import Value
from .file import Operator
from .rounding import round_away

_FUSED_LIMITS = {
    ActivationFunctionType.NONE: (-math.inf, math.inf),
    ActivationFunctionType.RELU: (0, math.inf),
    ActivationFunctionType.RELU6: (0, 6),
    ActivationFunctionType.RELU_N1_TO_1: (-1, 1),
}


def fused_limits(operator: Operator) -> tuple[float, float]:
    if (fused := operator.option("fusedActivationFunction")) not in _FUSED_LIMITS:
        raise Refusal("its fused activation is not a ReLU")
    return _FUSED_LIMITS[fused]


def output_codes(operator: Operator) -> Codes:
    """The codes that its fused activation lets through."""
    output = operator.output
    steps = np.array(fused_limits(operator), np.float32) / np.float32(output.scale)
    ends = round_away(steps.astype(np.float64).clip(-512, 512)) + output.zero_point
    low, high = ends.clip(output.format.min, output.format.max).tolist()
    return Codes(low, high, output.zero_point)


def activated(operator: Operator, x: Tensor) -> Tensor:
    """The fused activation of floats, or of codes that are already the output's."""
    limits = fused_limits(operator)
    if limits == _FUSED_LIMITS[ActivationFunctionType.NONE]:
        return x
    if x.value.map.is_real:
        return x.then(Clip(operator.name, *limits))
    return x.then(clamp(operator.name, x.map_shape[2], *output_codes(operator)[:2]))


def clamp(name: str, channels: int, low: int, high: int, offset: int = 0) -> Requantise:
    return Requantise(name, np.ones(channels, np.int64), np.full(channels, offset), 0, low, high)


def full_width(operator: Operator, x: Value) -> Value:
    """The input, in a format that holds any code that the operator pads with. A ReLU may narrow it."""
    codes = operator.data[0].format
    if (
        x.map.is_real
        or x.map.format == codes
        or (x.map.format.min <= operator.data[0].zero_point <= x.map.format.max and operator.op != "PADV2")
    ):
        return x
    return x.then(clamp(operator.name, x.map.channels, codes.min, codes.max))


def requantised(
    operator: Operator, sums: Value, scaling: Callable[[np.ndarray], np.ndarray], slopes: np.ndarray | float
) -> Value:
    """The output's codes. `scaling` gives them as LiteRT does, less the zero point and before any clip."""
    codes, ends = output_codes(operator), sums.range.astype(np.int64)
    op = shortest_requantise(
        operator.name, lambda x: scaling(x) + codes.zero_point, np.resize(slopes, ends.shape[1]), ends, codes
    )
    if op is None:
        raise Refusal("its scales are so far apart that no multiplier rounds as LiteRT does")
    return sums.then(op)


def for_all_channels(op: Requantise, channels: int) -> Requantise:
    nudge = None if op.nudge is None else op.nudge.repeat(channels)
    return replace(
        op, multiplier=op.multiplier.repeat(channels), offset=op.offset.repeat(channels), nudge=nudge
    )
