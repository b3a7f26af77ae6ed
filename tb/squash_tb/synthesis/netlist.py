"""Synthesis for one FPGA family."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from squash_model import targets
from squash_model.errors import SquashError
from squash_tb import tools
from squash_tb.dut import Dut

from ..cache import cached_folder
from . import counting, yosys
from .counting import Area
from .yosys import Port


@dataclass(frozen=True)
class Netlist:
    """A flat module of one family's cells, in a gzipped RTLIL `file`."""

    module: str
    ports: tuple[Port, ...]
    area: Area
    file: Path


def synth_command(family: str, block_ram: bool | None = None, dsp: bool = False) -> str:
    """The Yosys command for a family, whose own record decides on block RAM unless `block_ram` does."""
    flow = targets.family(family).synthesis
    block_ram = flow.block_ram if block_ram is None else block_ram
    return flow.command + (flow.with_dsp if dsp else flow.without_dsp) + ("" if block_ram else " -nobram")


def synthesise(dut: Dut, family: str, *, block_ram: bool | None = None, dsp: bool = False) -> Netlist:
    """Map `dut` to a family's cells. `block_ram` and `dsp` let Yosys infer those blocks."""
    family, costs = targets.family(family).name, targets.family(family).synthesis.cells
    script = [
        # The step left out only names the cells, which is slow, and prints statistics.
        f"{synth_command(family, block_ram, dsp)} -top {dut.module} -run :check",
        "setattr -unset keep_hierarchy",
        "setattr -mod -unset keep_hierarchy",
        "flatten",
        "delete t:$scopeinfo",
        "blackbox =A:whitebox",
        "hierarchy -check",
        "opt_clean -purge",
        f"select {dut.module}",
        "tee -q -o ports.txt portlist",
        "write_rtlil -selected netlist.il.gz",
        "select -clear",
        "write_blif -noalias netlist.blif",
    ]

    def make(folder: Path, work: Path) -> None:
        try:
            usage = yosys.run_yosys([*yosys.elaborate(dut, work), *script], work)
        except SquashError as error:
            raise SquashError(f"{dut.module} does not synthesise for {family}: {error}") from None
        (folder / "area.json").write_text(
            json.dumps(asdict(counting.count(work / "netlist.blif", family, usage)))
        )
        for name in ("ports.txt", "netlist.il.gz", "yosys.log"):
            (work / name).rename(folder / name)

    folder = cached_folder("synthesis", [dut.digest, tools.version("yosys"), script, costs], make)
    counted = Area(**json.loads((folder / "area.json").read_text()))
    return Netlist(dut.module, yosys.read_ports(folder / "ports.txt"), counted, folder / "netlist.il.gz")


def area(dut: Dut, family: str, *, block_ram: bool | None = None, dsp: bool = False) -> Area:
    """The area of `dut` on a family, with the options of `synthesise`."""
    return synthesise(dut, family, block_ram=block_ram, dsp=dsp).area
