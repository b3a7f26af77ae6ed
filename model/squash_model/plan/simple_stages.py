"""The blocks of every stage but the convolution."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import numpy as np

from ..fixed import Format
from ..graph import Map, Op
from ..ops.activation import Activation
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from ..rtl import Bits, Parameters, pad_parameters, window_parameters
from ..units import describe
from .block import Block
from .cost import Cost, Fabric, bits_for
from .pace import Steps

Kind = TypeVar("Kind", bound=Op)


@lru_cache(maxsize=1024)
def _output(stage: Op, source: Map) -> Map:
    """A Conv reads all its weights to find this, and the planner asks once for each way to build it."""
    return stage.output(source)


@dataclass(frozen=True, eq=False)
class StageBlock(Block, Generic[Kind]):
    """`dsps` of its `multipliers` are written for DSP blocks; None means all of them."""

    stage: Kind
    dsps: int | None

    @property
    def result(self) -> Map:
        return _output(self.stage, self.source)

    @property
    def multipliers(self) -> int:
        return 0

    def input_parameters(self) -> dict[str, int]:
        codes = self.source.format
        return {"CHANNELS": self.source.channels, "IN_W": codes.width, "IN_SIGNED": int(codes.signed)}


@dataclass(frozen=True, eq=False)
class PadBlock(StageBlock[Pad]):
    module = "sq_pad"

    @property
    def clocks(self) -> int:
        return self.result.pixels * self.beats

    def steps(self) -> Steps:
        cells = np.arange(self.result.pixels)
        top, left = self.stage.pads[:2]
        real = cells.reshape(self.result.rows, -1)[top:, left:][: self.source.rows, : self.source.columns]
        return Steps(np.full(len(cells), self.beats), real.ravel(), cells)

    def parameters(self) -> Parameters:
        value = Bits.pack(self.stage.value, self.source.format.width)
        beats = {"WIDTH": self.in_width, "BEATS": self.beats}
        return {**pad_parameters(self.stage.pads, self.source), **beats, "PAD_VALUE": value}

    def cost(self, fabric: Fabric) -> Cost:
        counters = fabric.counter(self.beats, self.result.rows, self.result.columns)
        return counters + Cost(12 + self.in_width * (self.beats > 1), self.in_width + 2)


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
        cells = np.arange(rows * width).reshape(rows, width)
        row_ends = self._ends(0)
        on_map = cells[row_ends[row_ends < rows]][:, self._ends(1)].ravel()
        past = cells.size + np.arange(extra_rows * self.result.columns).reshape(
            extra_rows, self.result.columns
        )
        gives = np.concatenate([on_map, past[row_ends[row_ends >= rows] - rows].ravel()])
        return Steps(np.full(cells.size + past.size, self.beats), cells[:, :columns].ravel(), gives)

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


@dataclass(frozen=True, eq=False)
class RequantiseBlock(StageBlock[Requantise]):
    module = "sq_requantise"

    @cached_property
    def widths(self) -> tuple[int, int]:
        """Bits of a multiplier and of an offset."""
        multiplier, offset = (
            Format.holding(values.min(), values.max(), signed=True).width
            for values in (self.stage.multiplier, self.stage.offset)
        )
        return multiplier, offset

    @property
    def multipliers(self) -> int:
        """Lanes whose multiplier is one power of two need none."""
        by_lane = self.stage.multiplier.reshape(-1, self.lanes)
        return int(((by_lane != by_lane[0]).any(0) | (np.bitwise_count(by_lane[0]) > 1)).sum())

    def parameters(self) -> Parameters:
        stage, out, (multiplier, offset) = self.stage, self.result.format, self.widths
        return {
            **self.input_parameters(),
            "LANES": self.lanes,
            "MULTIPLIER_W": multiplier,
            "OFFSET_W": offset,
            "SHIFT": stage.shift,
            "TIES_TO_EVEN": int(stage.ties_to_even),
            "OUT_W": out.width,
            "OUT_SIGNED": int(out.signed),
            "USE_DSP": int(self.dsps != 0),
            "LOW": Bits(stage.low, out.width),
            "HIGH": Bits(stage.high, out.width),
            "MULTIPLIERS": Bits.pack(stage.multiplier, multiplier),
            "OFFSETS": Bits.pack(stage.offset, offset),
        }

    def cost(self, fabric: Fabric) -> Cost:
        (multiplier, offset), out = self.widths, self.result.format.width
        x = self.source.format.width + (not self.source.format.signed)
        rows = max(multiplier - (self.stage.multiplier.min() >= 0), 1)
        product = fabric.multiplier(x, multiplier, self.dsps != 0)
        if not product.dsps:  # Rows of zeros vanish.
            product = (0.45 if self.beats == 1 else 1) * fabric.multiplier(x, rows, self.dsps != 0)
        total = max(x + rows, offset)
        lane = fabric.adder(total * (fabric.rates.adder_after_dsp if product.dsps else 0.9)) + Cost(
            out + 2, x + total - self.stage.shift + out
        )
        tables = fabric.rom(self.beats, self.lanes * rows) + fabric.rom(self.beats, self.lanes * offset)
        return (
            self.multipliers * product + self.lanes * lane + tables + fabric.counter(self.beats) + Cost(3, 5)
        )


@dataclass(frozen=True, eq=False)
class ActivationBlock(StageBlock[Activation]):
    module = "sq_activation_axis"

    @property
    def role(self) -> str:
        return self.stage.function.replace("_", " ")

    def parameters(self) -> Parameters:
        stage = self.stage
        formats = {"IN_W": self.source.format.width, "IN_FRAC": stage.in_frac, "OUT_FRAC": stage.out_frac}
        return {"FUNCTION": stage.function, **formats, "Q": stage.q, "PIPELINE": 1, "LANES": self.lanes}

    def cost(self, fabric: Fabric) -> Cost:
        luts = describe(self.stage.function).luts(self.stage.out_frac, self.stage.q)
        return self.lanes * Cost(luts, luts) + Cost(4, 6)
