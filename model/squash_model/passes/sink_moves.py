"""Values should be moved as narrow codes, not as sums."""

import numpy as np

from ..graph import Graph, Op
from ..ops.move import Move
from ..value import Value, rewrite


def sink_moves(graph: Graph) -> Graph:
    """Put scalings, activations and roundings ahead of the operators that only move values."""
    return rewrite(graph, _sink)


def _sink(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    value, moves = inputs[0], []
    while isinstance(move := value.op, Move) and value not in forks:
        source = value.inputs[0]
        if source.map.channels % value.map.channels:
            break
        earlier = op.for_channels(np.arange(source.map.channels) % value.map.channels)
        if not earlier:
            break
        op, value = earlier, source
        moves.append(move)
    if not moves:
        return None
    for each in (op, *reversed(moves)):
        value = value.then(each)
    return value
