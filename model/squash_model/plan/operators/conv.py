"""The ways to build a convolution: constant weights in logic, or weights in RAM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import ceil, log

import numpy as np

from ... import engine
from ...engine.constant import DEFAULT_TARGET, can_build
from ...engine.style import Style, choose_style
from ...graph import Map
from ...ops.conv import Conv
from ...rtl import Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from ..glue import fifo_cost, gearbox_cost
from ..pace import Steps
from .packed_conv import packed_options
from .ram_conv import RamConv, as_column

# A whole design took this much more than the estimate, if all is put down to its one large phased engine.
_LARGE_PHASED_LUTS, _LARGE_PHASED_EXCESS = 5000, 0.18


@dataclass(frozen=True, eq=False)
class ConstantConv(StageBlock[Conv]):
    """The parallel or the serial engine, at up to `budget` clocks a window."""

    budget: int
    leaves: str = "portable"
    target: str | None = DEFAULT_TARGET  # the family that its adders are shaped for
    module = "sq_conv"
    mixes_channels = True

    @property
    def products(self) -> int:
        return self.stage.weights.size * self.result.pixels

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
            (window.extent[0] - 1 - window.pads[0]) * columns + window.extent[1] - 1 - window.pads[1],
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
        return engine.constant_engine(
            self.stage, self.source, self.budget, self.leaves, self.target
        ).parameters

    def cost(self, fabric: Fabric) -> Cost:
        dot = engine.estimate(self.stage, self.source, self.budget, fabric.family.name, self.target)
        (high, wide), (rows, columns, _), digits = self.stage.window.kernel, self._scan, self.style.digits
        beat = self.source.channels * self.style.digit_width
        total = Cost(dot.luts + 30 + 3 * (high + wide), dot.flip_flops + high * wide * beat)
        total += gearbox_cost(fabric, digits * beat, beat)
        total += fabric.counter(digits, rows, columns, rows * columns)
        if self.style.phases > 1 and dot.luts > _LARGE_PHASED_LUTS and fabric.family.lut_inputs == 6:
            total += Cost(_LARGE_PHASED_EXCESS * dot.luts)
        total += fabric.wiring(dot.luts if self.style.counted else 0)
        down, across = self.stage.window.dilation
        total += fabric.line_buffer(down * columns * digits, (high - 1) * beat)
        return total + fabric.line_buffer(across * digits, (wide - 1) * high * beat)


@dataclass(frozen=True, eq=False)
class FoldedConv(RamConv):
    """A plain multiplier for each product. It suits the smallest layers, and a device that is not known.

    Its lanes in and out either divide those of one group, or are the whole of several groups.
    """

    module = "sq_conv_folded"

    @property
    def role(self) -> str:
        return f"folded {self.terms} x {self.outputs_at_once}"

    @property
    def out_lanes(self) -> int:
        return self.outputs_at_once

    @property
    def terms(self) -> int:
        """Products that each sum gains in a clock."""
        return min(self.lanes, self.stage.weights.shape[-1])

    @property
    def multipliers(self) -> int:
        return self.terms * self.outputs_at_once

    @property
    def words(self) -> int:
        return self.stage.weights.size // self.multipliers

    @property
    def latency(self) -> int:
        return self.beats + 10 + (self.terms - 1).bit_length()

    @property
    def _on_dsps(self) -> int:
        return self.multipliers if self.dsps is None else self.dsps

    def parameters(self) -> Parameters:
        weights = self.stage.weights
        by_beat = weights.reshape(-1, self.outputs_at_once, weights[0].size // self.terms, self.terms)
        shared = self._shared_parameters(by_beat.swapaxes(1, 2).reshape(self.words, -1))
        return {**shared, "GROUPS": self.stage.groups, "DSPS": self._on_dsps}

    def cost(self, fabric: Fabric) -> Cost:
        x, sum_width = self.source.format.width + (not self.source.format.signed), self.result.format.width
        total = self._memory_cost(fabric) + Cost(10, 20)
        total += self._on_dsps * fabric.multiplier(x, self.weight_width, use_dsp=True)
        total += (self.multipliers - self._on_dsps) * fabric.multiplier(x, self.weight_width, use_dsp=False)
        tree = (self.terms - 1) * min(x + self.weight_width + 2, sum_width)
        lane = fabric.adder(tree + sum_width) + Cost(sum_width * fabric.rates.accumulator, tree + sum_width)
        places = ceil((11 + (self.terms - 1).bit_length()) / (self.words // self.output.beats))
        return total + self.outputs_at_once * lane + fifo_cost(fabric, places, self.out_width)


def folded_lanes(conv: Conv) -> list[tuple[int, int]]:
    """Every pair of lanes in and out that `FoldedConv` can have."""
    channels, outputs = conv.weights.shape[-1], len(conv.weights) // conv.groups
    abreast = [(groups * channels, groups * outputs) for groups in divisors(conv.groups)[1:]]
    return [*product(divisors(channels), divisors(outputs)), *abreast]


def options(op: Conv, choices: Choices, source: Map) -> Iterator[StageBlock]:
    budgets = {"parallel": range(1, 2), "serial": range(2, 4 * source.format.width + 1)}
    target = choices.device.family.name if choices.device else DEFAULT_TARGET
    ways = (
        ConstantConv(source, source.channels, op, None, budget, choices.leaves, target)
        for name in budgets
        if name in choices.engines
        for budget in budgets[name]
    )
    styles = {way.style: way for way in ways}
    constant = [way for style, way in styles.items() if can_build(op, source.format, style)]
    yield from constant
    if "folded" in choices.engines or not constant:
        if upright := as_column(op, source):
            yield from (way for way in packed_options(op, choices, source) if way.taps > 1)
            op, source = upright
        yield from packed_options(op, choices, source)
        smallest = FoldedConv.smallest(op, choices, source)
        for lanes, outputs in folded_lanes(op):
            yield from replace(smallest, lanes=lanes, outputs_at_once=outputs).variants()
