import itertools
import socket
import threading
from contextlib import ExitStack
from functools import partial

import pytest

from squash.synthesis import area
from squash_model.errors import SquashError
from squash_tb import parallel
from squash_tb.dut import Dut
from squash_tb.parallel import run_all
from support.workers import announced, builds, killed_at_work, machine

REGISTER = """module register #(parameter W = 1) (input wire clk, input wire [W-1:0] d, output reg [W-1:0] q);
  always @(posedge clk) q <= d;
endmodule
"""


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch):
    monkeypatch.delenv("SQUASH_CLUSTER", raising=False)


def test_results_keep_their_order_when_the_first_item_ends_last():
    last_done = threading.Event()

    def square(number):
        if number == 0:
            assert last_done.wait(60)
        if number == 3:
            last_done.set()
        return number * number

    assert list(run_all(square, range(4), jobs=2)) == [0, 1, 4, 9]


def test_only_a_few_items_are_drawn_ahead():
    endless = itertools.count()
    results = run_all(abs, endless, jobs=2)
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    results.close()
    assert next(endless) < 16


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(run_all(lambda number: 1 / number, [2, 1, 0]))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(SquashError, match=f"no Dask scheduler answers at {address}"):
            list(run_all(abs, [1], cluster=address))


def test_a_dask_cluster_needs_no_shared_folder_and_survives_a_killed_worker(tmp_path):
    pytest.importorskip("distributed")
    source = tmp_path / "register.v"
    source.write_text(REGISTER)
    widths = list(range(1, 9))
    duts = [Dut("register", {"W": width}, [source]) for width in widths]
    assert all(dut.files for dut in duts)
    source.unlink()  # The workers cannot fetch it from here.

    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(
            machine(tmp_path / "scheduler", "-m", "dask", "scheduler", "--port", "0", *loopback)
        )
        address = announced(tmp_path / "scheduler", r"Scheduler at:\s+(\S+)")
        command = ["-m", "dask", "worker", address, "--nthreads", "1", "--no-nanny", *loopback]
        workers = {
            name: stack.enter_context(machine(tmp_path / name, *command)) for name in ("doomed", "other")
        }
        for name in workers:
            announced(tmp_path / name, r"Registered to:\s+(\S+)")

        with killed_at_work(workers["doomed"], tmp_path / "doomed"):
            areas = list(run_all(partial(area, family="cyclonev"), duts, cluster=address))

    assert [each.flip_flops for each in areas] == widths
    assert builds(tmp_path / "other")
