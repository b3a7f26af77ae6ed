"""No program outlives the call that started it."""

import fcntl
import os
import signal
import subprocess
import sys
import time

import pytest

from squash_tb import processes
from squash_tb.parallel import run_all

# A program whose own child holds a lock for as long as it lives, as a compiler does under make.
HOLD = "import fcntl, time; f = open('lock', 'w'); fcntl.flock(f, 2); open('held', 'w'); time.sleep(60)"
FAMILY = ["sh", "-c", '"$0" -c "$1" & wait', sys.executable, HOLD]
ENDLESS_SIMULATION = """
from squash_tb.launcher import Dut, Options, launch
from squash_tb.parallel import run_all
body = 'f = $fopen("%s/held"); $fwrite(f, "."); $fflush(f); forever f = f + 1;'
dut = Dut("spin", {}, [], {"spin.v": f"module spin; integer f; initial begin {body} end endmodule"})
options = Options("icarus", plusargs=("+period=10",))
list(run_all(lambda _: launch(dut, "squash_tb.benches.play", options), [0]))
"""


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_free(lock):
    with lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("call", ["run(FAMILY)", "list(run_all(run, [FAMILY] * 3, jobs=1))"])
def test_a_signal_stops_the_program_and_its_children(tmp_path, number, call):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += "from squash_tb.processes import run; from squash_tb.parallel import run_all\n"
    script += f"FAMILY = {FAMILY!r}; {call}"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        wait_until((tmp_path / "held").exists)
        assert not is_free(tmp_path / "lock")
        parent.send_signal(number)
        parent.wait(30)
    wait_until(lambda: is_free(tmp_path / "lock"))


def test_a_simulator_that_never_yields_is_stopped(tmp_path):
    os.mkfifo(tmp_path / "held")
    with open(os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as from_simulator:
        with subprocess.Popen([sys.executable, "-c", ENDLESS_SIMULATION % tmp_path]) as parent:
            try:
                wait_until(lambda: from_simulator.read(1) == b".")
                assert from_simulator.read(1) is None
            finally:
                parent.terminate()
        wait_until(lambda: from_simulator.read(1) == b"")  # The pipe ends when the simulator does.


def test_one_failure_stops_the_other_jobs(tmp_path):
    def job(fails):
        if not fails:
            return processes.run(FAMILY, tmp_path)
        wait_until((tmp_path / "held").exists)
        raise ValueError("broken")

    with pytest.raises(ValueError, match="broken"):
        list(run_all(job, [True, False], jobs=2))
    assert is_free(tmp_path / "lock")
    assert processes.run(["true"]).status == 0


def test_what_a_program_leaves_running_is_stopped(tmp_path):
    script = '"$0" -c "$1" & until [ -e held ]; do sleep 0.02; done; echo out; echo error >&2; exit 3'
    done = processes.run(["sh", "-c", script, sys.executable, HOLD], tmp_path)
    assert (done.status, done.log) == (3, "out\nerror\n")
    assert is_free(tmp_path / "lock")


def test_a_time_limit():
    with pytest.raises(TimeoutError, match="sleep did not end"):
        processes.run(["sleep", "60"], timeout=0.1)
