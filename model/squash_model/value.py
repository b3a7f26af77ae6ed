"""Building a graph: a value that knows how it was made. Front ends and passes both work this way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from .graph import Graph, Kernel, Map, Node, Op


@dataclass(frozen=True, eq=False)
class Value:
    """The result of `op` on `inputs`. With no operator, it is a graph's input."""

    map: Map
    op: Op | None = None
    inputs: tuple[Value, ...] = field(default=(), repr=False)
    _serial: int = field(default_factory=count().__next__, repr=False)

    def then(self, op: Op, *others: Value) -> Value:
        inputs = (self, *others)
        return Value(op.output(*(each.map for each in inputs)), op, inputs)

    @cached_property
    def kernel(self) -> Kernel:
        assert self.op
        return self.op.kernel(*(each.map for each in self.inputs))

    @cached_property
    def range(self) -> np.ndarray:
        """Bounds [2, channels] on its codes, over all possible inputs."""
        if self.op:
            return self.op.range([each.range for each in self.inputs], *(each.map for each in self.inputs))
        return np.tile([[self.map.format.min], [self.map.format.max]], self.map.channels)

    def history(self) -> list[Value]:
        """It and all that it is made from, the input first."""
        found, waiting = {self}, [self]
        while waiting:
            new = set(waiting.pop().inputs) - found
            found |= new
            waiting += new
        return sorted(found, key=lambda value: value._serial)

    def graph(self, scale: float = 1.0, offset: float = 0.0) -> Graph:
        """The graph whose output it is."""
        values = self.history()
        numbers = {value: number for number, value in enumerate(values)}
        nodes = (Node(each.op, tuple(numbers[v] for v in each.inputs)) for each in values if each.op)
        return Graph(values[0].map, tuple(nodes), scale, offset)


Rule = Callable[[Op, list[Value], set[Value]], Value | None]


def rewrite(graph: Graph, rule: Rule, source: Value | None = None) -> Graph:
    """Build the graph again on `source`, node by node.

    `rule(op, inputs, forks)` gives what stands for a node, or None to keep it. `forks` are the values that
    several nodes read: a rule that looks back past one makes the network compute it twice.
    """
    values, forks = [source or Value(graph.input)], set()
    for node in graph.nodes:
        if len(graph.readers[len(values) - 1]) > 1:
            forks.add(values[-1])
        inputs = [values[number] for number in node.inputs]
        values.append(rule(node.op, inputs, forks) or inputs[0].then(node.op, *inputs[1:]))
    return values[-1].graph(graph.output_scale, graph.output_offset)
