"""Gets a Dut into Yosys, and runs a script on it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from squash_model import rtl
from squash_model.errors import SquashError
from squash_tb import tools
from squash_tb.dut import Dut

from ..processes import Usage
from .programs import run_program

_HOLDER = "squash_parameters"
# Yosys only warns of these, then drops the logic behind the wire, which makes a wrong netlist look small.
_BROKEN = (
    "is implicitly declared|is used but has no driver|Driver-driver conflict|multiple conflicting drivers"
)


@dataclass(frozen=True)
class Port:
    """One port of a module."""

    name: str
    direction: str
    width: int


def run_yosys(script: Iterable[str], folder: Path, name: str = "yosys") -> Usage:
    (folder / f"{name}.ys").write_text("\n".join(script) + "\n")
    return run_program(name, [tools.find("yosys"), "-q", "-e", _BROKEN, "-s", f"{name}.ys"], folder)


def elaborate(dut: Dut, folder: Path, read_options: str = "") -> list[str]:
    """Write the Dut's files into `folder`. The commands returned leave it as the top, with its parameters.

    Yosys's own `chparam` takes neither negative nor very wide values, so a throwaway parent sets them.
    """
    sources = [file.name for file in dut.stage(folder)]
    for name in [dut.module, *sources, *(define.replace("=", "_") for define in dut.defines)]:
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise SquashError(f"Yosys cannot be given the name {name!r}: use letters, digits and _ . + -")
    verilog = " ".join(sources)
    if any(name.endswith(".sv") for name in sources):
        read_options += " -sv"
    options = " ".join([read_options, *(f"-D{define}" for define in dut.defines)])
    overrides = f"#(\n{rtl.parameter_list(dut.parameters)}\n)" if dut.parameters else ""
    (folder / f"{_HOLDER}.v").write_text(f"module {_HOLDER};\n{dut.module} {overrides} dut ();\nendmodule\n")
    return [
        f"read_verilog -defer {options} {verilog} {_HOLDER}.v",
        f"hierarchy -top {_HOLDER}",
        f"setattr -mod -set top 1 {_HOLDER}/dut %M",
        f"delete {_HOLDER}",
        f"rename -top {dut.module}",
    ]


def read_ports(listing: Path) -> tuple[Port, ...]:
    """The ports in a file that Yosys's `portlist` wrote."""
    found = re.findall(r"^(input|output|inout) \[(\d+):(\d+)\] (\S+)$", listing.read_text(), re.MULTILINE)
    return tuple(Port(name, way, abs(int(high) - int(low)) + 1) for way, high, low, name in found)
