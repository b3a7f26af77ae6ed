"""What the engines with weights and rows in RAM have in common: sq_window_ram, and a table of weights."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from ... import rom
from ...fixed import Format
from ...graph import Map, Window
from ...ops.conv import Conv
from ...rtl import MAX_LOOP, MAX_TABLE_BITS, Bits, Parameters, window_parameters
from ..block import Choices, StageBlock
from ..cost import Cost, Fabric, bits_for
from ..pace import Pace, Steps

_SHALLOW_WORDS = range(17, 512)  # tables that take several LUTs a column, but may not fill a block RAM
_LONG_ROW = 64  # pixels, from which a few rows outweigh the wider counters that a column needs


def as_column(op: Conv, source: Map) -> tuple[Conv, Map] | None:
    """The same stream as a map one pixel wide, if the windows of a long row need no other row.

    The engines keep whole rows. So they then keep a few pixels of a signal, and not a few whole signals.
    """
    window = op.window
    is_pointwise = window.kernel == window.stride == (1, 1)
    if source.columns < _LONG_ROW or not (is_pointwise or source.rows == window.extent[0] == 1):
        return None
    _, left, _, right = window.pads
    turned = Window(
        (window.kernel[1], 1), (window.stride[1], 1), (left, 0, right, 0), (window.dilation[1], 1)
    )
    column = source._replace(rows=source.pixels, columns=1)
    return replace(op, weights=op.weights.swapaxes(1, 2), window=turned), column


@dataclass(frozen=True, eq=False)
class RamConv(StageBlock[Conv]):
    outputs_at_once: int
    weight_width: int
    ram_rows: int
    weights_in_blocks: bool = False  # even where synthesis would choose LUTs
    block_words: int = rom.BLOCK_WORDS  # in the device's shallowest block RAM
    taps: int = 1  # kernel columns at once

    mixes_channels = True

    @staticmethod
    @lru_cache(maxsize=256)
    def weight_bits(conv: Conv, spare: int = 0) -> int:
        """With room for `spare` less than the least weight."""
        return max(Format.holding(conv.weights.min() - spare, conv.weights.max(), signed=True).width, 2)

    @classmethod
    def smallest(cls, op: Conv, choices: Choices, source: Map) -> Self:
        """With one multiplier."""
        rows = min(op.window.extent[0] + 2 * op.window.stride[0], 2 * source.rows)  # until the pace is known
        block_words = min(choices.device.family.ram_shapes)[0] if choices.device else rom.BLOCK_WORDS
        return cls(source, 1, op, None, 1, cls.weight_bits(op), rows, block_words=block_words)

    def variants(self) -> Iterator[Self]:
        """With its weights in each place worth trying, if its vectors and loops suit every tool."""
        sums = self.outputs_at_once * self.result.format.width
        widest = max(self.multipliers * self.weight_width, self.in_width + self.lanes, sums)
        if widest <= MAX_TABLE_BITS and max(self.lanes, self.outputs_at_once) <= MAX_LOOP:
            yield self
            if self.words in _SHALLOW_WORDS:
                yield replace(self, weights_in_blocks=True)

    @property
    @abstractmethod
    def words(self) -> int:
        """Words of weights, which is also clocks a window."""

    @property
    def dsp_steps(self) -> int:
        return self.multipliers

    @property
    def products(self) -> int:
        return self.stage.weights.size * self.result.pixels

    @property
    def _row_pause(self) -> int:
        """A row of windows waits for this long if one of its first two words lies beyond the map."""
        window = self.stage.window
        second_word = (min(2 * self.taps, window.kernel[1]) - 1) * window.dilation[1] - window.pads[1]
        return 2 if second_word >= self.source.columns or window.dilation[0] > self.source.rows else 0

    @property
    def clocks(self) -> int:
        return max(self.result.rows * (self.result.columns * self.words + self._row_pause), super().clocks)

    def result_steps(self) -> Steps:
        """A step is a window, once its last pixel is in RAM."""
        source, result, window = self.source, self.result, self.stage.window
        clocks = np.full(result.shape[:2], self.words, np.int32)
        clocks[:, 0] += self._row_pause
        last_rows, last_columns = (
            np.arange(result.shape[axis]) * window.stride[axis] - window.pads[axis] + window.extent[axis] - 1
            for axis in (0, 1)
        )
        last_pixels = np.add.outer(
            last_rows.clip(max=source.rows - 1) * source.columns, last_columns.clip(max=source.columns - 1)
        )
        takes = np.searchsorted(np.maximum.accumulate(last_pixels.ravel()), np.arange(source.pixels))
        return Steps(clocks.ravel(), takes.astype(np.int32), np.arange(clocks.size, dtype=np.int32))

    def settled(self, pace: Pace) -> tuple[Self, Pace]:
        """`pace` is that at which it takes pixels into RAM. It reads them at a pace of its own."""
        rows, start = pace.reading(self.source, self.stage.window)
        if self.result.pixels == 1:  # A lone result need not be spread over the period.
            start -= pace.period - self.words
        return replace(self, ram_rows=rows), Pace.even(pace.period, self.result.pixels).later(start)

    def _shared_parameters(self, words: np.ndarray) -> Parameters:
        """With the table of weights, [words, weights in a word]."""
        window, style = self.stage.window, "block" if self.weights_in_blocks else "auto"
        padding = (
            Bits.pack(self.stage.pad_value, self.source.format.width) if any(window.pads) else Bits(0, 1)
        )
        return {
            **window_parameters(window, self.source),
            **self.input_parameters(),
            "OUTPUTS": self.result.channels,
            "IN_LANES": self.lanes,
            "OUT_LANES": self.out_lanes,
            "WEIGHT_W": self.weight_width,
            "SUM_W": self.result.format.width,
            "RAM_ROWS": self.ram_rows,
            "WEIGHT_STYLE": style,
            "PAD_VALUE": padding,
            **rom.parameter("WEIGHTS", words, self.weight_width, style, self.block_words),
        }

    def _memory_cost(self, fabric: Fabric) -> Cost:
        """sq_window_ram with so many read ports, and the weights."""
        source, window = self.source, self.stage.window
        row_words = source.columns * self.beats
        depth, across = self.ram_rows * row_words, window.kernel[1] // self.taps
        turns = max(self.words // (window.kernel[0] * across), 1)
        total = fabric.counter(depth, row_words, window.kernel[0], across, turns, *self.result.shape[:2])
        address, rows = (
            bits_for(depth) + 1,
            bits_for(2 * source.rows + self.ram_rows + 2 * window.extent[0]) + 1,
        )
        total += Cost(10, 12) + fabric.adder(2.5 * address + 5 * rows) + Cost(0, address + 3 * rows)
        port = (
            fabric.ram(depth, self.in_width) + fabric.adder(2.5 * address) + Cost(0, address + self.in_width)
        )
        if any(window.pads):
            places = bits_for(source.rows + window.extent[0]) + bits_for(source.columns + window.extent[1])
            total += fabric.adder(2.5 * places) + Cost(0, places)
            port += Cost(6, 2)

        word = self.multipliers * self.weight_width
        high, columns = rom.shape(self.words, word, self.block_words)
        total += fabric.rom(min(high, self.words), columns * word, self.weights_in_blocks)
        total += fabric.multiplexer(columns, word) + fabric.counter(self.words)
        return total + self.taps * port + Cost(0, word if self.words > 1 else 0)
