"""Readers for arithmetic, with constants or between branches, and for quantisers and the final softmax."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from ..ops.add import Add
from ..ops.clip import Clip
from ..ops.function import Function
from ..ops.mul import Mul
from ..ops.round import Round
from ..reading.layers import join, scaled
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..softmax import Softmax
from .survey import OnnxNode, integer_limits

Operand = Tensor | np.ndarray
COMPARISONS = {
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
}


def arithmetic(node: OnnxNode, *tensors: Tensor) -> Tensor:
    """Add, Sub, Mul, Div, Sum, Mean, Max or Min, of any mix of tensors and constants."""
    operands = _operands(node, tensors)
    if node.op == "Sub":
        return _subtract(node.name, *operands).reshaped(node.shape)
    if node.op == "Div":
        divisor = operands[1]
        operands[1] = (
            divisor.then(Function(node.name, np.reciprocal)) if isinstance(divisor, Tensor) else 1 / divisor
        )
    operands.sort(key=lambda operand: not isinstance(operand, Tensor))  # What is left commutes.
    first, combine = operands[0], _COMBINE[node.op]
    assert isinstance(first, Tensor)
    result = reduce(lambda x, other: combine(node.name, x, other), operands[1:], first).reshaped(node.shape)
    return scaled(node.name, result, 1 / len(operands)) if node.op == "Mean" else result


def compare(node: OnnxNode, *tensors: Tensor) -> Tensor:
    """1 where it holds, and 0 elsewhere."""
    difference = _subtract(node.name, *_operands(node, tensors)).reshaped(node.shape)
    return difference.then(Function(node.name, lambda x: COMPARISONS[node.op](x, 0).astype(x.dtype)))


def where(node: OnnxNode, *tensors: Tensor) -> Tensor:
    condition, chosen, other = _operands(node, tensors)
    if not isinstance(condition, Tensor):
        raise Refusal("its condition is a constant")
    if isinstance(chosen, np.ndarray) and isinstance(other, np.ndarray):
        gain: Operand = chosen - other
    else:
        gain = _subtract(node.name, chosen, other)
    return _add(node.name, _multiply(node.name, condition, gain), other).reshaped(node.shape)


def _operands(node: OnnxNode, tensors: tuple[Tensor, ...]) -> list[Operand]:
    if integer_limits(node.survey.dtype(node.output)):
        raise Refusal("integer arithmetic is not supported")
    by_name = dict(zip(node.data_inputs, tensors, strict=True))
    return [by_name.get(name) or node.survey.constants[name].astype(np.float64) for name in node.proto.input]


def _ranked(x: Tensor, constant: np.ndarray) -> Tensor:
    """A constant may add leading axes."""
    return x.reshaped(np.broadcast_shapes(x.shape, constant.shape))


def _add(name: str, x: Tensor, other: Operand) -> Tensor:
    if isinstance(other, Tensor):
        return join(Add(name), x, other)
    return scaled(name, _ranked(x, other), shift=other)


def _subtract(name: str, first: Operand, second: Operand) -> Tensor:
    if isinstance(first, Tensor):
        return (
            join(Add(name, (1, -1)), first, second)
            if isinstance(second, Tensor)
            else _add(name, first, -second)
        )
    assert isinstance(second, Tensor)
    return scaled(name, _ranked(second, first), -1.0, first)


def _multiply(name: str, x: Tensor, other: Operand) -> Tensor:
    if isinstance(other, Tensor):
        return join(Mul(name), x, other)
    return scaled(name, _ranked(x, other), other)


def _extreme(name: str, x: Tensor, other: Operand, low: float, high: float) -> Tensor:
    """other + clip(x - other, low, high): the greater or the lesser of the two."""
    if isinstance(other, np.ndarray) and other.size == 1:
        return x.then(Clip(name, low + other.item(), high + other.item()))
    return _add(name, _subtract(name, x, other).then(Clip(name, low, high)), other)


_COMBINE = {
    **dict.fromkeys(("Add", "Sum", "Mean"), _add),
    **dict.fromkeys(("Mul", "Div"), _multiply),
    "Max": lambda name, x, other: _extreme(name, x, other, 0, math.inf),
    "Min": lambda name, x, other: _extreme(name, x, other, -math.inf, 0),
}


def negate(node: OnnxNode, x: Tensor) -> Tensor:
    return scaled(node.name, x, -1.0)


def batch_norm(node: OnnxNode, x: Tensor) -> Tensor:
    gain, bias, mean, variance = (_along(node.constant(place), 1, x) for place in range(1, 5))
    scale = gain / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
    return scaled(node.name, x, scale, bias - mean * scale)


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
    return scaled(node.name, x, 1 / step, zero).then(Round(node.name, *codes, mode))


def dequantise(node: OnnxNode, x: Tensor) -> Tensor:
    step, zero = _grid(node, x)
    if x.softmax:
        if not x.softmax.codes or x.softmax.codes[:2] != (step.item(), zero.item()):
            raise Refusal("it does not undo the quantiser before it")
        return replace(x, softmax=replace(x.softmax, codes=None))  # The host's floats need no rounding.
    return scaled(node.name, x, step, -zero * step)


def softmax(node: OnnxNode, x: Tensor) -> Tensor:
    if node.survey.opset >= 13:
        axes = [node.attributes.get("axis", -1)]
    else:
        axes = list(range(x.rank))[node.attributes.get("axis", 1) :]
    return replace(x, softmax=Softmax(x.span(axes), log=node.op == "LogSoftmax"))


def _along(values: np.ndarray, axis: int, x: Tensor) -> np.ndarray:
    """A vector shaped to broadcast along that axis of the tensor."""
    values = values.astype(np.float64)
    return values.reshape(-1, *[1] * (x.rank - 1 - axis % x.rank)) if values.ndim == 1 else values


def _grid(node: OnnxNode, x: Tensor) -> tuple[np.ndarray, np.ndarray]:
    axis = node.attributes.get("axis", 1)
    return _along(node.constant(1), axis, x), _along(node.constant(2, np.zeros(())), axis, x)
