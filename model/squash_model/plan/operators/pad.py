"""Real cells around a map."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...graph import Map
from ...ops.pad import Pad
from ...rtl import Bits, Parameters, pad_parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from ..pace import Steps


@dataclass(frozen=True, eq=False)
class PadBlock(StageBlock[Pad]):
    module = "sq_pad"

    @property
    def clocks(self) -> int:
        return self.result.pixels * self.beats

    def steps(self) -> Steps:
        cells = np.arange(self.result.pixels, dtype=np.int32)
        top, left = self.stage.pads[:2]
        real = cells.reshape(self.result.rows, -1)[top:, left:][: self.source.rows, : self.source.columns]
        return Steps(np.broadcast_to(self.beats, len(cells)), real.ravel(), cells)

    def parameters(self) -> Parameters:
        value = Bits.pack(self.stage.value, self.source.format.width)
        beats = {"WIDTH": self.in_width, "BEATS": self.beats}
        return {**pad_parameters(self.stage.pads, self.source), **beats, "PAD_VALUE": value}

    def cost(self, fabric: Fabric) -> Cost:
        counters = fabric.counter(self.beats, self.result.rows, self.result.columns)
        return counters + Cost(12 + self.in_width * (self.beats > 1), self.in_width + 2)


def options(op: Pad, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (PadBlock(source, lanes, op, None) for lanes in divisors(source.channels))
