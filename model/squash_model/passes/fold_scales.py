"""Codes have one scale for each channel, so a scale for each cell must go into a dense layer's weights."""

from dataclasses import replace

import numpy as np

from ..errors import SquashError
from ..graph import Graph, Op
from ..ops.affine import Affine
from ..ops.conv import Conv
from ..value import Value, rewrite


def fold_cell_scales(graph: Graph, first: Affine | None = None) -> Graph:
    """With `first`, the result computes the graph of first(x)."""
    source = Value(graph.input)
    graph = rewrite(graph, _fold, source.then(first) if first else source)
    for op in graph.ops:
        if isinstance(op, Affine) and op.is_per_cell:
            raise SquashError(
                f"cannot compile node {op.name!r}: its constant differs within a channel, "
                "which only a dense layer after it can absorb"
            )
    return graph


def _fold(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    scaling = inputs[0].op
    if not (isinstance(scaling, Affine) and scaling.is_per_cell):
        return None
    source = inputs[0].inputs[0]
    if isinstance(op, Affine):
        return source.then(
            Affine(scaling.name, scaling.scale * op.scale, scaling.shift * op.scale + op.shift)
        )
    if isinstance(op, Conv) and op.is_dense(source.map):
        sums = source.then(replace(op, weights=op.weights * scaling.scale, steps=None))
        return sums.then(
            Affine(op.name, np.ones(len(op.weights)), (op.weights * scaling.shift).sum((1, 2, 3)))
        )
    return None
