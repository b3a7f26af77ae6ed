"""Readers for the nodes that work on each value alone, or only rearrange them."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..ops.activation import Activation
from ..ops.affine import Affine
from ..ops.clip import Clip
from ..ops.round import Round
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..softmax import Softmax
from ..value import Value
from .survey import OnnxNode, integer_limits


def reshape(node: OnnxNode, x: Tensor) -> Tensor:
    return x.reshaped(node.shape)


def transpose(node: OnnxNode, x: Tensor) -> Tensor:
    return x.moved(lambda each: each.transpose(node.attributes.get("perm")))


def cast(node: OnnxNode, x: Tensor) -> Tensor:
    """A cast that keeps the values, but for a float's last bits."""
    source, result = node.survey.dtype(node.proto.input[0]), node.survey.dtype(node.output)
    given, kept = integer_limits(source), integer_limits(result)
    holds_the_integers = given and kept and kept[0] <= given[0] and given[1] <= kept[1]
    if not (holds_the_integers or result.name in ("float16", "bfloat16", "float32", "float64")):
        raise Refusal(f"a cast from {source} to {result} changes the values")
    return x


def scaled(node: OnnxNode, x: Tensor, scale: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> Tensor:
    """x * scale + shift, with constants that broadcast as ONNX's do."""
    if not (np.isfinite(scale).all() and np.isfinite(shift).all()):
        raise Refusal("it divides by zero, or takes the root of a negative variance")
    return x.then(Affine(node.name, x.cells(np.asarray(scale)), x.cells(np.asarray(shift))))


def arithmetic(node: OnnxNode, x: Tensor) -> Tensor:
    """Add, Sub, Mul or Div, with a constant on either side."""
    constant_first = node.proto.input[0] != node.data_inputs[0]
    constant = node.constant(0 if constant_first else 1).astype(np.float64)
    if node.survey.dtype(node.output).kind != "f":
        raise Refusal("integer arithmetic is not supported")
    if constant_first and node.op == "Div":
        raise Refusal("it divides by the image")
    x = reshape(node, x)  # the constant may add leading axes
    match node.op:
        case "Add":
            return scaled(node, x, shift=constant)
        case "Sub":
            return scaled(node, x, -1.0, constant) if constant_first else scaled(node, x, shift=-constant)
        case _:
            return scaled(node, x, constant if node.op == "Mul" else 1 / constant)


def batch_norm(node: OnnxNode, x: Tensor) -> Tensor:
    gain, bias, mean, variance = (_along(node.constant(place), 1, x) for place in range(1, 5))
    scale = gain / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
    return scaled(node, x, scale, bias - mean * scale)


def quantise(node: OnnxNode, x: Tensor) -> Tensor:
    codes = integer_limits(node.survey.dtype(node.output))
    if not codes:
        raise Refusal("it quantises to a floating-point type")
    step, zero = _grid(node, x)
    if x.softmax:
        if step.size > 1:
            raise Refusal("a softmax's codes must have one scale")
        return replace(x, softmax=replace(x.softmax, codes=(step.item(), int(zero.item()), *codes)))
    mode = "half_odd" if (zero % 2).any() else "half_even"
    return scaled(node, x, 1 / step, zero).then(Round(node.name, *codes, mode))


def dequantise(node: OnnxNode, x: Tensor) -> Tensor:
    step, zero = _grid(node, x)
    if x.softmax:
        if not x.softmax.codes or x.softmax.codes[:2] != (step.item(), zero.item()):
            raise Refusal("it does not undo the quantiser before it")
        return replace(x, softmax=replace(x.softmax, codes=None))  # The host's floats need no rounding.
    return scaled(node, x, step, -zero * step)


def relu(node: OnnxNode, x: Tensor) -> Tensor:
    return x.then(Clip(node.name, 0.0, math.inf))


def clip(node: OnnxNode, x: Tensor) -> Tensor:
    bounds = np.array(
        [np.ravel(node.setting("min", 1, -math.inf))[0], np.ravel(node.setting("max", 2, math.inf))[0]], float
    )
    low, high = np.where(np.abs(bounds) < np.finfo(np.float32).max, bounds, np.copysign(np.inf, bounds))
    if low == math.inf or high == -math.inf:
        raise Refusal("its result is infinite")
    return x.then(Clip(node.name, min(low, high), high))


def function(node: OnnxNode, x: Tensor) -> Tensor:
    return x.then(Activation(node.name, node.op.lower()))


def shift_tanh(node: OnnxNode, first: Tensor, second: Tensor) -> Tensor:
    """The sum or the mean of Clip(x, +-1/2) and Clip(x, +-3/2), each perhaps already halved."""
    (source, inner, gain), (other_source, outer, other_gain) = _clipped(first.value), _clipped(second.value)
    alike = source is other_source and gain == other_gain and first.lies_like(second.coordinates)
    if sorted([inner, outer]) != [0.5, 1.5] or not alike:
        raise Refusal("it joins two branches, and the only such join supported is the shift tanh's two Clips")
    result = replace(first, value=source).then(Activation(node.name, "shift_tanh"))
    return scaled(node, result, gain if node.op == "Mean" else 2 * gain)


def softmax(node: OnnxNode, x: Tensor) -> Tensor:
    if node.survey.opset >= 13:
        axes = [node.attributes.get("axis", -1)]
    else:
        axes = list(range(x.rank))[node.attributes.get("axis", 1) :]
    return replace(x, softmax=Softmax(x.span(axes), log=node.op == "LogSoftmax"))


def _clipped(value: Value) -> tuple[Value, float, float]:
    """The input, the limit and the gain of a symmetric Clip and an optional scaling; a limit of 0 if not."""
    gain = 1.0
    if isinstance(op := value.op, Affine) and not np.ptp(op.scale) and not op.shift.any():
        value, gain = value.inputs[0], float(op.scale.flat[0])
    if isinstance(op := value.op, Clip) and op.low == -op.high:
        return value.inputs[0], op.high, gain
    return value, 0.0, gain


def _along(values: np.ndarray, axis: int, x: Tensor) -> np.ndarray:
    """A vector shaped to broadcast along that axis of the tensor."""
    values = values.astype(np.float64)
    return values.reshape(-1, *[1] * (x.rank - 1 - axis % x.rank)) if values.ndim == 1 else values


def _grid(node: OnnxNode, x: Tensor) -> tuple[np.ndarray, np.ndarray]:
    axis = node.attributes.get("axis", 1)
    return _along(node.constant(1), axis, x), _along(node.constant(2, np.zeros(())), axis, x)
