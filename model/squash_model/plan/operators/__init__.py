"""The hardware of each operator, in a file with the same name as the operator's in `ops`.

Each file has `options(op, choices, *sources)`, which gives every block that could build `op`.
"""

from importlib import import_module
from importlib.util import find_spec

from ...errors import SquashError
from ...graph import Graph, Node
from ..block import Choices, StageBlock


def options(network: Graph, node: Node, choices: Choices) -> list[StageBlock]:
    name = f"{__name__}.{type(node.op).__module__.rpartition('.')[2]}"
    if not find_spec(name):
        raise SquashError(f"node {node.op.name!r} is a {type(node.op).__name__}, which has no hardware")
    return list(import_module(name).options(node.op, choices, *network.sources(node)))
