"""The packed engine: weights in RAM, several products in a DSP block, and two weight bits a row of LUTs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from math import gcd, lcm

import numpy as np

from ... import rom
from ...engine.products import Packing, dsp_leftovers, lut_leftovers, with_borrows
from ...graph import Map
from ...ops.conv import Conv
from ...rtl import Parameters
from ...targets import Family
from ..block import Choices, divisors
from ..cost import Cost, Fabric
from ..glue import fifo_cost, slice_cost
from .ram_conv import RamConv

_MOST_TAPS = 8  # Each is a copy of the rows' RAM.
_MOST_MULTIPLIERS = 4096
_MOST_PACKED = 4
_FEWEST_PAIRED = 3  # lanes, to pay for the products that they share
_MOST_STARTS = 4  # of a pass within a beat. Each is an input of every sum's multiplexer.
_LONGEST_CHAIN = 4  # A longer one saves fewer adders than it takes to delay its weights.


@dataclass(frozen=True, eq=False)
class PackedConv(RamConv):
    """Of the lanes that can fill whole DSP blocks, a share `dsps` / `multipliers` does, rounded down."""

    packing: Packing = Packing()  # noqa: RUF009 (it is a tuple)
    module = "sq_conv_packed"

    @property
    def role(self) -> str:
        return f"packed {self.width} x {self.outputs_at_once}"

    @property
    def banks(self) -> int:
        """Groups in a beat."""
        return max(self.lanes // self.stage.weights.shape[3], 1)

    @property
    def width(self) -> int:
        """Codes that a lane takes each clock."""
        return self.taps * self.lanes // self.banks

    @property
    def multipliers(self) -> int:
        return self.width * self.outputs_at_once

    @cached_property
    def pass_clocks(self) -> int:
        return self.stage.weights[0].size // self.width

    @property
    def passes(self) -> int:
        return -(-len(self.stage.weights) // self.outputs_at_once)

    @property
    def words(self) -> int:
        return self.passes * self.pass_clocks

    @cached_property
    def out_lanes(self) -> int:
        """The fewest that carry a pass's sums away during the next, or 0. Whole beats are preferred."""
        count = self.outputs_at_once
        enough = [n for n in divisors(len(self.stage.weights)) if n <= count <= n * self.pass_clocks]
        return min(enough, key=lambda n: count % n > 0, default=0)

    @property
    def dsp_steps(self) -> int:
        """A split pays for what each kind of lane shares: too much for paired lanes, or for a few."""
        if self.packing.paired or (self.banks == 1 and self.multipliers <= 4):
            return 1
        return max(self.outputs_at_once // self.packing.pack, 1)

    @property
    def dsp_lanes(self) -> int:
        groups = self.outputs_at_once // self.packing.pack
        return self.packing.pack * (groups if self.dsps is None else groups * self.dsps // self.multipliers)

    @property
    def _product_clocks(self) -> tuple[int, int]:
        """The latency of sq_dsp_products and of sq_lut_products, or 0 for one that it lacks."""
        on_dsps = self.packing.lead + 1 + self.packing.chain
        on_dsps += (self.packing.chains(self.width) - 1).bit_length()
        if self.packing.paired:
            on_dsps = 3 + (self.width - 1).bit_length()
        in_luts = 1 + -(-self.weight_width // 2) + ((self.width - 1) // 2).bit_length()
        return on_dsps if self.dsp_lanes else 0, in_luts if self.dsp_lanes < self.outputs_at_once else 0

    @property
    def latency(self) -> int:
        last_pass = (len(self.stage.weights) - 1) % self.outputs_at_once + 1
        return self.beats + 6 + max(self._product_clocks) + -(-last_pass // self.out_lanes)

    def parameters(self) -> Parameters:
        codes, sums, lanes, on_dsps = (
            self.source.format,
            self.result.format,
            self.outputs_at_once,
            self.dsp_lanes,
        )
        outputs, high, wide, _ = self.stage.weights.shape
        by_tap = self.stage.weights.astype(np.int64).reshape(
            outputs, high * wide // self.taps, self.taps, -1, self.width // self.taps
        )
        by_step = np.pad(by_tap.swapaxes(2, 3), [(0, -outputs % lanes)] + [(0, 0)] * 4)
        words, offsets = [], []
        for weights in by_step.reshape(self.passes, lanes, self.pass_clocks, self.width):
            first, rest = weights[:on_dsps], weights[on_dsps:]
            words.append(np.concatenate([with_borrows(first, self.packing.pack), rest]).swapaxes(0, 1))
            leftovers = [
                dsp_leftovers(first, codes.width, self.weight_width, self.packing),
                lut_leftovers(rest, codes.width, self.weight_width),
            ]
            offsets.append(codes.min * weights.sum((1, 2)) - np.concatenate(leftovers))
        wrapped = np.concatenate(offsets)[:outputs] << (64 - sums.width) >> (64 - sums.width)
        return {
            **self._shared_parameters(np.reshape(words, (self.words, -1))),
            "GROUPS": self.stage.groups,
            "DILATION_ROWS": self.stage.window.dilation[0],
            "DILATION_COLUMNS": self.stage.window.dilation[1],
            "TAPS": self.taps,
            "LANES": lanes,
            "DSP_LANES": on_dsps,
            "PACK": self.packing.pack,
            "CHAIN": self.packing.chain,
            "LEAD": self.packing.lead,
            "PAIRED": int(self.packing.paired),
            **rom.parameter("OFFSETS", wrapped.reshape(-1, self.out_lanes), sums.width),
        }

    def cost(self, fabric: Fabric) -> Cost:
        sizes = self.width, self.source.format.width, self.weight_width
        sum_width, clocks = self.result.format.width, self._product_clocks
        total = self._memory_cost(fabric) + self._accumulator_cost(fabric) + Cost(0, 2 * max(clocks))
        lanes = self.dsp_lanes, self.outputs_at_once - self.dsp_lanes
        parts = _dsp_costs(fabric, *sizes, self.packing), _lut_costs(fabric, *sizes)
        for count, (shared, each), own_clocks in zip(lanes, parts, clocks, strict=True):
            total += -(-count * self.banks // self.outputs_at_once) * shared
            total += count * (each + fabric.delay(max(clocks) - own_clocks, sum_width))
        return total

    def _accumulator_cost(self, fabric: Fabric) -> Cost:
        """sq_accumulators."""
        lanes, width, steps = self.outputs_at_once, self.result.format.width, self.pass_clocks
        burst, beats = -(-lanes // self.out_lanes), self.result.channels // self.out_lanes
        total = Cost(12, 8 + lanes * width + self.out_width) + fabric.counter(burst, beats)
        total += fabric.rom(beats, self.out_width) + fabric.adder(self.out_width)
        grain = gcd(lanes, self.out_lanes)
        if grain == self.out_lanes:
            total += fabric.multiplexer(2, (lanes - grain) * width)
        else:
            total += fabric.multiplexer(self.out_lanes // grain + 1, lanes * width)
            total += Cost(10, (self.out_lanes - grain) * width) + fabric.counter(self.passes)
        if steps > 1:
            total += lanes * (fabric.adder(width) + Cost(0, width))
        notice = 3 + max(self._product_clocks)
        if self.out_lanes == 1 and steps > notice + burst + 1:
            return total + slice_cost(self.out_width)
        return total + fifo_cost(fabric, ((notice + 4) // steps + 2) * burst, self.out_width + 1)


def _tree_bits(terms: int, width: int) -> tuple[int, int]:
    """The bits of sq_adder_tree's adders, and of its registers."""
    adders = registers = 0
    while terms > 1:
        adders += terms // 2 * width
        terms, width = -(-terms // 2), width + 1
        registers += terms * width
    return adders, registers


def _tree(fabric: Fabric, terms: int, width: int) -> Cost:
    adders, registers = _tree_bits(terms, width)
    return fabric.adder(adders) + Cost(0, registers)


@lru_cache(maxsize=1024)
def _lut_costs(fabric: Fabric, inputs: int, code_width: int, weight_width: int) -> tuple[Cost, Cost]:
    """What the lanes of sq_lut_products share, and what each takes."""
    digits, pairs, row = -(-weight_width // 2), -(-inputs // 2), code_width + 1
    x_sum, pair_width = code_width + (inputs - 1).bit_length(), row + 2 * digits
    lane_width = pair_width + (pairs - 1).bit_length()
    shared = Cost(0, inputs * code_width * max(digits - 1.5, 0))
    lane = _tree(fabric, pairs, pair_width) + Cost(0, lane_width)
    if digits > 1:
        shared += _tree(fabric, inputs, code_width) + (digits - 2) * (
            fabric.adder(x_sum) + Cost(0, 2 * x_sum)
        )
        lane += fabric.adder(lane_width)

    adders = (inputs * digits - pairs) * row + inputs // 2 * (digits - 1)
    rows = inputs * digits * row
    if fabric.rates.rows_in_adders:  # Yosys gives each adder's lowest bit an inverter too.
        rows = pairs * row + inputs * digits - pairs
    totals = pairs * digits * (row + digits + 1)
    waiting = inputs * (digits - 1) ** 2
    return shared, lane + fabric.adder(adders) + Cost(rows, totals + waiting) + pairs * fabric.delay(
        digits - 1, 2
    )


@lru_cache(maxsize=1024)
def _dsp_costs(
    fabric: Fabric, inputs: int, code_width: int, weight_width: int, packing: Packing
) -> tuple[Cost, Cost]:
    """What the lanes of sq_dsp_products share, and what each takes."""
    if packing.paired:
        return _paired_costs(fabric, inputs // 2, code_width, weight_width)
    (pack, chain, _, lead), chains = packing, packing.chains(inputs)
    field = packing.field_width(code_width, weight_width)
    block = fabric.multiplier(code_width, packing.operand_width(code_width, weight_width), use_dsp=True)
    shared, group = Cost(), inputs * Cost(block.luts, 0, 0, block.dsps)
    for place in range(chain):
        shared += inputs / chain * fabric.delay(lead + place, code_width)
        group += inputs / chain * fabric.delay(lead + place, pack * weight_width)
    if not (block.dsps and fabric.rates.dsp_adds):
        adders = (inputs - chains) * pack * field + chains * (pack - 1) * field
        group += fabric.adder(adders) + Cost(0, 2 * inputs * pack * field)
    return shared, 1 / pack * group + _tree(fabric, chains, field)


def _paired_costs(fabric: Fabric, pairs: int, code_width: int, weight_width: int) -> tuple[Cost, Cost]:
    """What the lanes of sq_paired_products share, and what each takes."""
    factor = max(code_width, weight_width) + 1
    shared = pairs * fabric.multiplier(code_width, code_width, use_dsp=False)
    lane = pairs * (fabric.multiplier(factor, factor, use_dsp=True) + fabric.adder(2 * factor))
    difference = 2 * factor + pairs.bit_length()
    lane += _tree(fabric, pairs, 2 * factor) + fabric.adder(difference) + Cost(0, difference)
    return shared + _tree(fabric, pairs, 2 * code_width), lane


@lru_cache(maxsize=1024)
def _packing(family: Family, inputs: int, code_width: int, weight_width: int, most: int) -> Packing:
    """The one that saves the most LUTs by each DSP block."""
    fabric, sizes = Fabric(family), (inputs, code_width, weight_width)
    in_luts = _lut_costs(fabric, *sizes)[1].luts

    def saving(packing: Packing) -> float:
        cost = _dsp_costs(fabric, *sizes, packing)[1]
        return (in_luts - cost.luts) / cost.dsps if cost.dsps else -np.inf

    chains = range(1, min(inputs, _LONGEST_CHAIN) + 1)
    lead = int(not family.rates.dsp_adds)  # A block that takes in no register is slow, and may be far away.
    ways = (Packing(pack, chain, lead=lead) for pack, chain in product(range(1, most + 1), chains))
    widest = max(family.multiplier)
    return max((way for way in ways if way.pack == 1 or way.operand_width(*sizes[1:]) <= widest), key=saving)


def _shapes(op: Conv, source: Map) -> Iterator[tuple[int, int, set[int]]]:
    """Each number of lanes in and of taps, with the numbers of outputs at once that are worth trying."""
    outputs, channels = len(op.weights) // op.groups, source.channels // op.groups
    fewest = {-(-outputs // passes) for passes in range(1, outputs + 1)}  # for each number of passes
    for taps in (n for n in divisors(op.window.kernel[1]) if n <= _MOST_TAPS):
        for lanes in divisors(channels):
            yield lanes, taps, fewest if op.groups == 1 else set(divisors(outputs))
        for banks in divisors(op.groups)[1:]:
            yield banks * channels, taps, {banks * outputs}


def packed_options(op: Conv, choices: Choices, source: Map) -> Iterator[PackedConv]:
    """With no device, the DSP blocks are unknown, so all the products are written for LUTs."""
    device, bits = choices.device, RamConv.weight_bits(op)
    most_packed = _MOST_PACKED if RamConv.weight_bits(op, spare=1) == bits else 1
    smallest = PackedConv.smallest(op, choices, source)
    for lanes, taps, counts in _shapes(op, source):
        plain = replace(smallest, lanes=lanes, taps=taps, dsps=None if device else 0)
        sizes, pack = (plain.width, source.format.width, bits), 1
        if device and device.dsps and plain.banks == 1:
            pack = _packing(device.family, *sizes, most_packed).pack
        may_pair = device and device.dsps and pack == plain.banks == 1 and plain.width % 2 == 0
        if op.groups == 1:  # A few more lanes may fill whole DSP blocks, or whole beats.
            beats = divisors(len(op.weights))
            multiples = {count: next(n for n in beats if n * plain.pass_clocks >= count) for count in counts}
            counts = {
                count + -count % each
                for count, n in multiples.items()
                for each in (1, pack, n, lcm(n, pack))
                if each % n == 0 or n // gcd(n, count + -count % each) <= _MOST_STARTS
            }
        for count in sorted(counts):
            packing = _packing(device.family, *sizes, min(pack, count)) if device else Packing()
            block = replace(plain, outputs_at_once=count, packing=packing)
            if block.out_lanes and block.multipliers <= _MOST_MULTIPLIERS:
                yield from block.variants()
                if may_pair and count >= _FEWEST_PAIRED:
                    yield from replace(block, packing=Packing(paired=True)).variants()
