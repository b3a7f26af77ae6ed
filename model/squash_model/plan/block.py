"""One instance of a hand-written stream module in a plan."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import isqrt
from typing import ClassVar, NamedTuple, Self

from ..graph import Map, Op
from ..rtl import Parameters
from ..targets import Device
from .cost import Cost, Fabric
from .pace import Pace, Steps

ENGINES = ("parallel", "serial", "folded")


@dataclass(frozen=True)
class Choices:
    """What the user allows, and the device if one is named."""

    engines: Sequence[str] = ENGINES
    leaves: str = "portable"
    device: Device | None = None


class Port(NamedTuple):
    """A map as a stream carries it."""

    map: Map
    lanes: int  # channels a beat

    @property
    def beats(self) -> int:
        return self.map.channels // self.lanes

    @property
    def width(self) -> int:
        return self.lanes * self.map.format.width


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """It takes the map `source`, `lanes` channels a beat, and any `others` beside it.

    Several inputs share its s_axis ports, the first lowest. Several outputs share m_axis_tdata.
    """

    source: Map
    lanes: int
    others: tuple[Map, ...] = field(default=(), kw_only=True)

    module: ClassVar[str]
    # Its other ports, each with the top's net that it joins, or None for an output that nothing reads.
    side_ports: ClassVar[tuple[tuple[str, str | None], ...]] = ()

    @property
    def result(self) -> Map:
        return self.source

    @property
    def out_lanes(self) -> int:
        return self.lanes

    @property
    def inputs(self) -> tuple[Port, ...]:
        return tuple(Port(each, self.lanes) for each in (self.source, *self.others))

    @property
    def output(self) -> Port:
        return Port(self.result, self.out_lanes)

    @property
    def outputs(self) -> int:
        return 1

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

    @property
    def latency(self) -> int:
        """Clocks that its registers add to each step."""
        return 1

    @property
    def turns(self) -> int:
        """Clocks a beat, if it takes one only on the last of them."""
        return 1

    def steps(self) -> Steps:
        """Its work on a frame. With several inputs, each step takes a pixel of every one."""
        return Steps.one_for_one(self.source.pixels, self.beats)

    def result_steps(self) -> Steps:
        """The steps that make its result, if they follow `steps` at a distance, from a buffer of its own."""
        return self.steps()

    @property
    def begins_early(self) -> bool:
        """Whether a pixel may begin to leave before the last pixel that it needs has begun to come in."""
        return False

    def settled(self, pace: Pace) -> tuple[Self, Pace]:
        """The block with its own buffers sized, and its result's pace, given the pace of its steps."""
        return self, pace

    @property
    def role(self) -> str:
        """What it does, in a word or two."""
        return self.module.removeprefix("sq_").replace("_", " ")

    @abstractmethod
    def parameters(self) -> Parameters: ...

    @abstractmethod
    def cost(self, fabric: Fabric) -> Cost: ...


@dataclass(frozen=True, eq=False)
class StageBlock[Kind: Op](Block):
    """An operator's block. `dsps` of its `multipliers` are written for DSP blocks; None means all of them."""

    stage: Kind
    dsps: int | None

    mixes_channels: ClassVar[bool] = False  # so that its lanes out are a choice of their own

    @property
    def result(self) -> Map:
        return _output(self.stage, self.source, *self.others)

    @property
    def multipliers(self) -> int:
        return 0

    @property
    def dsp_steps(self) -> int:
        """In how many equal steps its multipliers can move from LUTs to DSP blocks."""
        return 1

    @property
    def products(self) -> int:
        """Of a weight and a code, in a frame."""
        return 0

    def input_parameters(self) -> dict[str, int]:
        codes = self.source.format
        return {"CHANNELS": self.source.channels, "IN_W": codes.width, "IN_SIGNED": int(codes.signed)}


@lru_cache(maxsize=1024)
def _output(stage: Op, *sources: Map) -> Map:
    """A Conv reads all its weights to find this, and the planner asks once for each way to build it."""
    return stage.output(*sources)


def divisors(number: int) -> list[int]:
    low = [n for n in range(1, isqrt(number) + 1) if number % n == 0]
    return sorted({*low, *(number // n for n in low)})
