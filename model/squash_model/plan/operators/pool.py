"""Max and average pools."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...graph import Map
from ...ops.pool import Pool
from ...rtl import Parameters, window_parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric, bits_for
from ..pace import Steps


@dataclass(frozen=True, eq=False)
class PoolBlock(StageBlock[Pool]):
    module = "sq_pool"

    @property
    def role(self) -> str:
        return f"{self.stage.kind} pool"

    @property
    def multipliers(self) -> int:
        window = self.stage.window
        cells = window.kernel[0] * window.kernel[1]
        by_shift = cells & (cells - 1) == 0 and not any(window.pads)
        return 0 if self.stage.kind == "max" or by_shift else self.lanes

    def _ends(self, axis: int) -> np.ndarray:
        """The cell on which sq_pool_1d gives each window."""
        window, size = self.stage.window, self.source.shape[axis]
        ends = np.arange(self.result.shape[axis]) * window.stride[axis] - window.pads[axis]
        ends += window.kernel[axis] - 1
        ends[-1] = min(ends[-1], max(size - 1, ends[-2] + 1 if len(ends) > 1 else 0))
        return ends

    @property
    def _grid(self) -> tuple[int, int]:
        """Steps for each row of the map, and rows past its end."""
        rows, columns = self.source.shape[:2]
        return max(columns, int(self._ends(1)[-1]) + 1), max(int(self._ends(0)[-1]) + 1 - rows, 0)

    @property
    def clocks(self) -> int:
        width, extra_rows = self._grid
        return (self.source.rows * width + extra_rows * self.result.columns) * self.beats

    def steps(self) -> Steps:
        (width, extra_rows), (rows, columns) = self._grid, self.source.shape[:2]
        cells = np.arange(rows * width, dtype=np.int32).reshape(rows, width)
        row_ends = self._ends(0)
        on_map = cells[row_ends[row_ends < rows]][:, self._ends(1)].ravel()
        past = cells.size + np.arange(extra_rows * self.result.columns).reshape(
            extra_rows, self.result.columns
        )
        gives = np.concatenate([on_map, past[row_ends[row_ends >= rows] - rows].ravel()])
        return Steps(np.broadcast_to(self.beats, cells.size + past.size), cells[:, :columns].ravel(), gives)

    def parameters(self) -> Parameters:
        mean = {"AVERAGE": int(self.stage.kind == "average"), "EXTRA_BITS": self.stage.extra_bits}
        geometry = window_parameters(self.stage.window, self.source)
        return {
            **geometry,
            **self.input_parameters(),
            "LANES": self.lanes,
            **mean,
            "USE_DSP": int(self.dsps != 0),
        }

    def cost(self, fabric: Fabric) -> Cost:
        window, mean = self.stage.window, self.stage.kind == "average"
        width = self.source.format.width + (bits_for(window.kernel[0] * window.kernel[1]) if mean else 0)
        bits = (self.lanes + (mean and any(window.pads))) * width
        total = Cost()
        for axis, inner in ((1, self.beats), (0, self.result.columns * self.beats)):
            kept = ((window.kernel[axis] - 1) // window.stride[axis] + 1) * bits
            total += (fabric.adder(kept) if mean else fabric.comparator(kept)) + Cost(
                kept + 2 * (kept - bits)
            )
            total += fabric.line_buffer(inner, kept) + fabric.counter(inner, self.source.shape[axis])
            total += Cost(10, bits + 2)
        if mean:
            top = width + self.stage.extra_bits
            total += self.lanes * (fabric.adder(top) + Cost(0, 3 * top))
            share = 0.85 if any(window.pads) else 0.4  # Zero rows vanish.
            factor = top + 2 + (width - self.source.format.width if any(window.pads) else 0)
            product = fabric.multiplier(top + 1, factor, self.dsps != 0)
            total += self.multipliers * (product if product.dsps else share * product)
        return total


def options(op: Pool, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (PoolBlock(source, lanes, op, None) for lanes in divisors(source.channels))
