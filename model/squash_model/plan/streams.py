"""A plan: blocks joined by streams, each with the buffer that lets the slowest block set the rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..graph import Graph, Map
from .block import Block, StageBlock, divisors
from .cost import Cost, Fabric
from .deadlock import safe_depths
from .glue import Fork, FrameIn, FrameOut, Stream, lag, regear
from .latency import latency
from .pace import Pace, meet


class Feed(NamedTuple):
    instance: int
    output: int = 0  # which of a fork's


class Instance(NamedTuple):
    block: Block
    feeds: tuple[Feed, ...]  # what drives each input; the first instance has the design's own


@dataclass(frozen=True)
class Plan:
    """Stage n gives the network's value n: first the frame's way in, then the nodes. Last is its way out."""

    stages: tuple[Block, ...]
    streams: tuple[Stream, ...]  # in the order of each stage's inputs

    @cached_property
    def instances(self) -> tuple[Instance, ...]:
        """The stages, with their forks and each stream's gearboxes and FIFO, each after all that feeds it."""
        instances: list[Instance] = []

        def add(block: Block, *feeds: Feed) -> Feed:
            instances.append(Instance(block, feeds))
            return Feed(len(instances) - 1)

        free: list[list[Feed]] = []  # each stage's outputs that no stream has taken yet
        for sink, stage in enumerate(self.stages):
            feeds = []
            for stream, port in zip(self.into(sink), stage.inputs, strict=False):
                feed = free[stream.source].pop(0)
                for block in regear(port.map, self.stages[stream.source].out_lanes, port.lanes, stream.depth):
                    feed = add(block, feed)
                feeds.append(feed)
            feed = add(stage, *feeds)
            readers = sum(stream.source == sink for stream in self.streams)
            if readers > 1:
                feed = add(Fork(*stage.output, readers), feed)
            free.append([Feed(feed.instance, output) for output in range(readers)])
        return tuple(instances)

    def into(self, sink: int) -> list[Stream]:
        return [stream for stream in self.streams if stream.sink == sink]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(instance.block for instance in self.instances)

    @property
    def clocks_per_frame(self) -> int:
        return max(block.clocks for block in self.blocks)

    @cached_property
    def latency(self) -> int:
        """An estimate of the clocks from a lone frame's first beat in to its last beat out."""
        return latency(self.stages, self.streams)

    def cost(self, fabric: Fabric) -> Cost:
        return sum((block.cost(fabric) for block in self.blocks), Cost())


def fewest_lanes(codes: Map, clocks: int) -> int:
    return next(n for n in divisors(codes.channels) if codes.size <= n * clocks)


def _busiest_behind(stages: Sequence[Block], streams: list[Stream], value: int) -> int:
    """The most clocks a frame of any stage that stalls with `value`. An engine has room for its results."""
    stage = stages[value]
    if isinstance(stage, StageBlock) and stage.mixes_channels:
        return 0
    unbuffered = (each.source for each in streams if each.sink == value and not each.depth)
    return max([stage.clocks, *(_busiest_behind(stages, streams, each) for each in unbuffered)])


def _trickling_behind(stages: Sequence[Block], streams: list[Stream], value: int) -> int:
    """The clocks a frame of an engine that stalls with `value`, if it gives a pixel's beats as it goes."""
    stage = stages[value]
    if isinstance(stage, StageBlock) and stage.mixes_channels:
        return stage.clocks if stage.output.beats > 1 else 0
    unbuffered = (each.source for each in streams if each.sink == value and not each.depth)
    return max((_trickling_behind(stages, streams, each) for each in unbuffered), default=0)


def connect(network: Graph, chosen: Sequence[Block]) -> Plan:
    """Join a block for each node to the others, and to the frame's two ends."""
    stages = [FrameIn(network.input, network.input.channels), *chosen]
    period = max(stage.clocks for stage in stages)
    stages.append(FrameOut(network.maps[-1], fewest_lanes(network.maps[-1], period)))
    inputs = [(), *(node.inputs for node in network.nodes), (len(chosen),)]
    safe = safe_depths(stages, inputs)
    last_reader = {source: sink for sink, sources in enumerate(inputs) for source in sources}
    streams: list[Stream] = []
    paces = {0: Pace.even(period, network.input.pixels)}
    for sink, sources in enumerate(inputs[1:], 1):
        stage, given = stages[sink], [paces[source] for source in sources]
        ends = [(stages[source].output, port) for source, port in zip(sources, stage.inputs, strict=True)]
        if len(sources) > 1:
            pace, depths = meet(given, [lag(*each, depth=1) for each in ends], stage.steps())
            depths = [max(each) for each in zip(depths, safe[sink], strict=True)]
        elif sources == (0,) and len(network.readers[0]) <= 1:
            pace, depths = given[0].driving(stage.steps()), [0]
        else:
            pace, depth = given[0].through(stage.steps())
            if stage.turns > 1 and _busiest_behind(stages, streams, sources[0]) + stage.clocks > period:
                depth = max(depth, 1)  # Even when idle, it takes a beat only on its last turn.
            closed = stage.steps().closed_clocks
            if closed and _trickling_behind(stages, streams, sources[0]) + closed > period:
                depth = max(depth, 1)
            pace, depths = pace.later(lag(*ends[0], depth)), [depth]
        stages[sink], paces[sink] = stage.settled(pace.later(stage.latency))
        streams += [Stream(source, sink, depth) for source, depth in zip(sources, depths, strict=True)]
        paces = {value: each for value, each in paces.items() if last_reader.get(value, 0) > sink}
    return Plan(tuple(stages), tuple(streams))
