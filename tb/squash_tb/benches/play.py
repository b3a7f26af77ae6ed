"""Starts sq_harness, waits for its end, and saves its counters."""

import json
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import convert
from cocotb.triggers import RisingEdge, Timer

COUNTERS = ("verdict", "ticks", "moved_at", "clocks", "sent", "received", "frame_errors", "fewest_held")


async def pace(harness: Any, period: int) -> None:
    """Give the recorded clocks the times that they would have had if all before them had taken time too."""
    await Timer(int(cocotb.plusargs["dump_from"]) + period // 2 - 1, "ns")
    Clock(harness.pace, period, "ns", impl="gpi").start()


@cocotb.test()
async def play(harness: Any) -> None:
    period = int(cocotb.plusargs["period"])
    await Timer(1, "ns")
    harness.start.value = 1
    if json.loads(Path("data.json").read_text())["paced"]:
        cocotb.start_soon(pace(harness, period))
    await RisingEdge(harness.done)
    await Timer(period, "ns")
    counters = {name: int(harness[name].value) for name in COUNTERS}
    counters["period_steps"] = convert(period, "ns", to="step")
    Path("counters.json").write_text(json.dumps(counters))
