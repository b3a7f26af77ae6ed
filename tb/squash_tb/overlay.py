"""Whole frames through an overlay's RTL: its program first, and then the frames, as one stream of bytes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from squash_model.fixed import Format
from squash_model.graph import Graph
from squash_model.overlay import Size, compile_program
from squash_model.overlay.commands import Status
from squash_model.overlay.frames import Frames

from . import harness
from .frames import Datapath
from .harness import Bus, Result
from .launcher import Dut, Options, SimulationError
from .primitives import with_primitives

BYTES = Bus(Format(8, signed=False), 1)


def engine(size: Size) -> Dut:
    """sq_overlay, ready to simulate."""
    dut = Dut("sq_overlay", size.parameters)
    return dut if size.family == "portable" else with_primitives(dut, size.family)


@dataclass(frozen=True)
class OverlayDatapath(Datapath):
    image: bytes
    frames: Frames

    @classmethod
    def of_network(cls, network: Graph, size: Size) -> OverlayDatapath:
        program, ends = compile_program(network, size), (network.input, network.maps[-1])
        return cls(engine(size), *ends, BYTES, BYTES, program.clocks_per_frame, program.image, program.frames)

    def run(self, codes: np.ndarray, options: Options, frames: int | None = None, **settings: Any) -> Result:
        """The result's `frame_ends` count from the end of the loading."""
        result, answers, clocks = self._stream(codes, options, **settings)
        maps = self.frames.result.unpack(answers).reshape(len(codes), *self.result.shape)
        return replace(result, codes=maps, frame_ends=clocks[:, -1])

    def working_clocks(self, codes: np.ndarray, options: Options) -> tuple[int, np.ndarray]:
        """The clocks until one frame's answer begins, less one for each byte in; and its output codes."""
        _, answers, clocks = self._stream(codes[None], options)
        maps = self.frames.result.unpack(answers).reshape(self.result.shape)
        return int(clocks[0, 0]) - self.frames.source.size, maps

    def _stream(
        self, codes: np.ndarray, options: Options, **settings: Any
    ) -> tuple[Result, np.ndarray, np.ndarray]:
        """The harness's result, each answer's bytes, and the clocks of its status and of those bytes."""
        data = np.concatenate([np.frombuffer(self.image, np.uint8), self.frames.pack(codes).ravel()])
        beats = 1 + len(codes) * (1 + self.frames.result.size)
        settings = {"patience": self.patience, "out_beats": beats, "out_frame": 1} | settings
        result = harness.stream(self.dut, BYTES, BYTES, data[:, None], options, **settings)
        replies = result.codes[1:].reshape(len(codes), -1)
        if result.codes[0, 0] != Status.GOOD or (replies[:, 0] != Status.GOOD).any():
            raise SimulationError(options.explain(f"{self.dut.module}: a reply does not begin with GOOD"))
        return result, replies[:, 1:], (result.frame_ends[1:] - result.frame_ends[0]).reshape(len(codes), -1)
