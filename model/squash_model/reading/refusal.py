"""One message for all the nodes of a file that cannot be compiled."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import SquashError

_NAMED_NODES = 3
_CAUSES = 20


class Refusal(Exception):
    """Why a node cannot be compiled."""


class Fault(NamedTuple):
    operator: str
    node: str  # as the message names it, such as 'conv1'
    cause: str


def refusal(faults: Sequence[Fault]) -> SquashError:
    """The error for these faults. Each cause stands once, with a count and the first few nodes."""
    groups: dict[tuple[str, str], list[str]] = {}
    for fault in faults:
        groups.setdefault((fault.operator, fault.cause), []).append(fault.node)
    lines = []
    for (operator, cause), nodes in groups.items():
        if len(nodes) == 1:
            lines.append(f"{operator} node {nodes[0]}: {cause}")
        else:
            more = ", ..." if len(nodes) > _NAMED_NODES else ""
            lines.append(f"{len(nodes)} {operator} nodes ({', '.join(nodes[:_NAMED_NODES])}{more}): {cause}")
    if len(lines) > _CAUSES:
        lines[_CAUSES:] = [f"and {len(lines) - _CAUSES} more causes"]
    return SquashError("\n  ".join([f"cannot compile {len(faults)} of the model's nodes:", *lines]))
