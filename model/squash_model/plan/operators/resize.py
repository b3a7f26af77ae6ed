"""Nearest-neighbour enlargement, by reading each row several times from RAM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...graph import Map, Window
from ...ops.move import Move
from ...ops.resize import Resize
from ...rtl import Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric, bits_for
from ..pace import Pace, Steps


@dataclass(frozen=True, eq=False)
class EnlargeBlock(StageBlock[Move]):
    """A resize, or a shuffle of depth to space."""

    ram_rows: int = 2
    module = "sq_enlarge"

    @property
    def role(self) -> str:
        return "depth to space" if self._shuffles else "resize"

    @property
    def _shuffles(self) -> bool:
        return self.result.channels < self.source.channels

    @property
    def _passes(self) -> int:
        return self.result.rows // self.source.rows

    @property
    def _stored(self) -> Map:
        """The map as the RAM sees it. If no row is read twice, each pixel can be a row."""
        return self.source if self._passes > 1 else self.source._replace(rows=self.source.pixels, columns=1)

    @property
    def clocks(self) -> int:
        return self.result.size // self.lanes

    @property
    def latency(self) -> int:
        return self.beats + 1

    def result_steps(self) -> Steps:
        """A step is a pixel out, once the whole of its row is in RAM."""
        each, stored = np.arange(self.result.pixels, dtype=np.int32), self._stored
        takes = each[:: len(each) // stored.rows].repeat(stored.columns)
        return Steps(np.broadcast_to(self.output.beats, len(each)), takes, each)

    def settled(self, pace: Pace) -> tuple[Self, Pace]:
        """`pace` is that at which it takes pixels into RAM. It reads them at a pace of its own."""
        rows, start = pace.reading(self._stored, Window((1, self._stored.columns)))
        return replace(self, ram_rows=rows), Pace.even(pace.period, self.result.pixels).later(start)

    def parameters(self) -> Parameters:
        return {
            "COLUMNS": self._stored.columns,
            "WIDTH": self.in_width,
            "RUN": self.beats // self._passes if self._shuffles else self.beats,
            "REPEATS": 1 if self._shuffles else self.result.columns // self.source.columns,
            "PASSES": self._passes,
            "SHUFFLE": int(self._shuffles),
            "RAM_ROWS": self.ram_rows,
        }

    def cost(self, fabric: Fabric) -> Cost:
        columns = self._stored.columns
        depth, copies = self.ram_rows * columns * self.beats, self.result.pixels // self.source.pixels
        total = fabric.counter(depth, columns * self.beats, self.output.beats, copies, columns, self.ram_rows)
        address = bits_for(depth) + bits_for(self.ram_rows + 1)
        return total + fabric.ram(depth, self.in_width) + fabric.adder(1.5 * address) + Cost(6, address + 1)


def options(op: Resize, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (EnlargeBlock(source, lanes, op, None) for lanes in divisors(source.channels))
