"""A convolution chooses and orders its channels for nothing."""

from dataclasses import replace

import numpy as np

from ..graph import Graph, Op
from ..ops.conv import Conv
from ..ops.select import Select
from ..value import Value, rewrite


def fold_selects(graph: Graph) -> Graph:
    """Fold each choice of channels into the convolution before it, or else into the one after it."""
    return rewrite(graph, _fold)


def _fold(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    if isinstance(op, Select):
        return _into_outputs(op.channels, inputs[0], forks)
    select = inputs[0].op
    if not (isinstance(op, Conv) and op.groups == 1 and isinstance(select, Select)):
        return None
    source = inputs[0].inputs[0]
    weights = np.zeros((*op.weights.shape[:3], source.map.channels), op.weights.dtype)
    np.add.at(weights.T, select.channels, op.weights.T)
    return source.then(replace(op, weights=weights, pad_value=np.zeros(source.map.channels)))


def _into_outputs(channels: np.ndarray, value: Value, forks: set[Value]) -> Value | None:
    passed = []
    while value.op and value not in forks and (chosen := value.op.for_channels(channels)):
        passed.append(chosen)
        value = value.inputs[0]
    conv = value.op
    if not (isinstance(conv, Conv) and conv.groups == 1) or value in forks:
        return None
    steps = None if conv.steps is None else conv.steps[channels]
    value = value.inputs[0]
    for op in (replace(conv, weights=conv.weights[channels], steps=steps), *reversed(passed)):
        value = value.then(op)
    return value
