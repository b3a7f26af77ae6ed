"""Readers for the nodes that apply a function to each value."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..ops.activation import Activation
from ..ops.clip import Clip
from ..ops.function import Function
from ..reading.layers import scaled
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..units import truth
from .survey import OnnxNode


class Curve(NamedTuple):
    """An activation that a table computes."""

    function: Callable[..., np.ndarray]  # of x, and then of the attributes
    rises: bool  # whether it never falls, so long as no attribute is negative
    attributes: tuple[tuple[str, float], ...] = ()  # with their defaults


def _leaky(x: np.ndarray, slope: np.ndarray) -> np.ndarray:
    return np.where(x < 0, x * slope, x)


CURVES = {
    "LeakyRelu": Curve(_leaky, True, (("alpha", 0.01),)),
    "Elu": Curve(truth.elu, True, (("alpha", 1.0),)),
    "Celu": Curve(lambda x, alpha: alpha * truth.elu(x / alpha), True, (("alpha", 1.0),)),
    "Selu": Curve(
        lambda x, alpha, gamma: gamma * truth.elu(x, alpha), True, (("alpha", 1.6732632), ("gamma", 1.050701))
    ),
    "Swish": Curve(lambda x, alpha: x * truth.sigmoid(alpha * x), False, (("alpha", 1.0),)),
    "HardSwish": Curve(truth.FUNCTIONS["hard_swish"], False),
    "Abs": Curve(np.abs, False),
    **{op: Curve(truth.FUNCTIONS[op.lower()], False) for op in ("Mish", "Reciprocal", "Sin", "Cos")},
    **{op: Curve(truth.FUNCTIONS[op.lower()], True) for op in ("Softplus", "Softsign", "Erf", "Exp", "Atan")},
    # These rise too, but a pool must not hide from calibration that their input is negative.
    **{op: Curve(truth.FUNCTIONS[op.lower()], False) for op in ("Log", "Sqrt")},
}


def curve(node: OnnxNode, x: Tensor) -> Tensor:
    function, rises, attributes = CURVES[node.op]
    values = [node.attributes.get(name, default) for name, default in attributes]
    constants = tuple(np.full(x.map_shape[2], value, np.float32) for value in values)
    return x.then(Function(node.name, function, rises and min(values, default=0) >= 0, constants))


def gelu(node: OnnxNode, x: Tensor) -> Tensor:
    name = "gelu_tanh" if node.attributes.get("approximate") == "tanh" else "gelu"
    return x.then(Function(node.name, truth.FUNCTIONS[name]))


def prelu(node: OnnxNode, x: Tensor) -> Tensor:
    slopes = _by_channel(node.constant(1), x)
    return x.then(Function(node.name, _leaky, bool(slopes.min() >= 0), (slopes,)))


def power(node: OnnxNode, x: Tensor) -> Tensor:
    return x.then(Function(node.name, np.power, constants=(_by_channel(node.constant(1), x),)))


def unit(node: OnnxNode, x: Tensor) -> Tensor:
    return x.then(Activation(node.name, node.op.lower()))


def relu(node: OnnxNode, x: Tensor) -> Tensor:
    return x.then(Clip(node.name, 0.0, math.inf))


def hard_sigmoid(node: OnnxNode, x: Tensor) -> Tensor:
    line = node.attributes.get("alpha", 0.2), node.attributes.get("beta", 0.5)
    return scaled(node.name, x, *line).then(Clip(node.name, 0.0, 1.0))


def clip(node: OnnxNode, x: Tensor) -> Tensor:
    bounds = np.array(
        [np.ravel(node.setting("min", 1, -math.inf))[0], np.ravel(node.setting("max", 2, math.inf))[0]], float
    )
    low, high = np.where(np.abs(bounds) < np.finfo(np.float32).max, bounds, np.copysign(np.inf, bounds))
    if low == math.inf or high == -math.inf:
        raise Refusal("its result is infinite")
    return x.then(Clip(node.name, min(low, high), high))


def _by_channel(constant: np.ndarray, x: Tensor) -> np.ndarray:
    cells = x.cells(constant)
    if cells.ndim > 1:
        raise Refusal("its constant differs within a channel")
    return cells.astype(np.float32)
