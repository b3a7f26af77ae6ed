"""What the blocks of Add and Mul share: sq_pair."""

from dataclasses import dataclass

from ...graph import Op
from ..block import StageBlock
from ..cost import Cost, Fabric
from ..pace import Steps


@dataclass(frozen=True, eq=False)
class PairBlock[Kind: Op](StageBlock[Kind]):
    @property
    def clocks(self) -> int:
        return self.result.pixels * self.beats

    def steps(self) -> Steps:
        return Steps.one_for_one(self.result.pixels, self.beats)

    def pair_parameters(self) -> dict[str, int]:
        found = {"CHANNELS": self.source.channels, "LANES": self.lanes}
        for name, (each, _) in zip("AB", self.inputs, strict=True):
            found |= {f"{name}_W": each.format.width, f"{name}_SIGNED": int(each.format.signed)}
            found[f"{name}_TIMES"] = self.result.pixels // each.pixels
        return found | {"OUT_W": self.result.format.width, "USE_DSP": int(self.dsps != 0)}

    def pair_cost(self, fabric: Fabric) -> Cost:
        total = Cost(5, self.latency)
        for port in self.inputs:
            if port.map.pixels < self.result.pixels:
                total += fabric.line_buffer(self.beats, port.width) + fabric.multiplexer(2, port.width)
                total += fabric.counter(self.beats, self.result.pixels)
        return total
