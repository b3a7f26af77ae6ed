"""Stands between squash and a program, and ends only when the program and all its descendants have.

Usage: guard.py REPORT LIFELINE,... PROGRAM ARGUMENT...
REPORT and each LIFELINE are file descriptors. A lifeline is a pipe that nobody writes to: it becomes readable
when squash closes the other end or dies, by whatever signal, and the program's process group is then killed.

A child's peak memory never reads below its parent's, so this small process also does the measuring.
"""

import _thread
import ctypes
import os
import select
import signal
import sys
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # Nothing of it is left alive.
        os.killpg(leader, signal.SIGKILL)


def kill_when_cut(leader: int, lifelines: list[int]) -> None:
    watch = select.poll()
    for lifeline in lifelines:
        watch.register(lifeline, select.POLLIN)
    watch.poll()
    kill_group(leader)


if __name__ == "__main__":
    report, lifelines, command = int(sys.argv[1]), [int(n) for n in sys.argv[2].split(",")], sys.argv[3:]
    for descriptor in (report, *lifelines):
        os.set_inheritable(descriptor, False)
    if sys.platform == "linux":  # Orphans come to us, because a container's first process may not reap them.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ignored_by_python = [signal.SIGPIPE, signal.SIGXFSZ]
    program = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=ignored_by_python)
    signal.signal(signal.SIGTERM, lambda *_: kill_group(program))
    _thread.start_new_thread(kill_when_cut, (program, lifelines))
    _, status, used = os.wait4(program, 0)
    kill_group(program)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-program, 0)
    seconds = used.ru_utime + used.ru_stime
    os.write(report, f"{os.waitstatus_to_exitcode(status)} {seconds} {used.ru_maxrss}".encode())
