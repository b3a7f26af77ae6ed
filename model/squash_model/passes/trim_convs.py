"""A pool whose windows stop short of the map's edge needs fewer positions of the convolution before it."""

from dataclasses import replace

from ..graph import Graph, Op
from ..ops.conv import Conv
from ..ops.pool import Pool
from ..value import Value, rewrite


def trim_convs(graph: Graph) -> Graph:
    """Drop those last rows and columns of each convolution that only its padding makes, and no pool reads."""
    return rewrite(graph, _trim)


def _trim(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    sums = inputs[0]
    if not (isinstance(op, Pool) and isinstance(sums.op, Conv)) or sums in forks:
        return None
    pool, window = op.window, sums.op.window
    ends = []
    for axis, positions in enumerate(pool.positions(sums.map)):
        read = (positions - 1) * pool.stride[axis] + pool.kernel[axis] - pool.pads[axis]
        unread = max(sums.map.shape[axis] - read, 0)
        ends.append(max(window.pads[2 + axis] - unread * window.stride[axis], 0))
    trimmed = replace(sums.op, window=replace(window, pads=(*window.pads[:2], ends[0], ends[1])))
    return sums.inputs[0].then(trimmed).then(op)
