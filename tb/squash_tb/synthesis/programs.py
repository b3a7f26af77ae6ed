"""Runs one of the flow's programs in a folder, and measures it."""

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
# A child's peak memory never reads below its parent's, so a small process stands between us and the program.
_MEASURE = """
import os, sys
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss, file=file)
"""


@dataclass(frozen=True)
class Usage:
    """What a program and its children took."""

    seconds: float  # of CPU time
    megabytes: float  # the largest process's peak


def run_program(name: str, command: Sequence[str | Path], folder: Path) -> Usage:
    """Run `command`, logging to `name`.log in `folder`. A failure raises with the log's error lines."""
    log, measures = folder / f"{name}.log", folder / f"{name}.usage"
    with log.open("wb") as output:
        subprocess.run(
            [sys.executable, "-I", "-S", "-c", _MEASURE, measures.name, *command],
            cwd=folder,
            env=tools.environment("yosys"),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            check=True,
        )
    status, seconds, peak = map(float, measures.read_text().split())
    if status < 0:
        raise SquashError(f"{name} was stopped by signal {-status:g}: is memory short?")
    if status:
        if illegal := re.search(r"sq_error_(\w+)", log.read_text(errors="replace")):
            raise SquashError(f"illegal parameter: {illegal[1]}")
        lines = log.read_text(errors="replace").splitlines()
        errors = [line for line in lines if re.search(r"\b(ERROR|Error):", line)] or lines
        raise SquashError(f"{name} failed: " + "\n".join(errors[-_LOG_TAIL_LINES:]))
    return Usage(round(seconds, 2), round(peak / _MAXRSS_PER_MEGABYTE, 1))
