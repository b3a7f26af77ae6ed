"""A plan: blocks joined by streams, each with the buffer that lets the slowest block set the rate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..graph import Graph, Map
from .block import Block, divisors
from .cost import Cost, Fabric
from .glue import FrameIn, FrameOut, regear
from .pace import Pace


class Stream(NamedTuple):
    source: int  # the stage that gives it
    sink: int  # the stage that takes it
    depth: int  # pixels that its FIFO holds, or 0 if it has none


class Instance(NamedTuple):
    block: Block
    feeds: tuple[int, ...]  # the instance that drives each input; the first has the design's own


@dataclass(frozen=True)
class Plan:
    """Stage n gives the network's value n: first the frame's way in, then the nodes. Last is its way out."""

    stages: tuple[Block, ...]
    streams: tuple[Stream, ...]  # in the order of each stage's inputs

    @cached_property
    def instances(self) -> tuple[Instance, ...]:
        """The stages, with the gearboxes and the FIFO of each stream, each after all that feeds it."""
        instances: list[Instance] = []
        ends: list[int] = []  # the instance that gives each stage's result
        for sink, stage in enumerate(self.stages):
            feeds = []
            for stream in (each for each in self.streams if each.sink == sink):
                source, feed = self.stages[stream.source], ends[stream.source]
                for block in regear(source.result, source.out_lanes, stage.lanes, stream.depth):
                    instances.append(Instance(block, (feed,)))
                    feed = len(instances) - 1
                feeds.append(feed)
            instances.append(Instance(stage, tuple(feeds)))
            ends.append(len(instances) - 1)
        return tuple(instances)

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(instance.block for instance in self.instances)

    @property
    def clocks_per_frame(self) -> int:
        return max(block.clocks for block in self.blocks)

    def cost(self, fabric: Fabric) -> Cost:
        return total_cost(self.blocks, fabric)


def total_cost(blocks: Iterable[Block], fabric: Fabric) -> Cost:
    return sum((block.cost(fabric) for block in blocks), Cost())


def fewest_lanes(codes: Map, clocks: int) -> int:
    return next(n for n in divisors(codes.channels) if codes.size <= n * clocks)


def connect(network: Graph, chosen: Sequence[Block]) -> Plan:
    """Join a block for each node to the others, and to the frame's two ends."""
    stages = [FrameIn(network.input, network.input.channels), *chosen]
    period = max(stage.clocks for stage in stages)
    stages.append(FrameOut(network.maps[-1], fewest_lanes(network.maps[-1], period)))
    streams = []
    pace = Pace.even(period, network.input.pixels)
    for sink, (source,) in enumerate([*(node.inputs for node in network.nodes), (len(chosen),)], 1):
        steps = stages[sink].steps()
        pace, depth = (pace.driving(steps), 0) if source == 0 else pace.through(steps)
        stages[sink], pace = stages[sink].settled(pace)
        streams.append(Stream(source, sink, depth))
    return Plan(tuple(stages), tuple(streams))
