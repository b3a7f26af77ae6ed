"""Opens the link to a board, or to a simulation of one."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import serial

from squash_model.errors import SquashError
from squash_model.targets.boards import Board
from squash_tb import serial_port

from ..progress import working
from . import routing, shell
from .link import Link, Pace
from .shell import Core

SIM, SIM_NETLIST = "sim", "sim-netlist"
_SIM_BIT_TIME = 4 * 64  # the shortest, which saves most of the clocks
_SIM_SECONDS = 60
_USB_SECONDS = 0.25
_LEAST_CLOCKS_A_SECOND = 1e6
_POLL_SECONDS = 0.05
_LINE_BITS = 2 * 2 * 10  # for a byte of buffer: a request and a reply, with every byte escaped


@contextmanager
def connect(core: Core, board: Board, port: str) -> Iterator[Link]:
    """A link, not yet opened, through a serial device or one of the two simulations."""
    size = shell.buffer_bytes(board)
    with ExitStack() as stack:
        device = port
        pace = Pace(_USB_SECONDS + _LINE_BITS * size / board.baud, clocks_a_second=_LEAST_CLOCKS_A_SECOND)
        if port in (SIM, SIM_NETLIST):
            simulated = simulation(core, board, port)
            with working("Building the board's simulation"):
                device = stack.enter_context(simulated.running())
            pace = Pace(_SIM_SECONDS, clocks_a_request=simulated.quiet_clocks)
        line = stack.enter_context(_open(device, board.baud, pace.timeout))
        yield Link(line, port, shell.identity(core, board), size, pace)


def simulation(core: Core, board: Board, port: str) -> serial_port.Simulation:
    quiet = 4 * shell.buffer_bytes(board)  # enough for the power-on reset, and to empty the inbox
    if port == SIM:
        top = shell.around_source(core, board, _SIM_BIT_TIME)
        return serial_port.Simulation(top, _SIM_BIT_TIME, quiet)
    family = board.device.family
    if not family.synthesis.cell_models:
        raise SquashError(
            f"Yosys has no models of {family.name} block RAM, so use --port {SIM} for this board"
        )
    clock = routing.first_clock(core, board)
    top = serial_port.netlist_of(routing.whole_netlist(core, board, clock), shell.TOP, family.name)
    return serial_port.Simulation(top, shell.bit_time(board, clock), quiet)


def _open(device: str, baud: int, timeout: float) -> serial.Serial:
    try:
        return serial.Serial(device, baud, timeout=_POLL_SECONDS, write_timeout=timeout, exclusive=True)
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None)
        cause = (
            "another program has it" if number == errno.EAGAIN else os.strerror(number) if number else error
        )
        raise SquashError(f"cannot open the serial port {device}: {cause}") from None
