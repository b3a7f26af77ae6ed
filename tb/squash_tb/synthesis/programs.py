"""Runs one of the flow's programs in a folder, and measures it."""

import re
from collections.abc import Sequence
from pathlib import Path

from squash_model.errors import SquashError

from .. import processes, tools
from ..processes import Usage

_LOG_TAIL_LINES = 5


def run_program(name: str, command: Sequence[str | Path], folder: Path) -> Usage:
    """Run `command`, logging to `name`.log in `folder`. A failure raises with the log's error lines."""
    done = processes.run(command, folder, tools.environment("yosys"))
    (folder / f"{name}.log").write_text(done.log)
    if done.status < 0:
        raise SquashError(f"{name} was stopped by signal {-done.status}: is memory short?")
    if done.status:
        if illegal := re.search(r"sq_error_(\w+)", done.log):
            raise SquashError(f"illegal parameter: {illegal[1]}")
        lines = done.log.splitlines()
        errors = [line for line in lines if re.search(r"\b(ERROR|Error):", line)] or lines
        raise SquashError(f"{name} failed: " + "\n".join(errors[-_LOG_TAIL_LINES:]))
    return done.usage
