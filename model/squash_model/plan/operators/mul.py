"""The product of two maps."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...fixed import Format
from ...graph import Map
from ...ops.mul import Mul
from ...rtl import Bits, Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from .join import PairBlock


@dataclass(frozen=True, eq=False)
class MulBlock(PairBlock[Mul]):
    module = "sq_mul_maps"

    @property
    def role(self) -> str:
        return "multiply"

    @property
    def multipliers(self) -> int:
        return self.lanes

    @property
    def latency(self) -> int:
        return 4

    @property
    def _widths(self) -> list[int]:
        """Bits of each code less its zero point."""
        ends = zip((port.map.format for port in self.inputs), self.stage.zero_points, strict=True)
        return [Format.holding(codes.min - zero, codes.max - zero, signed=True).width for codes, zero in ends]

    def parameters(self) -> Parameters:
        (x, y), (a_zero, b_zero) = self._widths, self.stage.zero_points
        zeros = {"A_ZERO": Bits(int(a_zero), x), "B_ZERO": Bits(int(b_zero), y)}
        return {**self.pair_parameters(), "X_W": x, "Y_W": y, **zeros}

    def cost(self, fabric: Fabric) -> Cost:
        x, y = self._widths
        lane = fabric.multiplier(x, y, self.dsps != 0) + Cost(0, x + y)
        for width, zero in zip((x, y), self.stage.zero_points, strict=True):
            lane += fabric.adder(width if zero else 0)
        return self.pair_cost(fabric) + self.lanes * lane


def options(op: Mul, choices: Choices, source: Map, *others: Map) -> Iterator[StageBlock]:
    return (MulBlock(source, lanes, op, None, others=others) for lanes in divisors(source.channels))
