"""Real worker processes on loopback, each with a working folder and a cache of its own."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

from squash_tb import tools


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


@contextmanager
def machine(folder, *arguments):
    """`python *arguments`, running in `folder`. What it prints goes to log.txt there."""
    folder.mkdir()
    environment = {**tools.environment(), "SQUASH_CACHE": str(folder / "cache"), "PYTHONUNBUFFERED": "1"}
    environment = {name: value for name, value in environment.items() if not name.startswith("PYTEST_")}
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def announced(folder, pattern):
    """What the machine in `folder` prints once it is listening."""
    return wait_for(lambda: re.search(pattern, (folder / "log.txt").read_text()))[1]


def builds(folder):
    """The designs that the machine in `folder` has begun to build or synthesise."""
    return [entry for name in ("builds", "synthesis") for entry in (folder / "cache").glob(f"{name}/*")]


@contextmanager
def killed_at_work(process, folder):
    """Kills the machine in `folder` as soon as it has begun its first job."""
    killer = threading.Thread(target=lambda: wait_for(lambda: builds(folder)) and process.kill(), daemon=True)
    killer.start()
    yield
    killer.join()
    assert process.wait(timeout=10) < 0
