"""Stands between squash and a program, and takes the program and all its descendants down with it.

Usage: guard.py REPORT LIFELINE,... PROGRAM ARGUMENT..., as the leader of a process group of its own.
REPORT and each LIFELINE are file descriptors. A lifeline is a pipe that nobody writes to: it becomes readable
when squash closes the other end or dies, by whatever signal.

A child's peak memory never reads below its parent's, so this small process also does the measuring.
"""

import _thread
import os
import select
import signal
import sys


def end_group_when_cut(lifelines: list[int]) -> None:
    watch = select.poll()
    for lifeline in lifelines:
        watch.register(lifeline, select.POLLIN)
    watch.poll()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    report, lifelines, command = int(sys.argv[1]), [int(n) for n in sys.argv[2].split(",")], sys.argv[3:]
    for descriptor in (report, *lifelines):
        os.set_inheritable(descriptor, False)
    _thread.start_new_thread(end_group_when_cut, (lifelines,))
    program = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ])
    _, status, used = os.wait4(program, 0)
    seconds = used.ru_utime + used.ru_stime
    os.write(report, f"{os.waitstatus_to_exitcode(status)} {seconds} {used.ru_maxrss}".encode())
    os.killpg(0, signal.SIGKILL)  # whatever the program left running
