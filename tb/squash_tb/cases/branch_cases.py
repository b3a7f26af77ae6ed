"""Cases for forks, joins and tables. A join needs a fork before it, so each is a small planned network."""

from collections.abc import Sequence

import numpy as np

from squash_model.graph import Graph, Map, Window
from squash_model.network.random import random_graph
from squash_model.ops.add import Add
from squash_model.ops.concat import Concat
from squash_model.ops.lookup import Lookup
from squash_model.ops.mul import Mul
from squash_model.ops.pool import Pool
from squash_model.plan.block import Choices
from squash_model.plan.operators import options
from squash_model.plan.operators.lookup import LookupBlock
from squash_model.plan.streams import connect
from squash_model.value import Value

from .case import StreamCase, seeded
from .layer_cases import block_case, grid
from .network_cases import planned, planned_at_random


def with_lanes(name: str, result: Value, lanes: Sequence[int]) -> StreamCase:
    """Each node is built with the first of its blocks that has one of these `lanes`."""
    network: Graph = result.graph()
    ways = (options(network, node, Choices()) for node in network.nodes)
    blocks = [next(block for count in lanes for block in each if block.lanes == count) for each in ways]
    return planned(name, network, connect(network, blocks))


def table(source: Map, low: int, high: int, per_channel: bool = False) -> Lookup:
    shape = (source.channels if per_channel else 1, 1 << source.format.width)
    entries = np.resize(np.linspace(low, high, shape[1]).round().astype(int), shape)
    shuffled = seeded("table").permuted(entries, axis=1)
    return Lookup("table", shuffled if per_channel else shuffled[0])


def residual(source: Map, window: Window, op: Add | Mul, lanes: int = 1) -> StreamCase:
    """The input meets its own maximum, whose codes are of the other sign. A whole map's is one pixel."""
    start = Value(source)
    half = 1 << source.format.width - 1
    other = table(source, 0, 2 * half - 1) if source.format.signed else table(source, -half, half - 1)
    pooled = start.then(Pool("pool", "max", window))
    pooled = pooled.then(other) if source.format.width > 1 else pooled
    return with_lanes(op.name, start.then(op, pooled) if lanes == 1 else pooled.then(op, start), [lanes])


def concat(name: str, source: Map, lanes: Sequence[int]) -> StreamCase:
    """Three inputs, of two formats and two numbers of channels."""
    start, join = Value(source), Concat("concat")
    narrow = start.then(table(source, -2, 1))
    return with_lanes(name, start.then(join, narrow.then(join, start), narrow), lanes)


def twice(name: str, source: Map) -> StreamCase:
    """The least that a concatenation can be."""
    start = Value(source)
    return with_lanes(name, start.then(Concat("concat"), start.then(table(source, 0, 1))), [1])


def lookup(name: str, source: Map, lanes: int, per_channel: bool) -> StreamCase:
    return block_case(name, LookupBlock(source, lanes, table(source, -8, 7, per_channel), None))


def directed() -> list[StreamCase]:
    same, signed, unsigned = Window((2, 2), pads=(0, 0, 1, 1)), grid(3, 2, 2, 3, True), grid(2, 3, 4, 3)
    return [
        residual(signed, same, Add("subtract", (2, -1))),
        residual(unsigned, same, Add("subtract-first", (-1, 2))),
        residual(unsigned, Window((2, 3)), Add("add-weighted", (-3, 5)), lanes=2),
        residual(signed, Window((3, 2)), Mul("excite", (3, -2))),
        residual(unsigned, same, Mul("multiply"), lanes=2),
        concat("concat", grid(2, 2, 2, 3), [1]),
        concat("concat-whole", grid(2, 2, 1, 3), [4, 2, 1]),
        lookup("lookup", grid(2, 2, 6, 3, True), 2, per_channel=True),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    return planned_at_random(random_graph(rng), rng, "branches")
