"""The two plain testbenches in tb/ fail on wrong RTL, and work when copied elsewhere."""

import runpy
import shutil
import subprocess
import sys

import pytest

from squash_model import paths, rtl
from squash_tb.launcher import SimulationError

TB = paths.CHECKOUT / "tb"


@pytest.fixture
def break_rtl(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "RTL", shutil.copytree(paths.RTL, tmp_path / "rtl"))

    def edit(module, right, wrong):
        file = rtl.library()[module]
        assert right in file.read_text()
        file.write_text(file.read_text().replace(right, wrong))

    return edit


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "= s_axis_tdata[",
            "= 1 ^ s_axis_tdata[",
            r"first bad sample is \[\d+\] \(input -\d+\) at clock \d+",
        ),
        ("= s_axis_tdata[", "= 1'bx ^ s_axis_tdata[", "m_axis is X or Z at clock"),
        (".d(s_axis_tlast)", ".d(1'b0)", "tlast left its beat"),
        (".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)", "a waiting beat changed"),
        (".s_axis_tvalid(s_axis_tvalid)", ".s_axis_tvalid(1'b0)", "hung at clock"),
        (".s_axis_tvalid(s_axis_tvalid)", ".s_axis_tvalid(1'b1)", "beats came, where 1024"),
    ],
)
def test_the_units_testbench_fails_on_a_wrong_unit(break_rtl, right, wrong, message):
    break_rtl("sq_activation_axis", right, wrong)
    with pytest.raises(SimulationError, match=message):
        runpy.run_path(TB / "test_units.py")["simulate"]("shift_tanh", "icarus")


def test_the_datapaths_testbench_fails_on_a_wrong_pool(break_rtl):
    break_rtl("sq_pool_1d", "code > so_far", "code < so_far")
    with pytest.raises(SimulationError, match=r"first bad sample is .* at clock \d+"):
        runpy.run_path(TB / "test_datapath.py")["test_datapath"]("icarus")


def test_a_copy_runs_in_another_folder(tmp_path):
    shutil.copy(TB / "test_units.py", tmp_path / "test_mine.py")
    command = [sys.executable, "-m", "pytest", "-q", "test_mine.py::test_on_icarus[shift_tanh]"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout
