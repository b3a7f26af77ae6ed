"""cocotb tests that pass, fail and break on purpose, for the launcher's own tests."""

from pathlib import Path

import cocotb
from cocotb.triggers import Timer


@cocotb.test()
async def read_y(dut):
    await Timer(5, "ns")
    Path("y.txt").write_text(str(dut.y.value))


@cocotb.test()
async def wrong(dut):
    await Timer(1, "ns")
    assert dut.y.value == 200, "y is not 200"


@cocotb.test()
async def cannot_start(dut, missing_argument):
    assert missing_argument
