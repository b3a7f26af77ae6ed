"""A board in Verilator, behind a pseudo-terminal that any serial program can open."""

import os
import select
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from . import processes
from .cache import cached_folder
from .dut import VERILOG, Dut
from .launcher import Options, build, launch
from .primitives import with_primitives
from .synthesis.yosys import run_yosys

_PORT = "sq_serial_port"
_BURST = 4096


@dataclass(frozen=True)
class Simulation:
    """`top` is an sq_board_top. Its registers and RAMs start at random, unless they have power-up values."""

    top: Dut
    bit_time: int  # in 64ths of a clock
    quiet_clocks: int  # that it runs on for, after the line falls quiet

    @contextmanager
    def running(self) -> Iterator[str]:
        """The pseudo-terminal's path. If the simulation fails, it hangs up, and the error is raised."""
        dut = Dut(_PORT, {}, [VERILOG / f"{_PORT}.sv"], self.top.files, self.top.defines)
        options = Options(waves=False, diagnose=False, label="the board")
        build(dut, options)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="squash-")))
            pipes = {name: folder / name for name in ("from_host", "to_host")}
            for pipe in pipes.values():
                os.mkfifo(pipe)
            # Opened both ways, a pipe does not wait for its other end.
            from_host, to_host = (os.open(pipe, os.O_RDWR | os.O_NONBLOCK) for pipe in pipes.values())
            master, terminal = os.openpty()
            for descriptor in (from_host, to_host, terminal):
                stack.callback(os.close, descriptor)
            settings = {**pipes, "quiet": self.quiet_clocks, "bit_time": self.bit_time}
            options = replace(options, plusargs=tuple(f"+{name}={value}" for name, value in settings.items()))
            pool = stack.enter_context(processes.threads(2))
            simulation = pool.submit(launch, dut, "squash_tb.benches.serial_port", options)
            pool.submit(_relay, master, from_host, to_host, simulation)
            try:
                yield os.ttyname(terminal)
            finally:
                if simulation.done():
                    simulation.result()


def _relay(master: int, from_host: int, to_host: int, simulation: Future) -> None:
    """Like a real adapter, it drops what there is no room for."""
    os.set_blocking(master, False)
    digits = b""
    try:
        while not simulation.done():
            ready = select.select([master, to_host], [], [], 0.05)[0]
            with suppress(BlockingIOError):
                if master in ready:
                    burst = os.read(master, _BURST - 2)
                    os.write(from_host, len(burst).to_bytes(2) + burst)
                if to_host in ready:
                    digits += os.read(to_host, _BURST)
                    whole, digits = digits[: len(digits) & ~1], digits[len(digits) & ~1 :]
                    os.write(master, bytes.fromhex(whole.decode()))
    finally:
        os.close(master)


def netlist_of(design: Path, top: str, family: str) -> Dut:
    """The JSON that nextpnr takes, as Verilog with models of its cells."""
    script = [
        "read_json design.json",
        "splitnets",
        "opt_clean -purge",
        "write_verilog -noattr results/netlist.v",
    ]

    def make(_: Path, work: Path) -> None:
        shutil.copy(design, work / "design.json")
        run_yosys(script, work)

    verilog = (cached_folder("gates", [design, script], make) / "netlist.v").read_text()
    return with_primitives(Dut(top, {}, [VERILOG / f"sq_{family}_pll.v"], {"netlist.v": verilog}), family)
