"""A monitor, for cocotb tests: it watches one stream and drives nothing."""

from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge

from .bus import Bus


class StreamMonitor:
    """Records each beat that is taken on an AXI4-Stream port. An X or a broken handshake fails the test."""

    def __init__(self, dut: Any, prefix: str, bus: Bus) -> None:
        self.clk, self.prefix, self.bus = dut.clk, prefix, bus
        self.data, self.valid, self.ready = (dut[f"{prefix}_t{name}"] for name in ("data", "valid", "ready"))
        self.last = getattr(dut, f"{prefix}_tlast", None)
        assert len(self.data) == bus.width, f"{prefix}_tdata has {len(self.data)} bits, not {bus.width}"
        self.clock = 0  # counted from the monitor's start
        self.words: list[int] = []
        self.clocks: list[int] = []  # on which each beat was taken
        self.frame_ends: list[int] = []  # the number of beats so far, at each tlast
        cocotb.start_soon(self._watch())

    @property
    def codes(self) -> np.ndarray:
        """What was taken so far, [beats, lanes]."""
        size = -(-self.bus.width // 8)
        raw = b"".join(word.to_bytes(size, "little") for word in self.words)
        return self.bus.unpack(np.frombuffer(raw, np.uint8).reshape(-1, size))

    async def wait_for(self, beats: int, patience: int = 2000, drain: int = 50) -> None:
        """Wait for `beats`. Fail after `patience` clocks with no beat, or if more follow in `drain`."""
        started = self.clock
        while len(self.words) < beats:
            quiet = self.clock - max([started, *self.clocks[-1:]])
            assert quiet <= patience, f"hung at clock {self.clock}, after {len(self.words)} of {beats} beats"
            await RisingEdge(self.clk)
        await ClockCycles(self.clk, drain)
        assert len(self.words) == beats, f"{len(self.words)} beats came, where {beats} were expected"

    async def _watch(self) -> None:
        waiting = None  # the beat that was offered on the last clock, and not taken
        while True:
            await RisingEdge(self.clk)
            self.clock += 1
            beat = self._offered()
            assert waiting in (None, beat), f"{self.prefix}: a waiting beat changed at clock {self.clock}"
            waiting = None if self.ready.value else beat
            if beat and self.ready.value:
                word, last = beat
                self.words.append(word)
                self.clocks.append(self.clock)
                if last:
                    self.frame_ends.append(len(self.words))

    def _offered(self) -> tuple[int, bool] | None:
        try:
            if not self.valid.value:
                return None
            return int(self.data.value), self.last is not None and bool(self.last.value)
        except ValueError:
            raise AssertionError(f"{self.prefix} is X or Z at clock {self.clock}") from None
