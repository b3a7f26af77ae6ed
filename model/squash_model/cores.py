"""How much of the machine squash may use."""

import os
import sys

from .errors import SquashError


def jobs() -> int:
    """How many things to run at once: SQUASH_JOBS, or every core that this process may use."""
    if chosen := os.environ.get("SQUASH_JOBS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise SquashError(f"the number of jobs must be a whole number from 1 up, not {chosen!r}")
        return int(chosen)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
