"""The last pass: each float node becomes integer nodes. Every file here holds some operators' rules."""

import pkgutil
from dataclasses import replace
from importlib import import_module

from ...graph import Graph
from ..context import Context
from ..rescale import settle_for_any
from ..tensor import Tensor
from .output import finish
from .rule import lower_op

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def lower(context: Context, source: Tensor) -> Graph:
    """The integer graph for the context's float one, whose input is `source`."""
    graph, live = context.graph, {0: source}
    for value, node in enumerate(graph.nodes, 1):
        context = replace(context, value=value)
        live[value] = lower_op(node.op, context, *(live[each] for each in node.inputs))
        if len(graph.readers[value]) > 1:
            live[value] = _fork(context, live[value])
        for each in set(node.inputs):
            if graph.readers[each][-1] == value:
                del live[each]
        if context.observer:
            context.observer.release_all_but(tensor.codes for tensor in live.values())
    return finish(context, live[len(graph.nodes)])


def _fork(context: Context, x: Tensor) -> Tensor:
    """Branches share narrow codes, which keeps their buffers small."""
    x = replace(settle_for_any(context, x), is_shared=True)
    if context.observer:
        context.observer.hold(x.codes)
    return x
