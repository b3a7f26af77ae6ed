"""Readers for the nodes that work on each value alone, or only rearrange them."""

import math
from dataclasses import replace

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike

from .graph import Node
from .ops import Affine, Clip, Function, Op, Round, Softmax
from .tensor import CellScaling, Refusal, Tensor


def reshape(node: Node, x: Tensor) -> Tensor:
    if math.prod(node.shape) != x.places.size:
        raise Refusal(f"it cannot make shape {node.shape} from {x.places.shape}")
    return replace(x, places=x.places.reshape(node.shape))


def transpose(node: Node, x: Tensor) -> Tensor:
    return replace(x, places=x.places.transpose(node.attributes.get("perm")))


def scaled(node: Node, x: Tensor, scale: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> Tensor:
    """x * scale + shift, with constants that broadcast as ONNX's do."""
    if not (np.isfinite(scale).all() and np.isfinite(shift).all()):
        raise Refusal("it divides by zero, or takes the root of a negative variance")
    scale, shift = x.cells(np.asarray(scale)), x.cells(np.asarray(shift))
    if earlier := x.scaling:
        return replace(
            x, scaling=replace(earlier, scale=earlier.scale * scale, shift=earlier.shift * scale + shift)
        )
    if scale.ndim == shift.ndim == 1:
        return x.then(Affine(node.name, scale, shift))
    return replace(x, scaling=CellScaling(node.label, scale, shift, x.tap()))


def arithmetic(node: Node, x: Tensor) -> Tensor:
    """Add, Sub, Mul or Div, with a constant on either side."""
    constant_first = node.proto.input[0] != x.name
    constant = node.constant(0 if constant_first else 1).astype(np.float64)
    if node.graph.dtype(x.name).kind != "f":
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


def batch_norm(node: Node, x: Tensor) -> Tensor:
    gain, bias, mean, variance = (_along(node.constant(place), 1, x) for place in range(1, 5))
    scale = gain / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
    return scaled(node, x, scale, bias - mean * scale)


def quantise(node: Node, x: Tensor) -> Tensor:
    try:
        codes = ml_dtypes.iinfo(node.graph.dtype(node.output))
    except ValueError as error:
        raise Refusal("it quantises to a floating-point type") from error
    step, zero = _grid(node, x)
    result = scaled(node, x, 1 / step, zero)
    if result.scaling:
        raise Refusal("its scale differs within a channel")
    return result.then(Round(node.name, int(codes.min), int(codes.max), ties_to_even=not (zero % 2).any()))


def dequantise(node: Node, x: Tensor) -> Tensor:
    step, zero = _grid(node, x)
    return scaled(node, x, step, -zero * step)


def relu(node: Node, x: Tensor) -> Tensor:
    return x.then(Clip(node.name, 0.0, math.inf))


def clip(node: Node, x: Tensor) -> Tensor:
    bounds = np.array(
        [np.ravel(node.setting("min", 1, -math.inf))[0], np.ravel(node.setting("max", 2, math.inf))[0]], float
    )
    low, high = np.where(np.abs(bounds) < np.finfo(np.float32).max, bounds, np.copysign(np.inf, bounds))
    if low == math.inf or high == -math.inf:
        raise Refusal("its result is infinite")
    return x.then(Clip(node.name, min(low, high), high))


def function(node: Node, x: Tensor) -> Tensor:
    return x.then(Function(node.name, "tanh" if node.op == "Tanh" else "sigmoid"))


def shift_tanh(node: Node, first: Tensor, second: Tensor) -> Tensor:
    """The sum or the mean of Clip(x, +-1/2) and Clip(x, +-3/2), each perhaps already halved."""
    shared = 0
    while shared < min(len(first.ops), len(second.ops)) and first.ops[shared] is second.ops[shared]:
        shared += 1
    branches = sorted(_clipped_branch(each.ops[shared:]) for each in (first, second))
    gain = branches[0][1]
    alike = np.array_equal(first.places, second.places) and not (first.scaling or second.scaling)
    if branches != [(0.5, gain), (1.5, gain)] or not alike:
        raise Refusal("it joins two branches, and the only such join supported is the shift tanh's two Clips")
    result = replace(first, ops=first.ops[:shared]).then(Function(node.name, "shift_tanh"))
    return scaled(node, result, gain if node.op == "Mean" else 2 * gain)


def softmax(node: Node, x: Tensor) -> Tensor:
    if node.graph.opset >= 13:
        axes = [node.attributes.get("axis", -1)]
    else:
        axes = list(range(x.places.ndim))[node.attributes.get("axis", 1) :]
    return replace(x, softmax=Softmax(x.span(axes)[0], log=node.op == "LogSoftmax"))


def _clipped_branch(ops: tuple[Op, ...]) -> tuple[float, float]:
    """The limit and the gain of a symmetric Clip and an optional scaling; zeros for anything else."""
    match ops:
        case [Clip(low=low, high=high)] if low == -high:
            return high, 1.0
        case [Clip(low=low, high=high), Affine(scale=scale, shift=shift)] if low == -high:
            if not np.ptp(scale) and not shift.any():
                return high, float(scale[0])
    return 0.0, 0.0


def _along(values: np.ndarray, axis: int, x: Tensor) -> np.ndarray:
    """A vector shaped to broadcast along that axis of the tensor."""
    values = values.astype(np.float64)
    return (
        values.reshape(-1, *[1] * (x.places.ndim - 1 - axis % x.places.ndim)) if values.ndim == 1 else values
    )


def _grid(node: Node, x: Tensor) -> tuple[np.ndarray, np.ndarray]:
    axis = node.attributes.get("axis", 1)
    return _along(node.constant(1), axis, x), _along(node.constant(2, np.zeros(())), axis, x)
