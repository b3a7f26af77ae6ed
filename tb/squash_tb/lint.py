"""Verilator's lint."""

import tempfile
from pathlib import Path

from squash_model import rtl

from . import processes, tools
from .dut import Dut


def lint(dut: Dut) -> str:
    """Every warning about `dut` as Verilog-2005. Empty if it is clean."""
    command = [str(tools.find("verilator")), "--lint-only", "-Wall", "--quiet"]
    command += ["--default-language", "1364-2005"]
    command += ["--top-module", dut.module, *(f"-G{n}={rtl.literal(v)}" for n, v in dut.parameters.items())]
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        command += [source.name for source in dut.stage(Path(folder))]
        done = processes.run(command, Path(folder), tools.environment("verilator"))
    return (done.log or "Verilator failed") if done.status else ""
