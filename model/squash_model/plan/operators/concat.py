"""The channels of several maps, one after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd

from ...graph import Map
from ...ops.concat import Concat
from ...rtl import Bits, Parameters
from ..block import Choices, Port, StageBlock, divisors
from ..cost import Cost, Fabric


@dataclass(frozen=True, eq=False)
class ConcatBlock(StageBlock[Concat]):
    """Its inputs take turns, `lanes` channels a beat, unless `lanes` is all the channels together."""

    module = "sq_concat"

    @property
    def beats(self) -> int:
        return self.result.channels // self.lanes

    @property
    def inputs(self) -> tuple[Port, ...]:
        return tuple(Port(each, min(self.lanes, each.channels)) for each in (self.source, *self.others))

    @property
    def latency(self) -> int:
        return int(self.beats > 1)

    def parameters(self) -> Parameters:
        maps = [port.map for port in self.inputs]
        return {
            "INPUTS": len(maps),
            "LANES": self.lanes,
            "IN_W": sum(port.width for port in self.inputs),
            "OUT_W": self.result.format.width,
            "CHANNELS": Bits.pack([each.channels for each in maps], 32),
            "WIDTHS": Bits.pack([each.format.width for each in maps], 32),
            "SIGNS": Bits.pack([each.format.signed for each in maps], 1),
        }

    def cost(self, fabric: Fabric) -> Cost:
        if self.beats == 1:
            return Cost(len(self.inputs))
        control = fabric.counter(len(self.inputs), *(port.beats for port in self.inputs)) + Cost(6, 1)
        return control + fabric.multiplexer(len(self.inputs), self.out_width) + Cost(0, self.out_width)


def options(op: Concat, choices: Choices, source: Map, *others: Map) -> Iterator[StageBlock]:
    channels = [each.channels for each in (source, *others)]
    for lanes in (*divisors(gcd(*channels)), sum(channels)):
        yield ConcatBlock(source, lanes, op, None, others=others)
