"""A stream read as another map. It is only wires, with lanes that divide the channels of both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...graph import Map
from ...ops.move import Move
from ...rtl import Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from ..pace import Pace, Steps


@dataclass(frozen=True, eq=False)
class ReshapeBlock(StageBlock[Move]):
    module = "sq_gearbox"

    @property
    def role(self) -> str:
        return "reshape"

    @property
    def latency(self) -> int:
        return 0

    @property
    def begins_early(self) -> bool:
        return self.source.channels % self.result.channels != 0

    def result_steps(self) -> Steps:
        """A step is the most channels that lie within one pixel of each map."""
        part = self.stage.period(self.source)
        each = np.arange(self.source.size // part, dtype=np.int32)
        pixel_in, pixel_out = self.source.channels // part, self.result.channels // part
        clocks = np.broadcast_to(part // self.lanes, len(each))
        return Steps(clocks, each[::pixel_in], each[pixel_out - 1 :: pixel_out])

    def settled(self, pace: Pace) -> tuple[Self, Pace]:
        """A pixel out is complete some way through the passing of a pixel in."""
        channels = self.source.channels
        pixel, last = np.divmod(np.arange(1, self.result.pixels + 1) * self.result.channels - 1, channels)
        times = pace.times[pixel] - pace.duration * (channels - 1 - last) / channels
        return self, replace(
            pace, times=np.sort(times), duration=pace.duration * self.result.channels / channels
        )

    def parameters(self) -> Parameters:
        return {"IN_W": self.in_width, "OUT_W": self.in_width}

    def cost(self, fabric: Fabric) -> Cost:
        return Cost()


def options(op: Move, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (ReshapeBlock(source, lanes, op, None) for lanes in divisors(op.period(source)))
