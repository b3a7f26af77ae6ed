"""The maximum of a rising function is that function of the maximum, which then runs less often."""

from ..graph import Graph, Op
from ..ops.pool import Pool
from ..value import Value, rewrite


def hoist_max_pools(graph: Graph) -> Graph:
    """Move each max pool ahead of the rising functions before it."""
    return rewrite(graph, _hoist)


def _hoist(op: Op, inputs: list[Value], forks: set[Value]) -> Value | None:
    if not (isinstance(op, Pool) and op.kind == "max"):
        return None
    value, passed = inputs[0], []
    while value.op and value.op.rises and value not in forks:
        passed.append(value.op)
        value = value.inputs[0]
    for each in (op, *reversed(passed)):
        value = value.then(each)
    return value
