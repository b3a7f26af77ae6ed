"""The two ways to build a convolution: constant weights in logic, or weights in RAM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from math import ceil, log

import numpy as np

from ... import engine, rom
from ...engine.constant import can_build
from ...engine.style import Style, choose_style
from ...fixed import Format
from ...graph import Map
from ...ops.conv import Conv
from ...rtl import MAX_LOOP, MAX_TABLE_BITS, Bits, Parameters, window_parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric, bits_for
from ..glue import fifo_cost, gearbox_cost
from ..pace import Pace, Steps, rows_read

_SHALLOW_WORDS = range(17, 512)  # tables that take several LUTs a column, but may not fill a block RAM


@dataclass(frozen=True, eq=False)
class _Engine(StageBlock[Conv]):
    mixes_channels = True

    @property
    def products(self) -> int:
        return self.stage.weights.size * self.result.pixels


@dataclass(frozen=True, eq=False)
class ConstantConv(_Engine):
    """The parallel or the serial engine, at up to `budget` clocks a window."""

    budget: int
    leaves: str = "portable"
    module = "sq_conv"

    @cached_property
    def style(self) -> Style:
        return choose_style(self.stage.weights[0].size, self.source.format.width, self.budget)

    @property
    def role(self) -> str:
        return "parallel" if self.style.beats == 1 else "serial"

    @property
    def out_lanes(self) -> int:
        return self.result.channels

    @property
    def _scan(self) -> tuple[int, int, int]:
        """sq_window's MAP_ROWS, MAP_COLUMNS and LEAD."""
        window = self.stage.window
        rows, columns = (
            max(self.source.shape[axis], (self.result.shape[axis] - 1) * window.stride[axis] + 1)
            for axis in (0, 1)
        )
        return (
            rows,
            columns,
            (window.kernel[0] - 1 - window.pads[0]) * columns + window.kernel[1] - 1 - window.pads[1],
        )

    @property
    def clocks(self) -> int:
        rows, columns, lead = self._scan
        slots, style = max(rows * columns, lead + 1), self.style
        return slots * style.digits + self.result.pixels * (style.beats - style.digits)

    @property
    def latency(self) -> int:
        """Only the search knows the levels of its adders, so this allows for a few more than a tree needs."""
        terms = self.stage.weights[0].size * FoldedConv.weight_bits(self.stage) / 3
        splitter = 2 if self.style.digits > 1 else 0
        return splitter + 5 + ceil(log(terms + 1, 3)) + (2 if self.style.counted else 0)

    def steps(self) -> Steps:
        (rows, columns, lead), stride = self._scan, self.stage.window.stride
        cells = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
        gives = lead + cells[:: stride[0], :: stride[1]][: self.result.rows, : self.result.columns].ravel()
        clocks = np.full(max(cells.size, lead + 1), self.style.digits, np.int32)
        clocks[gives % len(clocks)] = self.style.beats
        return Steps(clocks, cells[: self.source.rows, : self.source.columns].ravel(), gives)

    def parameters(self) -> Parameters:
        return engine.constant_engine(self.stage, self.source, self.budget, self.leaves).parameters

    def cost(self, fabric: Fabric) -> Cost:
        dot = engine.estimate(self.stage, self.source, self.budget, fabric.family.name)
        (high, wide), (rows, columns, _), digits = self.stage.window.kernel, self._scan, self.style.digits
        beat = self.source.channels * self.style.digit_width
        total = Cost(dot.luts + 30 + 3 * (high + wide), dot.flip_flops + high * wide * beat)
        total += gearbox_cost(fabric, digits * beat, beat)
        total += fabric.counter(digits, rows, columns, rows * columns)
        total += fabric.wiring(dot.luts if self.style.counted else 0)
        total += fabric.line_buffer(columns * digits, (high - 1) * beat)
        return total + fabric.line_buffer(digits, (wide - 1) * high * beat)


