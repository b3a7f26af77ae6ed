"""When each pixel of a frame passes a point, in steady state, and the buffers that keep it so.

Times are for one frame, and repeat every `period` clocks. If every buffer can hold what these times put
into it, that schedule is possible. The hardware acts as early as it can, so it keeps the period too.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ..graph import Map, Window

_SLACK = 1e-6  # against rounding, in clocks


@dataclass(frozen=True)
class Steps:
    """A module's work on one frame, as a series of steps."""

    clocks: np.ndarray  # of each step
    takes: np.ndarray  # the steps that take a pixel
    gives: np.ndarray  # the steps that give one; those past the end lie in the next frame

    @classmethod
    def one_for_one(cls, pixels: int, clocks: int) -> "Steps":
        return cls(np.full(pixels, clocks), np.arange(pixels), np.arange(pixels))


@dataclass(frozen=True)
class Pace:
    period: int
    times: np.ndarray  # when each pixel is complete
    duration: float  # the least time that a pixel takes to pass

    @classmethod
    def even(cls, period: int, pixels: int) -> "Pace":
        return cls(period, np.arange(1, pixels + 1) * (period / pixels), period / pixels)

    def _repeated(self, times: np.ndarray, frames: int) -> np.ndarray:
        return (times + self.period * np.arange(frames)[:, None]).ravel()

    def through(self, steps: Steps) -> tuple["Pace", int]:
        """The pace after a module, and how many pixels a FIFO before it must hold."""
        ready = np.full(len(steps.clocks), -np.inf)
        ready[steps.takes] = self.times
        ready[0] = self.times[0]
        clocks = np.tile(steps.clocks, 2)
        before = np.cumsum(clocks) - clocks
        starts = (before + np.maximum.accumulate(self._repeated(ready, 2) - before))[
            len(ready) :
        ] - self.period

        arrivals = self._repeated(self.times, 3)
        arrived = np.searchsorted(arrivals, starts[steps.takes] - _SLACK)
        waiting = int((arrived - np.arange(len(self.times))).max())
        slowest = float(steps.clocks.max())
        held = waiting + 1 if waiting or slowest > self.duration + _SLACK else 0
        return self._after(starts + steps.clocks, steps, max(slowest, 1 if held else self.duration)), held

    def driving(self, steps: Steps) -> "Pace":
        """The pace after a module whose input waits for it, so that it can spread its steps evenly."""
        stretch = self.period / steps.clocks.sum()
        return self._after(np.cumsum(steps.clocks) * stretch, steps, float(steps.clocks.min() * stretch))

    def _after(self, ends: np.ndarray, steps: Steps, duration: float) -> "Pace":
        frames, within = np.divmod(steps.gives, len(ends))
        return Pace(self.period, ends[within] + frames * self.period, duration)

    def ram_rows(self, source: Map, window: Window) -> int:
        """The rows that a folded engine must keep, if it spreads its own rows evenly over the period."""
        handover = 6  # clocks from a row's last word to its use, and from its last use to its reuse
        rows = self.times.reshape(source.rows, source.columns)
        tops = np.arange(window.positions(source)[0]) * window.stride[0] - window.pads[0]
        row_time = self.period / len(tops)
        needed = rows[np.minimum(tops + window.kernel[0], source.rows) - 1, -1]
        first = (needed - np.arange(len(tops)) * row_time).max() + handover
        reading = np.floor((rows[:, 0] - self.duration - first) / row_time).astype(int)
        frames, within = np.divmod(reading, len(tops))
        oldest = frames * source.rows + tops[within].clip(min=0)
        return max(ceil((np.arange(source.rows) - oldest).max()) + 1, min(window.kernel[0], source.rows))
