"""How to run a simulation."""

import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from squash_model import paths
from squash_model.errors import SquashError

from .waves import ANNOUNCEMENT

SIMULATORS = ("verilator", "icarus")


@dataclass(frozen=True)
class Options:
    """WAVES and SEED in the environment set the defaults, so that any test can be replayed."""

    simulator: str = "verilator"
    waves: bool = field(default_factory=lambda: os.environ.get("WAVES", "0") not in ("", "0"))
    coverage: bool = False  # Verilator's line and toggle counts, one file a run in `out`/coverage
    seed: int = field(default_factory=lambda: int(os.environ.get("SEED") or 1))
    out: Path = Path("build/waves")  # where waves and coverage go
    label: str = ""  # the name of the wave files; by default, the module's
    plusargs: tuple[str, ...] = ()  # for the design, at run time
    replay: str = ""  # the command that runs this simulation again with waves
    diagnose: bool = True  # play a failure again, to record its waves
    period: int = 10  # of the harness's clock, in ns; even
    # For a core whose X outputs are counted, 0 or 1. Verilator starts unset bits at that value, not at
    # random, and draws other bits for an assigned X with each. A $readmem file may then be short.
    x_as: int | None = None
    watchdog: float | None = None  # seconds for which the design may leave its file `heartbeat` as it is

    def __post_init__(self) -> None:
        if self.simulator not in SIMULATORS:
            raise SquashError(f"unknown simulator {self.simulator!r}: choose {' or '.join(SIMULATORS)}")
        if not 0 <= self.seed < 2**31 - 1:
            raise SquashError(f"the seed must be from 0 to {2**31 - 2}, not {self.seed}")

    def explain(self, failure: str) -> str:
        """A failure, followed by what it takes to see it again."""
        replay = self.replay or self._own_command()
        if ANNOUNCEMENT in failure:  # The replay will record those again, far sooner than the whole run.
            replay = re.sub(r"(?<=\d) WAVES=1(?= )| WAVES=1$| --waves$", "", replay, count=1)
        lines = [failure, f"simulator {self.simulator}, seed {self.seed}"]
        return "\n".join([*lines, f"replay with waves: {replay}"] if replay else lines)

    def _own_command(self) -> str:
        """The test or the script that is running."""
        if test := os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]:
            pytest = (
                [".venv/bin/pytest"] if Path.cwd() == paths.CHECKOUT else [sys.executable, "-m", "pytest"]
            )
            return f"SEED={self.seed} WAVES=1 {shlex.join([*pytest, test])}"
        if Path(sys.argv[0]).is_file():
            return f"SEED={self.seed} WAVES=1 {shlex.join([sys.executable, *sys.orig_argv[1:]])}"
        return ""