@dataclass(frozen=True, eq=False)
class FoldedConv(_Engine):
    outputs_at_once: int
    weight_width: int
    ram_rows: int
    weights_in_blocks: bool = False  # even where synthesis would choose LUTs
    block_words: int = rom.BLOCK_WORDS  # in the device's shallowest block RAM
    module = "sq_conv_folded"
    splits_dsps = True

    @staticmethod
    @lru_cache(maxsize=256)
    def weight_bits(conv: Conv) -> int:
        return max(Format.holding(conv.weights.min(), conv.weights.max(), signed=True).width, 2)

    @property
    def role(self) -> str:
        return f"folded {self.lanes} x {self.outputs_at_once}"

    @property
    def out_lanes(self) -> int:
        return self.outputs_at_once

    @property
    def multipliers(self) -> int:
        return self.lanes * self.outputs_at_once

    @property
    def words(self) -> int:
        """Words of weights, which is also clocks a window."""
        return self.stage.weights.size // self.multipliers

    @property
    def is_portable(self) -> bool:
        """Whether its vectors and loops are within every tool's limits."""
        word = self.multipliers * self.weight_width
        widest = max(word, self.in_width + self.lanes, self.out_width)
        return widest <= MAX_TABLE_BITS and max(self.lanes, self.outputs_at_once) <= MAX_LOOP

    @property
    def clocks(self) -> int:
        return max(self.result.rows * (self.result.columns * self.words + 2), super().clocks)

    @property
    def latency(self) -> int:
        return self.beats + 10 + (self.lanes - 1).bit_length()

    def result_steps(self) -> Steps:
        """A row of windows begins once all the rows that it reads are in RAM."""
        clocks = np.full((self.result.rows, self.result.columns), self.words, np.int32)
        clocks[:, 0] += 2
        first_reader = np.searchsorted(
            rows_read(self.source, self.stage.window)[1], np.arange(self.source.rows)
        )
        takes = np.repeat(first_reader.astype(np.int32) * self.result.columns, self.source.columns)
        return Steps(clocks.ravel(), takes, np.arange(clocks.size, dtype=np.int32))

    def settled(self, pace: Pace) -> tuple["FoldedConv", Pace]:
        """`pace` is that at which it takes pixels into RAM. It reads them at a pace of its own."""
        rows, start = pace.reading(self.source, self.stage.window)
        if self.result.pixels == 1:  # A lone result need not be spread over the period.
            start -= pace.period - self.words
        return replace(self, ram_rows=rows), Pace.even(pace.period, self.result.pixels).later(start)

    @property
    def _on_dsps(self) -> int:
        return self.multipliers if self.dsps is None else self.dsps

    def parameters(self) -> Parameters:
        stage = self.stage
        by_beat = stage.weights.reshape(
            -1, self.outputs_at_once, stage.weights[0].size // self.lanes, self.lanes
        )
        words = by_beat.swapaxes(1, 2).reshape(self.words, -1)
        style = "block" if self.weights_in_blocks else "auto"
        padding = (
            Bits.pack(stage.pad_value, self.source.format.width) if any(stage.window.pads) else Bits(0, 1)
        )
        return {
            **window_parameters(stage.window, self.source),
            **self.input_parameters(),
            "OUTPUTS": self.result.channels,
            "IN_LANES": self.lanes,
            "OUT_LANES": self.outputs_at_once,
            "WEIGHT_W": self.weight_width,
            "SUM_W": self.result.format.width,
            "RAM_ROWS": self.ram_rows,
            "DSPS": self._on_dsps,
            "WEIGHT_STYLE": style,
            "PAD_VALUE": padding,
            **rom.parameter("WEIGHTS", words, self.weight_width, style, self.block_words),
        }

    def cost(self, fabric: Fabric) -> Cost:
        source, result, window = self.source, self.result, self.stage.window
        x, sum_width = source.format.width + (not source.format.signed), result.format.width
        depth, passes = self.ram_rows * source.columns * self.beats, result.channels // self.outputs_at_once

        loops = (depth, source.columns * self.beats, self.beats, *window.kernel, passes, *result.shape[:2])
        positions = 7 * bits_for(depth) + 7 * bits_for(2 * source.rows + self.ram_rows)
        total = fabric.counter(*loops, self.words) + Cost(
            positions * (1 if result.pixels > 1 else 0.8), positions * 0.8
        )
        total += fabric.ram(depth, self.in_width) + Cost(10, self.in_width + 25)
        word = self.multipliers * self.weight_width
        rows, columns = rom.shape(self.words, word, self.block_words)
        total += fabric.rom(min(rows, self.words), columns * word, self.weights_in_blocks) + Cost(0, word)

        total += self._on_dsps * fabric.multiplier(x, self.weight_width, use_dsp=True)
        total += (self.multipliers - self._on_dsps) * fabric.multiplier(x, self.weight_width, use_dsp=False)
        tree = (self.lanes - 1) * min(x + self.weight_width + 2, sum_width)
        lane = fabric.adder(tree + sum_width) + Cost(sum_width * fabric.rates.accumulator, tree + sum_width)
        places = ceil((11 + (self.lanes - 1).bit_length()) / (self.words // passes))
        return total + self.outputs_at_once * lane + fifo_cost(fabric, places, self.out_width)


def options(op: Conv, choices: Choices, source: Map) -> Iterator[StageBlock]:
    budgets = {"parallel": range(1, 2), "serial": range(2, 4 * source.format.width + 1)}
    ways = (
        ConstantConv(source, source.channels, op, None, budget, choices.leaves)
        for name in budgets
        if name in choices.engines
        for budget in budgets[name]
    )
    styles = {way.style: way for way in ways}
    constant = [way for style, way in styles.items() if can_build(op, source.format, style)]
    yield from constant
    if "folded" in choices.engines or not constant:
        rows = min(2 * op.window.kernel[0], 2 * source.rows)  # until the pace is known
        bits = FoldedConv.weight_bits(op)
        block_words = min(choices.device.family.ram_shapes)[0] if choices.device else rom.BLOCK_WORDS
        for lanes, outputs in product(divisors(source.channels), divisors(len(op.weights))):
            folded = FoldedConv(source, lanes, op, None, outputs, bits, rows, block_words=block_words)
            if not folded.is_portable:
                continue
            yield folded
            if choices.device and folded.words in _SHALLOW_WORDS:  # Only a known device has RAMs to spare.
                yield replace(folded, weights_in_blocks=True)
