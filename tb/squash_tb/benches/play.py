"""Starts sq_harness, waits for its end, and saves its counters."""

import json
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import RisingEdge, Timer

COUNTERS = ("verdict", "clocks", "sent", "received", "frame_errors", "fewest_held")


@cocotb.test()
async def play(harness: Any) -> None:
    await Timer(1, "ns")
    harness.start.value = 1
    await RisingEdge(harness.done)
    await Timer(10, "ns")
    Path("counters.json").write_text(json.dumps({name: int(harness[name].value) for name in COUNTERS}))
