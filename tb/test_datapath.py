"""The datapath's testbench: frames through a small sq_cnn3, scored against the bit-exact numpy model.

Run it with `pytest tb/test_datapath.py`. pytest builds the RTL and starts a simulator, in which cocotb runs
`frames_back_to_back`.
"""

from pathlib import Path
from typing import Any

import cocotb
import numpy as np
import pytest

from squash_model.network.evaluate import evaluate
from squash_tb.cases.network_cases import small_cnn3_network
from squash_tb.driver import StreamDriver, drive_ready, reset
from squash_tb.frames import Datapath
from squash_tb.launcher import SIMULATORS, Options, launch
from squash_tb.monitor import StreamMonitor
from squash_tb.scoreboard import Scoreboard

NETWORK = small_cnn3_network()  # three layers of convolution, max pool and tanh, on 12x12 pixels
DATAPATH = Datapath.of_cnn3(NETWORK)  # sq_cnn3 with those weights, and the formats of its two streams
FRAMES = 4


@cocotb.test()
@cocotb.parametrize(stalls=[0.0, 0.3])
async def frames_back_to_back(dut: Any, stalls: float) -> None:
    pixels = NETWORK.input.format
    rng = np.random.default_rng(cocotb.RANDOM_SEED)
    frames = rng.integers(pixels.min, pixels.max + 1, (FRAMES, *NETWORK.input.shape))
    frames[0] = pixels.max

    await reset(dut)
    driver = StreamDriver(dut, "s_axis", DATAPATH.in_bus, idle=stalls)
    monitor = StreamMonitor(dut, "m_axis", DATAPATH.out_bus)
    cocotb.start_soon(driver.send(*frames))
    cocotb.start_soon(drive_ready(dut, "m_axis", busy=stalls))
    await monitor.wait_for(FRAMES * DATAPATH.out_frame)

    scoreboard = Scoreboard()
    scoreboard.compare(evaluate(NETWORK, frames), monitor.codes, clocks=monitor.clocks)
    scoreboard.check()
    assert monitor.frame_ends == [(n + 1) * DATAPATH.out_frame for n in range(FRAMES)], "tlast is misplaced"
    assert not dut.frame_error.value


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_datapath(simulator: str) -> None:
    # The weights are too long for a simulator's command line, so sq_cnn3 sits in a top with the same ports.
    top = DATAPATH.dut.inside("sq_ports", {"IN_W": DATAPATH.in_bus.width, "OUT_W": DATAPATH.out_bus.width})
    launch(top, Path(__file__), Options(simulator))
