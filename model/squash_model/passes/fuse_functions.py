"""Exporters write GELU, SiLU and their like as several nodes. In hardware each is one function."""

from functools import partial

import numpy as np

from ..graph import Graph, Map, Op
from ..ops.activation import Activation
from ..ops.add import Add
from ..ops.affine import Affine
from ..ops.clip import Clip
from ..ops.function import Function
from ..ops.join import Join
from ..value import Value, rewrite


def fuse_functions(graph: Graph) -> Graph:
    """Make one function of two branches that are functions of one value, and of functions in a row."""
    return rewrite(graph, _fuse)


def _fuse(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    if isinstance(op, Join):
        first, second = map(_pointwise_history, inputs)
        source = next((value for value in first if value in second), None)
        if not source:
            return None
        branches = [_ops(history[: history.index(source)]) for history in (first, second)]
        return _shift_tanh(op, source, branches) or _function(op.name, source, partial(_joined, op, branches))
    if isinstance(op, Function | Activation):
        history = _pointwise_history(inputs[0])
        for place, value in enumerate(history[:-1]):
            if value in forks or not isinstance(value.op, Affine | Clip | Function | Activation):
                break
            if isinstance(value.op, Function) or (
                isinstance(value.op, Activation) and isinstance(op, Function)
            ):
                return _function(op.name, value.inputs[0], partial(_chain, [*_ops(history[: place + 1]), op]))
    return None


def _pointwise_history(value: Value) -> list[Value]:
    """The value, and those before it of which it is a function value by value, the latest first."""
    history = [value]
    while value.op and value.op.for_channels(np.zeros(1, np.intp)):
        value = value.inputs[0]
        history.append(value)
    return history


def _ops(history: list[Value]) -> list[Op]:
    return [value.op for value in reversed(history) if value.op]


def _function(name: str, source: Value, function: partial) -> Value:
    return source.then(Function(name, function, constants=(np.arange(source.map.channels),)))


def _chain(ops: list[Op], values: np.ndarray, channels: np.ndarray) -> np.ndarray:
    for op in ops:
        chosen = op.for_channels(channels)
        assert chosen
        values = chosen.kernel(Map(1, 1, len(channels)))(values)
    return values


def _joined(op: Join, branches: list[list[Op]], values: np.ndarray, channels: np.ndarray) -> np.ndarray:
    pixel = Map(1, 1, len(channels))
    return op.kernel(pixel, pixel)(*(_chain(ops, values, channels) for ops in branches))


def _shift_tanh(op: Join, source: Value, branches: list[list[Op]]) -> Value | None:
    """The sum of Clip(x, +-1/2) and Clip(x, +-3/2), each perhaps already halved, is twice the shift tanh."""
    (inner, gain), outer = sorted(map(_limit_and_gain, branches))
    if not (isinstance(op, Add) and op.weights == (1, 1) and inner == 0.5 and outer == (1.5, gain)):
        return None
    ones = np.ones(source.map.channels)
    return source.then(Activation(op.name, "shift_tanh")).then(Affine(op.name, 2 * gain * ones, 0 * ones))


def _limit_and_gain(ops: list[Op]) -> tuple[float, float]:
    """Of a symmetric Clip and an optional scaling; zeros for anything else."""
    match ops:
        case [Clip(low=low, high=high)] if low == -high:
            return high, 1.0
        case [Clip(low=low, high=high), Affine(scale=scale, shift=shift)] if low == -high:
            if not np.ptp(scale) and not shift.any():
                return high, float(scale[0])
    return 0.0, 0.0
