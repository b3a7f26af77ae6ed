"""Padding that the next window can supply costs no clocks."""

from dataclasses import replace

import numpy as np

from ..errors import SquashError
from ..graph import Graph, Op
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..value import Value, rewrite


def fold_pads(graph: Graph) -> Graph:
    """Fold zeros into the convolution after them, and minus infinity into the max pool."""
    graph = rewrite(graph, _fold)
    for op in graph.ops:
        if isinstance(op, Pad) and not np.isfinite(op.value).all():
            raise SquashError(
                f"cannot compile Pad node {op.name!r}: only a MaxPool can follow infinite padding, "
                "and each of its windows must hold a real cell"
            )
    return graph


def _fold(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    pad = inputs[0].op
    if not (isinstance(pad, Pad) and isinstance(op, Conv | Pool)):
        return None
    window = op.window.with_more(pad.pads)
    if isinstance(op, Conv):
        is_legal = inputs[0].map.is_real or not window.has_empty_positions
        folds = is_legal and bool((pad.value == op.pad_value).all())
    else:
        folds = op.kind == "max" and bool(np.isneginf(pad.value).all()) and not window.has_empty_positions
    return inputs[0].inputs[0].then(replace(op, window=window)) if folds else None
