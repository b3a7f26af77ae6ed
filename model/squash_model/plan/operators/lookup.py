"""A table in each lane."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ... import rom
from ...graph import Map
from ...ops.lookup import Lookup
from ...rtl import Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric


@dataclass(frozen=True, eq=False)
class LookupBlock(StageBlock[Lookup]):
    module = "sq_lookup"

    @property
    def latency(self) -> int:
        return 2

    @property
    def _per_channel(self) -> bool:
        return self.stage.table.ndim == 2

    def parameters(self) -> Parameters:
        codes, out = self.source.format, self.result.format.width
        by_bits = np.roll(self.stage.table, codes.min, axis=-1)
        tables = by_bits.reshape(-1, self.lanes if self._per_channel else 1, 1 << codes.width).swapaxes(0, 1)
        sizes = {"CHANNELS": self.source.channels, "LANES": self.lanes, "IN_W": codes.width, "OUT_W": out}
        contents = rom.side_by_side("TABLES", tables.reshape(len(tables), -1, 1), out)
        return {**sizes, "PER_CHANNEL": int(self._per_channel), **contents}

    def cost(self, fabric: Fabric) -> Cost:
        beats, out = self.beats if self._per_channel else 1, self.result.format.width
        lane = fabric.rom(beats << self.source.format.width, out) + Cost(0, out)
        return self.lanes * lane + fabric.counter(beats) + Cost(3, 2)


def options(op: Lookup, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (LookupBlock(source, lanes, op, None) for lanes in divisors(source.channels))
