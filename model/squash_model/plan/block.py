"""One instance of a hand-written stream module in a plan."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from ..graph import Map
from ..rtl import Parameters
from .cost import Cost, Fabric
from .pace import Steps


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """It takes the map `source`, `lanes` channels a beat."""

    source: Map
    lanes: int

    module: ClassVar[str]

    @property
    def result(self) -> Map:
        return self.source

    @property
    def out_lanes(self) -> int:
        return self.lanes

    @property
    def beats(self) -> int:
        """Beats in for each pixel."""
        return self.source.channels // self.lanes

    @property
    def in_width(self) -> int:
        return self.lanes * self.source.format.width

    @property
    def out_width(self) -> int:
        return self.out_lanes * self.result.format.width

    @property
    def clocks(self) -> int:
        """Clocks a frame, if nothing holds it up."""
        return self.source.pixels * self.beats

    def steps(self) -> Steps:
        return Steps.one_for_one(self.source.pixels, self.beats)

    @property
    def role(self) -> str:
        """What it does, in a word or two."""
        return self.module.removeprefix("sq_").replace("_", " ")

    @abstractmethod
    def parameters(self) -> Parameters: ...

    @abstractmethod
    def cost(self, fabric: Fabric) -> Cost: ...


def divisors(number: int) -> list[int]:
    return [n for n in range(1, number + 1) if number % n == 0]
