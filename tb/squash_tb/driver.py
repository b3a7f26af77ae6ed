"""Drivers, for cocotb tests: the clock and reset, a stream's source, and a stream's back-pressure."""

import random
from typing import Any

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

from .bus import Bus

PERIOD_NS = 10


async def reset(dut: Any) -> None:
    """Start the clock, and return just after the last edge of a reset. Both streams are idle."""
    dut.rst.value = 1
    dut.s_axis_tvalid.value = 0
    dut.m_axis_tready.value = 0
    Clock(dut.clk, PERIOD_NS, "ns").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0


class StreamDriver:
    """Offers beats on an AXI4-Stream input. Between beats, it idles on each clock with chance `idle`."""

    def __init__(self, dut: Any, prefix: str, bus: Bus, idle: float = 0.0) -> None:
        self.clk, self.bus, self.idle = dut.clk, bus, idle
        self.data, self.valid, self.ready = (dut[f"{prefix}_t{name}"] for name in ("data", "valid", "ready"))
        self.last = getattr(dut, f"{prefix}_tlast", None)

    async def send(self, *frames: np.ndarray) -> None:
        """Send each frame's codes, `bus.lanes` a beat, with tlast on its last beat."""
        for frame in frames:
            words = self.bus.pack(frame)
            for number, word in enumerate(words, start=1):
                await self._offer(int.from_bytes(word.tobytes(), "little"), last=number == len(words))

    async def _offer(self, word: int, last: bool) -> None:
        while random.random() < self.idle:
            await RisingEdge(self.clk)
        self.data.value = word
        self.valid.value = 1
        if self.last is not None:
            self.last.value = int(last)
        await RisingEdge(self.clk)
        while not self.ready.value:
            await RisingEdge(self.clk)
        self.valid.value = 0


async def drive_ready(dut: Any, prefix: str, busy: float = 0.0) -> None:
    """Take beats from an AXI4-Stream output, refusing on each clock with the chance `busy`."""
    while True:
        dut[f"{prefix}_tready"].value = int(random.random() >= busy)
        await RisingEdge(dut.clk)
