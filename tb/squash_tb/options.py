"""How to run a simulation."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from squash_model.errors import SquashError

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

    def __post_init__(self) -> None:
        if self.simulator not in SIMULATORS:
            raise SquashError(f"unknown simulator {self.simulator!r}: choose {' or '.join(SIMULATORS)}")
        if not 0 <= self.seed < 2**31 - 1:
            raise SquashError(f"the seed must be from 0 to {2**31 - 2}, not {self.seed}")

    def explain(self, failure: str) -> str:
        """A failure, followed by what it takes to see it again."""
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        replay = self.replay or (test and f"SEED={self.seed} WAVES=1 .venv/bin/pytest {shlex.quote(test)}")
        lines = [failure, f"simulator {self.simulator}, seed {self.seed}"]
        return "\n".join([*lines, f"replay with waves: {replay}"] if replay else lines)
