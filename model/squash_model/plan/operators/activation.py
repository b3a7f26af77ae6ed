"""An activation unit in each lane."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...graph import Map
from ...ops.activation import Activation
from ...rtl import Parameters
from ...units import describe
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric


@dataclass(frozen=True, eq=False)
class ActivationBlock(StageBlock[Activation]):
    module = "sq_activation_axis"
    side_ports = (("s_axis_tlast", "1'b0"), ("m_axis_tlast", None))

    @property
    def role(self) -> str:
        return self.stage.function.replace("_", " ")

    @property
    def latency(self) -> int:
        """That of the CRI units. The others' is within a few clocks of it."""
        return self.stage.q + 2

    def parameters(self) -> Parameters:
        stage = self.stage
        formats = {"IN_W": self.source.format.width, "IN_FRAC": stage.in_frac, "OUT_FRAC": stage.out_frac}
        return {"FUNCTION": stage.function, **formats, "Q": stage.q, "PIPELINE": 1, "LANES": self.lanes}

    def cost(self, fabric: Fabric) -> Cost:
        luts = describe(self.stage.function).luts(self.stage.out_frac, self.stage.q)
        return self.lanes * Cost(luts, luts) + Cost(4, 6)


def options(op: Activation, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (ActivationBlock(source, lanes, op, None) for lanes in divisors(source.channels))
