"""Blocks that move codes without changing them."""

from dataclasses import dataclass
from functools import lru_cache
from math import lcm
from typing import NamedTuple

from ..fixed import Format
from ..graph import Map
from ..rtl import Parameters
from .block import Block, Port
from .cost import Cost, Fabric, bits_for


class Stream(NamedTuple):
    source: int  # the stage that gives it
    sink: int  # the stage that takes it
    depth: int  # pixels that its FIFO holds, or 0 if it has none


def slice_cost(width: int) -> Cost:
    return Cost(width + 5, 2 * width + 2)


@dataclass(frozen=True, eq=False)
class FrameIn(Block):
    module = "sq_frame_in"
    side_ports = (("s_axis_tlast", "s_axis_tlast"), ("frame_error", "frame_error"))

    def parameters(self) -> Parameters:
        return {"WIDTH": self.in_width, "BEATS": self.clocks}

    def cost(self, fabric: Fabric) -> Cost:
        return slice_cost(self.in_width) + fabric.counter(self.clocks) + Cost(10, 3)


@dataclass(frozen=True, eq=False)
class FrameOut(Block):
    """Its lanes are whole bytes of two's complement."""

    module = "sq_frame_out"
    side_ports = (("m_axis_tlast", "m_axis_tlast"),)

    @property
    def result(self) -> Map:
        codes = self.source.format
        return self.source._replace(format=Format(-(-(codes.width + (not codes.signed)) // 8) * 8, True))

    def parameters(self) -> Parameters:
        codes = self.source.format
        sizes = {"LANES": self.lanes, "IN_W": codes.width, "IN_SIGNED": int(codes.signed)}
        return sizes | {"LANE_W": self.result.format.width, "BEATS": self.clocks}

    def cost(self, fabric: Fabric) -> Cost:
        return slice_cost(self.in_width) + fabric.counter(self.clocks)


@dataclass(frozen=True, eq=False)
class Fork(Block):
    branches: int
    module = "sq_fork"

    @property
    def outputs(self) -> int:
        return self.branches

    def parameters(self) -> Parameters:
        return {"WIDTH": self.in_width, "OUTPUTS": self.branches}

    def cost(self, fabric: Fabric) -> Cost:
        return self.branches * Cost(3, 1)


@dataclass(frozen=True, eq=False)
class Fifo(Block):
    depth: int
    module = "sq_fifo"

    @property
    def role(self) -> str:
        return f"FIFO of {self.depth}"

    @property
    def latency(self) -> int:
        return 2

    def parameters(self) -> Parameters:
        return {"WIDTH": self.in_width, "DEPTH": self.depth}

    def cost(self, fabric: Fabric) -> Cost:
        return fifo_cost(fabric, self.depth, self.in_width)


def fifo_cost(fabric: Fabric, depth: int, width: int) -> Cost:
    if depth == 1:
        return Cost(3, width + 1)
    return fabric.ram(depth, width) + fabric.counter(depth, depth) + Cost(2 * bits_for(depth) + 6, 3)


@dataclass(frozen=True, eq=False)
class Gearbox(Block):
    new_lanes: int
    module = "sq_gearbox"

    @property
    def out_lanes(self) -> int:
        return self.new_lanes

    @property
    def clocks(self) -> int:
        return self.source.pixels * self.source.channels // min(self.lanes, self.new_lanes)

    @property
    def latency(self) -> int:
        return 2 if self.new_lanes < self.lanes else 1

    def parameters(self) -> Parameters:
        return {"IN_W": self.in_width, "OUT_W": self.out_width}

    def cost(self, fabric: Fabric) -> Cost:
        return gearbox_cost(fabric, self.in_width, self.out_width)


def gearbox_cost(fabric: Fabric, in_width: int, out_width: int) -> Cost:
    narrow, wide = sorted((in_width, out_width))
    if narrow == wide:
        return Cost()
    control = fabric.counter(wide // narrow) + Cost(5, 2)
    if out_width > in_width:
        return control + Cost(0, 2 * wide - narrow)
    return control + fabric.multiplexer(wide // narrow, narrow) + Cost(0, wide) + slice_cost(narrow)


@lru_cache(maxsize=1 << 14)
def lag(source: Port, sink: Port, depth: int) -> int:
    """From a pixel's end at `source` to the start of its step. Beats flow on before a pixel is complete."""
    registers = sum(block.latency for block in regear(*source, sink.lanes, depth))
    return registers - min(source.beats, sink.beats)


@lru_cache(maxsize=1 << 14)
def regear_cost(fabric: Fabric, source: Map, lanes: int, new_lanes: int) -> Cost:
    return sum((block.cost(fabric) for block in regear(source, lanes, new_lanes)), Cost())


def regear(source: Map, lanes: int, new_lanes: int, held_pixels: int = 0) -> list[Block]:
    """What joins `lanes` to `new_lanes`, with a FIFO for `held_pixels` where the stream is widest."""
    widest = lcm(lanes, new_lanes)
    blocks: list[Block] = []
    if widest != lanes:
        blocks.append(Gearbox(source, lanes, widest))
    if held_pixels:
        blocks.append(Fifo(source, widest, max(held_pixels * source.channels // widest, 2)))
    if widest != new_lanes:
        blocks.append(Gearbox(source, widest, new_lanes))
    return blocks
