"""Tells the user that a long step is under way."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 2
_REMINDER_SECONDS = 20


@contextmanager
def working(step: str) -> Iterator[None]:
    """Say nothing if the step is quick. Otherwise name it, and show the time that it has taken."""
    started, done = time.monotonic(), threading.Event()

    def remind() -> None:
        wait = _QUIET_SECONDS
        while not done.wait(wait):
            print(f"{step}... {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
            wait = _REMINDER_SECONDS

    threading.Thread(target=remind, daemon=True).start()
    try:
        yield
    finally:
        done.set()
