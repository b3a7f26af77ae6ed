"""The one way to run another program. Nothing that it starts outlives the call, however the call ends."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

_GUARD = Path(__file__).with_name("guard.py")
_MAXRSS_PER_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)
# The lifelines (see guard.py) of the `threads` blocks that this thread works for.
_lifelines: ContextVar[tuple[int, ...]] = ContextVar("lifelines", default=())


@dataclass(frozen=True)
class Usage:
    """What a program and its children took."""

    seconds: float  # of CPU time
    megabytes: float  # the largest process's peak


@dataclass(frozen=True)
class Finished:
    """How a program ended."""

    status: int  # minus the signal's number, if one stopped it
    log: str  # its output and its errors
    usage: Usage


def run(
    command: Sequence[str | Path],
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
    *,
    capture: bool = True,
    timeout: float | None = None,
    heartbeat: Path | None = None,
) -> Finished:
    """Run `command` in `folder` to its end, or raise TimeoutError after `timeout` seconds.

    The time starts again whenever the file `heartbeat` grows.
    Without `capture` it writes to our own output.
    """
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as report:
        lifeline, held = os.pipe()
        lifelines = (lifeline, *_lifelines.get())
        arguments = [str(report.fileno()), ",".join(map(str, lifelines)), *command]
        guard = None
        try:
            guard = subprocess.Popen(
                [sys.executable, "-I", "-S", _GUARD, *arguments],
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=log if capture else None,
                stderr=log if capture else None,
                pass_fds=(report.fileno(), *lifelines),
                start_new_session=True,
            )
            if not _wait(guard, timeout, heartbeat):
                raise TimeoutError(f"{Path(command[0]).name} did not end in {timeout:g} s")
        finally:
            os.close(held)
            os.close(lifeline)
            if guard:
                guard.wait()
        log.seek(0)
        report.seek(0)
        status, seconds, peak = map(float, report.read().split() or (guard.returncode, 0, 0))
        usage = Usage(round(seconds, 2), round(peak / _MAXRSS_PER_MEGABYTE, 1))
        return Finished(int(status), log.read().decode(errors="replace"), usage)


def _wait(process: subprocess.Popen, timeout: float | None, heartbeat: Path | None) -> bool:
    """Whether it ended in time."""
    beats, since = 0, time.monotonic()
    while timeout is None or time.monotonic() - since < timeout:
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout and min(timeout, 1))
            return True
        if heartbeat and heartbeat.exists() and heartbeat.stat().st_size > beats:
            beats, since = heartbeat.stat().st_size, time.monotonic()
    return False


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool of threads that may call `run`. Leaving the block stops their programs."""
    lifeline, held = os.pipe()
    pool = ThreadPoolExecutor(count, initializer=_lifelines.set, initargs=((lifeline, *_lifelines.get()),))
    try:
        yield pool
    finally:
        os.close(held)
        pool.shutdown(cancel_futures=True)
        os.close(lifeline)
