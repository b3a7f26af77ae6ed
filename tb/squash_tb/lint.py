"""Verilator's lint."""

import subprocess
import tempfile
from pathlib import Path

from squash_model import rtl

from . import tools
from .dut import Dut


def lint(dut: Dut) -> str:
    """Every warning about `dut` as Verilog-2005. Empty if it is clean."""
    command = [
        str(tools.find("verilator")),
        "--lint-only",
        "-Wall",
        "--quiet",
        "--default-language",
        "1364-2005",
    ]
    command += ["--top-module", dut.module, *(f"-G{n}={rtl.literal(v)}" for n, v in dut.parameters.items())]
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        command += [source.name for source in dut.stage(Path(folder))]
        done = subprocess.run(
            command, cwd=folder, env=tools.environment("verilator"), capture_output=True, text=True
        )
    return (done.stderr or "Verilator failed") if done.returncode else ""
