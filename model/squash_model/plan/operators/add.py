"""The sum of two maps, each times a constant."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...fixed import Format
from ...graph import Map
from ...ops.add import Add
from ...rtl import Bits, Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from .join import PairBlock


@dataclass(frozen=True, eq=False)
class AddBlock(PairBlock[Add]):
    module = "sq_add_maps"

    @property
    def role(self) -> str:
        return "add"

    @property
    def multipliers(self) -> int:
        """A power of two needs none."""
        return self.lanes * sum(int(weight).bit_count() > 1 for weight in self.stage.weights)

    @property
    def latency(self) -> int:
        return 4 if self.multipliers else 1

    @property
    def _weight_width(self) -> int:
        return max(Format.holding(min(self.stage.weights), max(self.stage.weights), signed=True).width, 2)

    def parameters(self) -> Parameters:
        first, second = (Bits(int(weight), self._weight_width) for weight in self.stage.weights)
        return {
            **self.pair_parameters(),
            "WEIGHT_W": self._weight_width,
            "A_WEIGHT": first,
            "B_WEIGHT": second,
        }

    def cost(self, fabric: Fabric) -> Cost:
        out = self.result.format.width
        lane = fabric.adder(out) + Cost(0, out)
        for (each, _), weight in zip(self.inputs, self.stage.weights, strict=True):
            if int(weight).bit_count() > 1:
                product = fabric.multiplier(each.format.width + 1, self._weight_width, self.dsps != 0)
                lane += product if product.dsps else 0.45 * product  # Rows of zeros vanish.
            elif self.multipliers:
                lane += Cost(0, 3 * each.format.width)
        return self.pair_cost(fabric) + self.lanes * lane


def options(op: Add, choices: Choices, source: Map, *others: Map) -> Iterator[StageBlock]:
    return (AddBlock(source, lanes, op, None, others=others) for lanes in divisors(source.channels))
