"""Runs one of the flow's programs in a folder, and measures it."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from squash_model.errors import SquashError
from squash_tb import tools

_MAXRSS_PER_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)
_LOG_TAIL_LINES = 5


@dataclass(frozen=True)
class Usage:
    """What a program and its children took."""

    seconds: float  # of CPU time
    megabytes: float  # the largest process's peak


def run_program(name: str, command: Sequence[str | Path], folder: Path) -> Usage:
    """Run `command`, logging to `name`.log in `folder`. A failure raises with the log's error lines."""
    log = folder / f"{name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=tools.environment("yosys"),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode < 0:
        raise SquashError(f"{name} was stopped by signal {-process.returncode}: is memory short?")
    if process.returncode:
        if illegal := re.search(r"sq_error_(\w+)", log.read_text(errors="replace")):
            raise SquashError(f"illegal parameter: {illegal[1]}")
        lines = log.read_text(errors="replace").splitlines()
        errors = [line for line in lines if re.search(r"\b(ERROR|Error):", line)] or lines
        raise SquashError(f"{name} failed: " + "\n".join(errors[-_LOG_TAIL_LINES:]))
    return Usage(round(used.ru_utime + used.ru_stime, 2), round(used.ru_maxrss / _MAXRSS_PER_MEGABYTE, 1))
