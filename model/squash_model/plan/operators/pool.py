"""Max and average pools."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ...graph import Map
from ...ops.pool import Pool
from ...rtl import Parameters, window_parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric, bits_for
from ..glue import gearbox_cost
from ..pace import Steps

_FEW_WINDOWS = 4  # Up to this many open at once, a running result for each is the smaller way.


@dataclass(frozen=True, eq=False)
class PoolBlock(StageBlock[Pool]):
    dividers: int | None = None  # lanes out, where a mean of the whole map has fewer than go in
    sliding: tuple[bool, bool] = (False, False)  # whether each axis uses sq_pool_sliding
    complements: bool = False  # for bare carry chains
    module = "sq_pool"

    @property
    def out_lanes(self) -> int:
        return self.dividers or self.lanes

    @property
    def is_whole(self) -> bool:
        return self.stage.window.kernel == self.source.shape[:2] and not any(self.stage.window.pads)

    def open_windows(self, axis: int) -> int:
        window = self.stage.window
        return min((window.kernel[axis] - 1) // window.stride[axis] + 1, self.result.shape[axis])

    @property
    def role(self) -> str:
        return f"{self.stage.kind} pool"

    @property
    def multipliers(self) -> int:
        cells = self.stage.cells
        by_shift = cells & (cells - 1) == 0 and not any(self.stage.window.pads)
        return 0 if self.stage.kind != "average" or by_shift else self.out_lanes

    def _ends(self, axis: int) -> np.ndarray:
        """The cell on which sq_pool_1d gives each window."""
        window, size = self.stage.window, self.source.shape[axis]
        ends = np.arange(self.result.shape[axis]) * window.stride[axis] - window.pads[axis]
        ends += window.kernel[axis] - 1
        if not self.sliding[axis]:
            ends[-1] = min(ends[-1], max(size - 1, ends[-2] + 1 if len(ends) > 1 else 0))
        return ends

    @cached_property
    def _grid(self) -> tuple[int, int]:
        """Steps for each row of the map, and rows past its end."""
        rows, columns = self.source.shape[:2]
        return max(columns, int(self._ends(1)[-1]) + 1), max(int(self._ends(0)[-1]) + 1 - rows, 0)

    @property
    def _splitting(self) -> int:
        """Clocks for which the input waits while a frame's sums go to fewer dividers."""
        out_beats = self.source.channels // self.out_lanes
        return out_beats - self.beats if self.beats > 1 else max(out_beats - self.source.pixels, 0)

    @property
    def clocks(self) -> int:
        width, extra_rows = self._grid
        return (self.source.rows * width + extra_rows * self.result.columns) * self.beats + self._splitting

    @property
    def latency(self) -> int:
        kernel, kind = self.stage.window.kernel, self.stage.kind
        stages = [
            (bits_for(kernel[axis]) if kind == "max" else 2) if self.sliding[axis] else 1 for axis in (0, 1)
        ]
        splitter = 0 if self.out_lanes == self.lanes else 1 + self.lanes // self.out_lanes
        return sum(stages) - self.is_whole + splitter + (4 if kind == "average" else 0)

    def steps(self) -> Steps:
        (width, extra_rows), (rows, columns) = self._grid, self.source.shape[:2]
        cells = np.arange(rows * width, dtype=np.int32).reshape(rows, width)
        row_ends = self._ends(0)
        on_map = cells[row_ends[row_ends < rows]][:, self._ends(1)].ravel()
        past = cells.size + np.arange(extra_rows * self.result.columns).reshape(
            extra_rows, self.result.columns
        )
        gives = np.concatenate([on_map, past[row_ends[row_ends >= rows] - rows].ravel()])
        clocks = np.full(cells.size + past.size, self.beats, np.int32)
        clocks[-1] += self._splitting
        return Steps(clocks, cells[:, :columns].ravel(), gives)

    def parameters(self) -> Parameters:
        mean = {
            "AVERAGE": ("max", "average", "total").index(self.stage.kind),
            "EXTRA_BITS": self.result.format.width - self.source.format.width,
        }
        geometry = window_parameters(self.stage.window, self.source)
        return {
            **geometry,
            **self.input_parameters(),
            "LANES": self.lanes,
            **mean,
            "USE_DSP": int(self.dsps != 0),
            "OUT_LANES": self.out_lanes,
            "SLIDE_DOWN": int(self.sliding[0]),
            "SLIDE_ACROSS": int(self.sliding[1]),
            "COMPLEMENTS": int(self.complements),
        }

    def cost(self, fabric: Fabric) -> Cost:
        window, mean = self.stage.window, self.stage.kind == "average"
        width = self.source.format.width + (0 if self.stage.kind == "max" else bits_for(self.stage.cells))
        bits = (self.lanes + (mean and any(window.pads))) * width
        total = self._axis_cost(fabric, 1, self.beats, bits)
        if self.source.rows == window.kernel[0] == 1:  # A signal has nothing to keep for the next row.
            total += Cost(4, bits)
        elif not self.is_whole:
            total += self._axis_cost(fabric, 0, self.result.columns * self.beats, bits)
        if mean:
            top = width + self.stage.extra_bits
            total += gearbox_cost(fabric, self.lanes * width, self.out_lanes * width)
            total += self.out_lanes * (fabric.adder(top) + Cost(0, 3 * top))
            share = 0.85 if any(window.pads) else 0.4  # Zero rows vanish.
            factor = top + 2 + (width - self.source.format.width if any(window.pads) else 0)
            scaling = fabric.multiplier(top + 1, factor, self.dsps != 0)
            total += self.multipliers * (scaling if scaling.dsps else share * scaling)
        return total

    def _axis_cost(self, fabric: Fabric, axis: int, inner: int, bits: int) -> Cost:
        """sq_pool_1d."""
        mean, kernel = self.stage.kind != "max", self.stage.window.kernel[axis]
        combine = fabric.adder if mean else fabric.comparator
        cells = self.source.pixels if self.is_whole else self.source.shape[axis]
        total = fabric.counter(inner, cells) + Cost(10, 2)
        if self.sliding[axis]:
            doubling = [min(1 << stage, kernel - (1 << stage)) for stage in range(bits_for(kernel))]
            for back in (kernel, 1) if mean else doubling:
                total += combine(bits) + Cost(bits + 4, bits + bits_for(cells) + 2)
                total += fabric.line_buffer(back * inner, bits)
            return total
        kept = self.open_windows(axis) * bits
        return total + combine(kept) + Cost(kept + 2 * (kept - bits), bits) + fabric.line_buffer(inner, kept)


def options(op: Pool, choices: Choices, source: Map) -> Iterator[StageBlock]:
    complements = choices.device is not None and choices.device.family.rates.bare_carries
    for lanes in divisors(source.channels):
        block = PoolBlock(source, lanes, op, None, complements=complements)
        ways = [(False, True) if block.open_windows(axis) > _FEW_WINDOWS else (False,) for axis in (0, 1)]
        yield from (replace(block, sliding=(down, across)) for down, across in product(*ways))
        if block.is_whole and block.multipliers:
            yield from (replace(block, dividers=count) for count in divisors(lanes)[:-1])
