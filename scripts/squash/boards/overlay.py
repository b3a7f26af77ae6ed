"""The host's side of the overlay's protocol."""

from dataclasses import asdict

import numpy as np

from squash_model.errors import SquashError
from squash_model.overlay import fit_for
from squash_model.overlay.commands import Status
from squash_model.targets.boards import Board
from squash_tb.dut import Dut
from squash_tb.overlay import OverlayDatapath

from ..design import Design
from .link import Link
from .shell import Core

_REFUSALS: dict[int, str] = {
    Status.DAMAGED: "refused the program, which is damaged or is for another overlay",
    Status.OVERDUE: "gave up on a program that did not end",
}


def overlay_core(board: Board) -> Core:
    """It depends on the board alone, and so does its bitstream."""
    size, clock_mhz = fit_for(board.device.name)
    return Core(Dut("sq_overlay", size.parameters), min(clock_mhz, board.clock_mhz), size.family)


class Overlay:
    def __init__(self, design: Design, board: Board) -> None:
        overlay, datapath = design.manifest["overlay"], design.datapath
        assert isinstance(datapath, OverlayDatapath)
        if overlay["size"] != asdict(fit_for(board.device.name).size):
            raise SquashError(
                f"{design.folder} is a program for the overlay on the {overlay['board']}, which is not "
                f"the one on the {board.name}: compile it again, with that board after --overlay"
            )
        self.core, self._datapath = overlay_core(board), datapath

    def start(self, link: Link) -> None:
        self.send(link, self._datapath.image)

    def run(self, link: Link, codes: np.ndarray) -> np.ndarray:
        path, answers = self._datapath, bytearray()
        for frame in path.frames.pack(codes):
            self.send(link, frame.tobytes())
            answers += link.exchange(b"", path.frames.result.size, path.patience)
        results = path.frames.result.unpack(np.frombuffer(answers, np.uint8).reshape(len(codes), -1))
        return results.reshape(len(codes), *path.result.shape)

    def send(self, link: Link, data: bytes) -> None:
        """A program or a frame, which the overlay must call good."""
        status = link.exchange(data, 1, self._datapath.patience)[0]
        if status != Status.GOOD:
            refusal = _REFUSALS.get(status, f"replied {status:#04x}, which is no status")
            raise SquashError(f"the overlay on {link.name} {refusal}: compile the design again")
