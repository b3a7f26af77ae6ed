"""From a core to a bitstream that meets timing on a board."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from squash_model.errors import SquashError
from squash_model.targets import Device
from squash_model.targets.boards import Board
from squash_model.targets.pll import Clock
from squash_tb.synthesis.netlist import Netlist, synthesise

from ..progress import working
from ..synthesis import place
from . import shell
from .shell import Core

_ATTEMPTS = 5
_BACK_OFF = 0.04  # below a run's Fmax, for each miss: the next run is placed differently


@dataclass(frozen=True)
class Routed:
    bitstream: Path  # in the cache
    clock_mhz: float  # from the PLL
    fmax_mhz: float  # by nextpnr
    used: dict[str, int]  # the device's sites, by nextpnr's names
    log: Path  # nextpnr's, which lists the critical path


def room(board: Board) -> Device:
    """What the shell leaves of the board's FPGA."""
    part = board.device
    return replace(
        part,
        luts=part.luts - shell.SHELL_LUTS,
        flip_flops=part.flip_flops - shell.SHELL_FLIP_FLOPS,
        block_rams=part.block_rams - shell.SHELL_BLOCK_RAMS,
    )


def no_room(board: Board, short: str) -> place.DoesNotFit:
    return place.DoesNotFit(f"the design does not fit the {board.name} beside the serial link: {short}")


def core_netlist(core: Core, board: Board) -> Netlist:
    part = board.device
    with working(f"Synthesising for the {part.name}"):
        netlist = synthesise(core.dut, part.family.name, block_ram=True, dsp=part.dsps > 0)
    if short := netlist.area.beyond(room(board)):
        raise no_room(board, f"it needs {short}")
    return netlist


def first_clock(core: Core, board: Board) -> Clock:
    return board.clock(core.clock_mhz or board.clock_mhz)


def whole_netlist(core: Core, board: Board, clock: Clock) -> Path:
    """The core, the shell and the PLL, as nextpnr takes them."""
    top = shell.around_netlist(core, board, clock)
    return place.inside(top, core_netlist(core, board), board.device, block_ram=True)


def route(core: Core, board: Board) -> Routed:
    """Place and route at the highest clock, and after each miss again, a little below the Fmax reached."""
    clock, netlist = first_clock(core, board), core_netlist(core, board)
    pins = board.router.pin_file(shell.pins(board))
    for misses in range(1, _ATTEMPTS + 1):
        with working(f"Placing and routing for {clock.mhz:.4g} MHz"):
            options = ["--timing-allow-fail", "--freq", f"{clock.mhz:.4f}"]
            run = _placed(whole_netlist(core, board, clock), board, options, pins)
            timing = place.timing(board.device, netlist, [run])
            if timing.mhz >= clock.mhz:
                return Routed(
                    place.pack(run, board.device), clock.mhz, timing.mhz, timing.used, Path(timing.log)
                )
        lowest = board.clocks[-1]
        if clock == lowest:
            break
        clock = board.clock(max(timing.mhz * (1 - _BACK_OFF * misses), lowest.mhz))
    raise SquashError(
        f"the design misses timing on the {board.name}: it reaches {timing.mhz:.4g} MHz, and the lowest "
        f"clock is {lowest.mhz:.4g} MHz. Its critical path is in {timing.log}"
    )


def _placed(design: Path, board: Board, options: list[str], pins: str) -> Path:
    """LUTs and flip-flops share cells, so only placement shows whether a nearly full design fits."""
    try:
        return place.route(design, board.device, options, pins)
    except SquashError as error:
        if re.search("no BELs remaining|Failed to expand region|Unable to find legal placement", str(error)):
            raise no_room(board, f"its logic cannot be placed.\n{error}") from None
        raise
