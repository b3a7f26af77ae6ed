"""Float weights that are already narrow integers times a step need no rounding."""

from dataclasses import replace

import numpy as np

from ..graph import Graph, Op
from ..ops.conv import Conv
from ..value import Value, rewrite


def find_weight_steps(graph: Graph, bits: int) -> Graph:
    """Record the steps of each layer whose weights are integers of at most `bits` bits times a step."""

    def mark(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
        if isinstance(op, Conv) and op.steps is None:
            return inputs[0].then(replace(op, steps=_steps(op.weights.reshape(len(op.weights), -1), bits)))
        return None

    return rewrite(graph, mark)


def _steps(weights: np.ndarray, bits: int) -> np.ndarray | None:
    if weights.shape[1] < 8:  # so few weights may lie on a grid by chance
        return None
    steps = []
    for row in weights:
        levels = np.union1d(np.abs(row).astype(np.float64), [0.0])
        count = round(levels[-1] / np.diff(levels).min()) if len(levels) > 1 else 1
        steps.append(levels[-1] / count or 1.0)
        codes = levels / steps[-1]
        if count >= 2 ** min(bits - 1, 7) or np.abs(codes - np.rint(codes)).max() > 1e-3:
            return None
    return np.array(steps)
