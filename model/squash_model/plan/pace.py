"""When each pixel of a frame passes a point, in steady state, and the buffers that keep it so.

Times are for one frame, and repeat every `period` clocks. If every buffer can hold what these times put
into it, that schedule is possible. The hardware acts as early as it can, so it keeps the period too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from ..graph import Map, Window

_SLACK = 1e-6  # against rounding, in clocks
_PART = 1 << 18  # pixels that are looked up at once


def _parts(pixels: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + _PART, pixels)) for start in range(0, pixels, _PART))


@dataclass(frozen=True)
class Steps:
    """A module's work on one frame, as a series of steps."""

    clocks: np.ndarray  # of each step
    takes: np.ndarray  # the steps that take a pixel
    gives: np.ndarray  # the steps that give one; those past the end lie in the next frame

    @classmethod
    def one_for_one(cls, pixels: int, clocks: int) -> "Steps":
        each = np.arange(pixels, dtype=np.int32)
        return cls(np.broadcast_to(clocks, pixels), each, each)

    def starts(self, times: np.ndarray, period: float) -> np.ndarray:
        """When each step begins, if the pixels are complete at `times` and a frame comes every `period`."""
        ready = np.full(len(self.clocks), -np.inf)
        ready[self.takes] = times
        ready[0] = max(ready[0], times[0])
        before = np.cumsum(self.clocks)
        before -= self.clocks
        # Each step is as late as the latest so far. The arrays are long, so they are changed in place.
        ready -= before
        np.maximum.accumulate(ready, out=ready)
        ready.clip(min=ready[-1] + self.clocks.sum() - period, out=ready)
        ready += before
        return ready


@dataclass(frozen=True)
class Pace:
    period: int
    times: np.ndarray  # when each pixel is complete
    duration: float  # the least time that a pixel takes to pass

    @classmethod
    def even(cls, period: int, pixels: int) -> "Pace":
        return cls(period, np.arange(1, pixels + 1) * (period / pixels), period / pixels)

    def arrived(self, moments: np.ndarray) -> np.ndarray:
        """How many pixels are complete before each of `moments`, counted from this frame's first."""
        frames = (moments - _SLACK - self.times[0]) // self.period
        within = np.searchsorted(self.times, moments - _SLACK - frames * self.period)
        return within + frames.astype(int) * len(self.times)

    def through(self, steps: Steps) -> tuple["Pace", int]:
        """The pace after a module, and how many pixels a FIFO before it must hold."""
        starts = steps.starts(self.times, self.period)
        parts = _parts(len(self.times))
        waiting = max(int((self.arrived(starts[steps.takes[pixels]]) - pixels).max()) for pixels in parts)
        slowest = float(steps.clocks.max())
        held = max(waiting, 0) + 1 if waiting > 0 or slowest > self.duration + _SLACK else 0
        starts += steps.clocks
        return self._after(starts, steps, max(slowest, 1 if held else self.duration)), held

    def driving(self, steps: Steps) -> "Pace":
        """The pace after a module whose input waits for it, so that it can spread its steps evenly."""
        stretch = self.period / steps.clocks.sum()
        return self._after(np.cumsum(steps.clocks) * stretch, steps, float(steps.clocks.min() * stretch))

    def _after(self, ends: np.ndarray, steps: Steps, duration: float) -> "Pace":
        times = ends.take(steps.gives, mode="wrap")
        times[steps.gives >= len(ends)] += self.period
        return Pace(self.period, times, duration)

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
