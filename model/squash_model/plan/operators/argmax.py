"""The greatest channel's number."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...graph import Map
from ...ops.argmax import ArgMax
from ...rtl import MAX_LOOP, Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric


@dataclass(frozen=True, eq=False)
class ArgMaxBlock(StageBlock[ArgMax]):
    module = "sq_argmax"

    @property
    def out_lanes(self) -> int:
        return 1

    @property
    def latency(self) -> int:
        return 1 + (self.lanes - 1).bit_length()

    def parameters(self) -> Parameters:
        return {**self.input_parameters(), "LANES": self.lanes, "LAST": int(self.stage.last)}

    def cost(self, fabric: Fabric) -> Cost:
        code, number = self.source.format.width, self.result.format.width
        match = fabric.comparator(code) + Cost(code + 2, code + 2)
        running = fabric.comparator(code) + fabric.adder(2 * number) + Cost(4, code + 2 * number)
        return (self.lanes - 1) * match + running + fabric.counter(self.beats)


def options(op: ArgMax, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (ArgMaxBlock(source, lanes, op, None) for lanes in divisors(source.channels) if lanes <= MAX_LOOP)
