"""When each pixel of a frame passes a point, in steady state, and the buffers that keep it so.

Times are for one frame, and repeat every `period` clocks. If every buffer can hold what these times put
into it, that schedule is possible. The hardware acts as early as it can, so it keeps the period too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import ceil

import numpy as np

from ..graph import Map, Window

_SLACK = 1e-6  # against rounding, in clocks
_PART = 1 << 18  # pixels that are looked up at once
_FIFO_CLOCKS = 2  # for which a FIFO keeps even a pixel that need not wait
_SPARE_PIXELS = 2  # in a FIFO where branches meet: one on its way in, and one for the times' roughness


def count_up_to(marks: np.ndarray, period: float, limits: np.ndarray) -> np.ndarray:
    """How many of the sorted `marks`, repeated every `period`, are at most each limit."""
    frames = (limits - marks[0]) // period
    within = np.searchsorted(marks, (limits - frames * period).astype(marks.dtype), "right")
    return within + frames.astype(int) * len(marks)


@dataclass(frozen=True)
class Steps:
    """A module's work on one frame, as a series of steps."""

    clocks: np.ndarray  # of each step
    takes: np.ndarray  # for each pixel in, the step that takes it; past the end if none needs it
    gives: np.ndarray  # for each pixel out, the step that gives it; those past the end lie in the next frame

    @classmethod
    def one_for_one(cls, pixels: int, clocks: int) -> Steps:
        each = np.arange(pixels, dtype=np.int32)
        return cls(np.broadcast_to(clocks, pixels), each, each)

    @property
    def closed_clocks(self) -> int:
        """Those of a frame in which the module is busy, but takes nothing."""
        taking = self.takes[self.takes < len(self.clocks)]
        open_clocks = self.clocks[taking].sum()
        return int(self.clocks.sum() - open_clocks)

    def needs(self) -> np.ndarray:
        """For each pixel out, how many must have come in, if another frame follows."""
        frames, within = np.divmod(self.gives, len(self.clocks))
        return np.searchsorted(self.takes, within, "right").clip(min=1) + frames * len(self.takes)

    def starts(self, times: np.ndarray, period: float) -> np.ndarray:
        """When each step begins, if the pixels are complete at `times` and a frame comes every `period`."""
        ready = np.full(len(self.clocks) + 1, -np.inf)
        ready[self.takes] = times
        ready = ready[:-1]
        ready[0] = max(ready[0], times[0])
        before = np.cumsum(self.clocks)
        before -= self.clocks
        # Each step is as late as the latest so far. The arrays are long, so they are changed in place.
        ready -= before
        np.maximum.accumulate(ready, out=ready)
        ready.clip(min=ready[-1] + self.clocks.sum() - period, out=ready)
        ready += before
        return ready

    def alone(self, times: np.ndarray) -> np.ndarray:
        """When each pixel out is complete, if no frame comes before or after."""
        ends = self.starts(times, np.inf) + self.clocks
        flushing = ends[-1] + np.cumsum(self.clocks[: max(self.gives[-1] + 1 - len(ends), 0)])
        return np.concatenate([ends, flushing])[self.gives]


@dataclass(frozen=True)
class Pace:
    period: int
    times: np.ndarray  # when each pixel is complete, but for `delay`
    duration: float  # the least time that a pixel takes to pass
    delay: float = 0  # It matters only where branches meet.

    @classmethod
    def even(cls, period: int, pixels: int) -> Pace:
        return cls(period, np.arange(1, pixels + 1) * (period / pixels), period / pixels)

    def later(self, clocks: float) -> Pace:
        return replace(self, delay=self.delay + clocks)

    def backlog(self, leaving: np.ndarray) -> int:
        """The most pixels that are complete and wait, just before the moment at which one is `leaving`."""
        parts = np.array_split(np.arange(len(leaving), dtype=np.int32), ceil(len(leaving) / _PART))
        waiting = (count_up_to(self.times, self.period, leaving[part] - _SLACK) - part for part in parts)
        return max(0, *(int(each.max()) for each in waiting))

    def through(self, steps: Steps) -> tuple[Pace, int]:
        """The pace after a module, and how many pixels a FIFO before it must hold."""
        starts = steps.starts(self.times, self.period)
        waiting, slowest = self.backlog(starts[steps.takes]), float(steps.clocks.max())
        held = waiting + 1 if waiting or slowest > self.duration + _SLACK else 0
        if waiting:
            held = max(held, self.backlog(starts[steps.takes] + _FIFO_CLOCKS))
        starts += steps.clocks
        return self._after(starts, steps, max(slowest, 1 if held else self.duration)), held

    def driving(self, steps: Steps) -> Pace:
        """The pace after a module whose input waits for it, so that it can spread its steps evenly."""
        stretch = self.period / steps.clocks.sum()
        return self._after(np.cumsum(steps.clocks) * stretch, steps, float(steps.clocks.min() * stretch))

    def _after(self, ends: np.ndarray, steps: Steps, duration: float) -> Pace:
        times = ends.take(steps.gives, mode="wrap")
        times[steps.gives >= len(ends)] += self.period
        return replace(self, times=times, duration=duration)

    def reading(self, source: Map, window: Window) -> tuple[int, float]:
        """The rows that a folded engine must keep, if it spreads its own evenly, and when it begins."""
        handover = 6  # clocks from a row's last word to its use, and from its last use to its reuse
        rows = self.times.reshape(source.rows, source.columns)
        tops, bottoms = rows_read(source, window)
        row_time = self.period / len(tops)
        first = (rows[bottoms, -1] - np.arange(len(tops)) * row_time).max() + handover
        reading = np.floor((rows[:, 0] - self.duration - first) / row_time).astype(int)
        frames, within = np.divmod(reading, len(tops))
        oldest = frames * source.rows + tops[within].clip(min=0)
        kept = max(ceil((np.arange(source.rows) - oldest).max()) + 1, min(window.extent[0], source.rows))
        return kept, first + self.delay


def rows_read(source: Map, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each row of windows, which may be above the map, and its last row on the map."""
    tops = np.arange(window.positions(source)[0]) * window.stride[0] - window.pads[0]
    return tops, np.minimum(tops + window.extent[0], source.rows) - 1


def meet(paces: Sequence[Pace], lags: Sequence[int], steps: Steps) -> tuple[Pace, list[int]]:
    """The pace after a module with several inputs, each `lags` clocks away, and the FIFO that each needs.

    An input of one pixel is taken by a frame's first step.
    """
    period = paces[0].period
    arrivals = (pace.times + pace.delay + lag for pace, lag in zip(paces, lags, strict=True))
    ends = steps.starts(reduce(np.maximum, arrivals), period) + steps.clocks
    depths = [pace.backlog(ends[: len(pace.times)] - pace.delay) + _SPARE_PIXELS for pace in paces]
    return Pace(period, ends, float(steps.clocks.max())), depths
