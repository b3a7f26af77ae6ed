"""A core's area, with its parameters and ties as they were scored."""

import re
from dataclasses import replace
from pathlib import Path

from squash_model.errors import SquashError

from .. import tools
from ..cache import cached_folder
from ..dut import Dut
from ..synthesis import netlist
from ..synthesis.counting import Area
from ..synthesis.yosys import run_yosys
from .core import Core

TOP = "sq_core"
_SLANG_OPTIONS = "--single-unit --allow-use-before-declare --ignore-timing --ignore-assertions"


def area(core: Core, family: str) -> Area:
    """In logic alone, with no block RAM or DSP, so that LUTs can be compared."""
    dut = _tied(core)
    try:
        return netlist.area(dut, family, block_ram=False)
    except SquashError as error:  # Yosys's own reader knows only a part of SystemVerilog.
        try:
            return netlist.area(_through_slang(dut), family, block_ram=False)
        except SquashError:
            raise error from None


def _tied(core: Core) -> Dut:
    """A thin top with the ports that have a role, and the sources without their testbenches."""
    source, roles = core.source, core.wiring.roles
    outer = {f"port{n}": port for n, port in enumerate(source.ports) if port.name in roles}
    ports = ", ".join(f"{port.direction} wire [{port.width - 1}:0] {name}" for name, port in outer.items())
    instance = core.instance({**core.wiring.ties, **{port.name: name for name, port in outer.items()}})
    texts = dict(source.texts)
    for testbench in source.testbenches:
        module = re.compile(
            rf"^[ \t]*module\s+{re.escape(testbench)}\b.*?\bendmodule(\s*:\s*\w+)?", re.S | re.M
        )
        texts = {name: module.sub(lambda found: "\n" * found[0].count("\n"), t) for name, t in texts.items()}
    top = f"{TOP}.v" if source.old_keywords else f"{TOP}.sv"
    return Dut(
        TOP, {}, (), {**texts, top: f"module {TOP} ({ports});\n{instance}\nendmodule\n"}, source.defines
    )


def _through_slang(dut: Dut) -> Dut:
    def make(_: Path, scratch: Path) -> None:
        words = [*(f"-D{define}" for define in dut.defines), *(file.name for file in dut.stage(scratch))]
        read = f"read_slang --top {TOP} {_SLANG_OPTIONS}"
        run_yosys(
            [f"{read} {' '.join(words)}", "proc", "opt_clean", "write_verilog -noattr results/core.v"],
            scratch,
        )

    folder = cached_folder("slang", [dut.digest, tools.version("yosys")], make)
    return replace(dut, texts={"core.v": (folder / "core.v").read_text()}, defines=())
