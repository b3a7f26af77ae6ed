"""Whole frames through a network's RTL, or through one of its modules."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from squash_model import rtl
from squash_model.graph import Graph, Map
from squash_model.plan import Plan, cnn3, top_files
from squash_model.plan.block import Block, divisors
from squash_model.plan.glue import FrameOut

from . import harness
from .harness import Bus, Result
from .launcher import Dut, Options, SimulationError

_PIPELINE_CLOCKS = 500  # more than any design's registers add to its latency


@dataclass(frozen=True)
class Datapath:
    """A module that turns `source` maps into `result` maps, in at most `latency` clocks."""

    dut: Dut
    source: Map
    result: Map
    in_bus: Bus
    out_bus: Bus
    latency: int

    @classmethod
    def of_plan(cls, plan: Plan) -> Datapath:
        texts = top_files(plan)
        dut = Dut(rtl.DEFAULT_TOP, {}, rtl.sources(used_by=texts.values()), texts)
        return cls.of_blocks(dut, *plan.blocks)

    @classmethod
    def of_block(cls, block: Block) -> Datapath:
        """One bare module."""
        return cls.of_blocks(Dut(block.module, block.parameters()), block)

    @classmethod
    def of_cnn3(cls, head: Graph, leaves: str = "portable") -> Datapath:
        """sq_cnn3, for the first part of `cnn3.split`."""
        source, result = head.input, head.maps[-1]
        last = FrameOut(result, next(n for n in divisors(result.channels) if result.channels <= 64 * n))
        buses = Bus(source.format, source.channels), Bus(last.result.format, last.lanes, head.output_scale)
        return cls(Dut("sq_cnn3", cnn3.parameters(head, leaves)), source, result, *buses, 4 * source.pixels)

    @classmethod
    def of_blocks(cls, dut: Dut, *blocks: Block) -> Datapath:
        first, last = blocks[0], blocks[-1]
        buses = Bus(first.source.format, first.lanes), Bus(last.result.format, last.out_lanes)
        return cls(dut, first.source, last.result, *buses, latency=sum(block.clocks for block in blocks))

    @property
    def in_frame(self) -> int:
        """Beats a frame in."""
        return self.source.pixels * self.source.channels // self.in_bus.lanes

    @property
    def out_frame(self) -> int:
        """Beats a frame out."""
        return self.result.pixels * self.result.channels // self.out_bus.lanes

    @property
    def patience(self) -> int:
        """The clocks without a beat after which it has hung."""
        return 2 * (self.latency + _PIPELINE_CLOCKS)

    def to_lanes(self, codes: np.ndarray) -> np.ndarray:
        """What the input bus carries for these frames."""
        return codes

    def from_lanes(self, lanes: np.ndarray, frames: int) -> np.ndarray:
        """The maps in what the output bus carried."""
        return lanes.reshape(frames, *self.result.shape)

    def prepare(self, options: Options) -> None:
        harness.prepare(self.dut, self.in_bus, self.out_bus, options)

    def run(self, codes: np.ndarray, options: Options, frames: int | None = None, **settings: Any) -> Result:
        """Stream codes [frames, rows, columns, channels], with `harness.stream`'s settings.

        The result's codes are maps too. For malformed input, give `last` and the number of `frames`.
        """
        frames = frames or len(codes)
        drain = min(self.patience // 2, 1000)
        settings = {"patience": self.patience, "drain": drain, "in_frame": self.in_frame} | settings
        settings |= {"out_beats": frames * self.out_frame, "out_frame": self.out_frame}
        result = harness.stream(
            self.dut, self.in_bus, self.out_bus, self.to_lanes(codes), options, **settings
        )
        if self.dut.has_port("m_axis_tlast") and self.dut.has_port("frame_error"):
            wrong = np.flatnonzero(result.last != (np.arange(1, len(result.last) + 1) % self.out_frame == 0))
            if len(wrong):
                raise SimulationError(
                    options.explain(f"{self.dut.module}: tlast is wrong on beat {wrong[0]}")
                )
            if result.frame_errors and "last" not in settings:
                raise SimulationError(options.explain(f"{self.dut.module}: frame_error rose on good frames"))
        return replace(result, codes=self.from_lanes(result.codes, frames))
