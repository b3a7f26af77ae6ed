"""The activation units' testbench: every input code through sq_activation_axis, scored against numpy.

Run it with `pytest tb/test_units.py`. pytest builds the RTL and starts a simulator, in which cocotb runs
`every_code`.
"""

from pathlib import Path
from typing import Any

import cocotb
import numpy as np
import pytest

from squash_model import units
from squash_model.fixed import Format
from squash_tb.driver import StreamDriver, drive_ready, reset
from squash_tb.harness import Bus
from squash_tb.launcher import Dut, Options, launch
from squash_tb.monitor import StreamMonitor
from squash_tb.scoreboard import Scoreboard

IN_W, IN_FRAC, OUT_FRAC = 10, 6, 8  # Q3.6 in; 8 fraction bits out
STEP = 2.0**-OUT_FRAC


@cocotb.test()
@cocotb.parametrize(stalls=[0.0, 0.3])
async def every_code(dut: Any, stalls: float) -> None:
    function = str(cocotb.plusargs["function"])
    unit = units.describe(function)
    source = Bus(Format(IN_W, signed=True))
    sink = Bus(unit.output_format(IN_W, IN_FRAC, OUT_FRAC))
    codes = np.arange(source.format.min, source.format.max + 1)

    await reset(dut)
    driver = StreamDriver(dut, "s_axis", source, idle=stalls)
    monitor = StreamMonitor(dut, "m_axis", sink)
    cocotb.start_soon(driver.send(codes))
    cocotb.start_soon(drive_ready(dut, "m_axis", busy=stalls))
    await monitor.wait_for(len(codes))
    outputs = monitor.codes[:, 0]

    scoreboard = Scoreboard()
    # Bit for bit against the model, and within the unit's promise of its method in floating point.
    expected = units.twin(function, codes, IN_W, IN_FRAC, OUT_FRAC)
    scoreboard.compare(expected, outputs, inputs=codes, clocks=monitor.clocks)
    scoreboard.measure(outputs * STEP, units.algorithm(function, codes * 2.0**-IN_FRAC))
    scoreboard.check(max_error=unit.steps * STEP)
    assert monitor.frame_ends == [len(codes)], "tlast left its beat"


def simulate(function: str, simulator: str) -> None:
    parameters = {"IN_W": IN_W, "IN_FRAC": IN_FRAC, "OUT_FRAC": OUT_FRAC}
    # For a module of your own, add sources=[Path("mine.v")].
    dut = Dut("sq_activation_axis", {"FUNCTION": function, **parameters})
    launch(dut, Path(__file__), Options(simulator, plusargs=(f"+function={function}",)))


@pytest.mark.parametrize("function", ["sigmoid", "tanh", "cri_sigmoid", "cri_derivative", "shift_tanh"])
def test_on_icarus(function: str) -> None:
    simulate(function, "icarus")


def test_on_verilator() -> None:
    simulate("sigmoid", "verilator")
