"""Cases for one stage of a network, as its bare module."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from squash_model.fixed import Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_convolution, random_network
from squash_model.ops.conv import Conv, patches
from squash_model.ops.pad import Pad, padded
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan.block import StageBlock, divisors
from squash_model.plan.operators.conv import ConstantConv, FoldedConv, folded_lanes
from squash_model.plan.operators.pad import PadBlock
from squash_model.plan.operators.pool import PoolBlock
from squash_model.plan.operators.requantise import RequantiseBlock, narrowing
from squash_model.rtl import Bits, window_parameters
from squash_tb.dut import Dut
from squash_tb.frames import Datapath
from squash_tb.harness import Bus
from squash_tb.primitives import with_primitives

from .case import StreamCase, hard_frames, seeded

_CLOCKS = 3000  # of one run without stalls, roughly
_FEWEST_FRAMES = 8
_SAME = (1, 1, 1, 1)
_DILATED = Window((3, 2), pads=(2, 1, 2, 2), dilation=(2, 3))


def datapath_case(name: str, path: Datapath, network: Graph, clocks_per_frame: float) -> StreamCase:
    """`path` against the model of `network`."""
    return StreamCase(
        name,
        path.dut,
        path.in_bus,
        path.out_bus,
        partial(hard_frames, network.input.format, network.input.shape),
        partial(evaluate, network),
        max(_FEWEST_FRAMES, int(_CLOCKS // clocks_per_frame)),
        clocks_per_frame,
    )


def block_case(name: str, block: StageBlock) -> StreamCase:
    path = Datapath.of_block(block)
    if isinstance(block, ConstantConv) and block.leaves != "portable":
        path = replace(path, dut=with_primitives(path.dut, block.leaves))
    return datapath_case(name, path, Graph.chain(block.source, (block.stage,)), block.clocks)


def grid(rows: int, columns: int, channels: int, width: int, signed: bool = False) -> Map:
    return Map(rows, columns, channels, Format(width, signed))


def convolution(
    name: str, source: Map, outputs: int, window: Window, weight_width: int = 4, groups: int = 1
) -> Conv:
    """Seeded weights and padding."""
    rng, limit = seeded(name), 1 << (weight_width - 1)
    weights = rng.integers(-limit, limit, (outputs, *window.kernel, source.channels // groups))
    padding = rng.integers(source.format.min, source.format.max + 1, source.channels)
    return Conv(name, weights, window, padding, groups=groups)


def constant(
    name: str,
    source: Map,
    outputs: int,
    window: Window,
    clocks: int,
    leaves: str = "portable",
    groups: int = 1,
    target: str = "xc7",
) -> StreamCase:
    conv = convolution(name, source, outputs, window, groups=groups)
    return block_case(name, ConstantConv(source, source.channels, conv, None, clocks, leaves, target))


def _folded_block(conv: Conv, source: Map, lanes: Sequence[int], dsps: int | None) -> FoldedConv:
    rows = 2 * max(conv.window.extent[0], conv.window.stride[0])
    return FoldedConv(source, lanes[0], conv, dsps, lanes[1], FoldedConv.weight_bits(conv), rows)


def folded(
    name: str,
    source: Map,
    outputs: int,
    window: Window,
    lanes: Sequence[int],
    dsps: int = 0,
    weight_width: int = 4,
    groups: int = 1,
) -> StreamCase:
    conv = convolution(name, source, outputs, window, weight_width, groups)
    return block_case(name, _folded_block(conv, source, lanes, dsps))


def window(name: str, source: Map, shape: Window) -> StreamCase:
    """sq_window alone, with one channel a beat."""
    padding = seeded(name).integers(0, source.format.max + 1, source.channels)
    sizes = {"WIDTH": source.format.width, "BEATS": source.channels}
    parameters = {
        **window_parameters(shape, source),
        **sizes,
        "PAD_VALUE": Bits.pack(padding, source.format.width),
    }

    def windows(codes: np.ndarray) -> np.ndarray:
        return np.moveaxis(patches(padded(codes, shape.pads, padding, np.int64), shape), -1, 3)

    buses = Bus(source.format), Bus(source.format, shape.kernel[0] * shape.kernel[1])
    draw = partial(hard_frames, source.format, source.shape)
    # The plan's slots a frame: more than the pixels where padding enlarges the map, or the map is small.
    slots = ConstantConv(source, source.channels, convolution(name, source, 1, shape), None, 1).clocks
    clocks = slots * source.channels
    return StreamCase(name, Dut("sq_window", parameters), *buses, draw, windows, _CLOCKS // clocks, clocks)


def pool(
    name: str, source: Map, lanes: int, window: Window, extra_bits: int | None = None, **way: Any
) -> StreamCase:
    """A maximum, or with `extra_bits` a mean."""
    stage = Pool(name, "max" if extra_bits is None else "average", window, extra_bits or 0)
    return block_case(name, PoolBlock(source, lanes, stage, 0, **way))


def total(name: str, source: Map, lanes: int, window: Window) -> StreamCase:
    return block_case(name, PoolBlock(source, lanes, Pool(name, "total", window), 0))


def pad(name: str, source: Map, pads: tuple[int, int, int, int]) -> StreamCase:
    value = seeded(name).integers(0, source.format.max + 1, source.channels)
    value[0] = source.format.max - value[-1]  # so that every bit changes
    return block_case(name, PadBlock(source, 1, Pad(name, pads, value), 0))


def requantise(
    name: str, source: Map, lanes: int, low: int, high: int, dsps: int | None, ties_to_even: bool = False
) -> StreamCase:
    """Multipliers of both signs, sized so that about half of all codes saturate."""
    rng = seeded(name)
    shift = source.format.width + 3 - (high - low).bit_length()
    multiplier = np.resize([13, -14, -6, 7, 10, 9], source.channels)
    offset = rng.integers(-(2 << shift), 2 << shift, source.channels)
    stage = Requantise(name, multiplier, offset, shift, low, high, ties_to_even)
    return block_case(name, RequantiseBlock(source, lanes, stage, dsps))


def nudged(name: str, source: Map, lanes: int, low: int, high: int, pivot: int) -> StreamCase:
    """Nudges of up to a whole step, so that they often change the result."""
    rng = seeded(name)
    shift = source.format.width + 2 - (high - low).bit_length()
    multiplier = np.resize([7, 4, 5, 6], source.channels)
    offset = (pivot << shift) + rng.integers(-(1 << shift), 1 << shift, source.channels)
    nudge = np.resize([0b0101_0101_0101, 0b1010_1010_1010, 0b1100_1100_1100], source.channels) >> (12 - shift)
    stage = Requantise(name, multiplier, offset, shift, low, high, nudge=nudge, pivot=pivot)
    return block_case(name, RequantiseBlock(source, lanes, stage, 0))


def serial_requantise() -> StreamCase:
    stage = Requantise("serial", np.array([13, 0, 6, 15]), np.array([-90, 40, 7, 200]), 6, -7, 7)
    return block_case(
        "requantise-serial", RequantiseBlock(grid(1, 2, 4, 7, signed=True), 2, stage, 0, serial=True)
    )


def wide_requantise(width: int, shift: int, out_w: int) -> StreamCase:
    """Both operands are wider than 18 bits. With so many channels, each bit of the tables changes."""
    rng, channels, half = seeded("wide"), 12, 1 << out_w - 1
    multiplier = rng.integers(-(1 << 20), 1 << 20, channels)
    stage = Requantise(
        "wide", multiplier, rng.integers(-4 << shift, 4 << shift, channels), shift, -half, half - 1
    )
    source = grid(1, 2, channels, width, signed=True)
    return block_case(f"requantise-wide-{width}", RequantiseBlock(source, 1, stage, None))


def narrowed(name: str, width: int, narrow_width: int, lanes: int = 1) -> StreamCase:
    """Each channel clips all but 10 spans of its codes, in a place of its own."""
    rng, channels, span = seeded(name), 12, 1 << narrow_width - 4
    source, shift = grid(2, 2, channels, width, signed=True), narrow_width + 12
    multiplier = rng.integers(13 << 17, 16 << 17, channels) * np.resize([1, -1, 1], channels)
    middle = rng.integers(source.format.min + 4 * span, source.format.max - 4 * span, channels)
    stage = Requantise(name, multiplier, -middle * multiplier, shift, -128, 127)
    narrow = narrowing(stage, source, narrow_width)
    assert narrow
    return block_case(name, RequantiseBlock(source, lanes, stage, None, narrow=narrow, square_dsps=True))


def on_dsps() -> list[StreamCase]:
    """Products wide enough for Yosys to give them DSP blocks, whose registers it then takes in too."""
    source = grid(2, 3, 2, 8)
    return [
        folded("folded-dsp", source, 1, Window((2, 2)), (1, 1), dsps=1, weight_width=8),
        folded("folded-dsps", source, 2, Window((1, 2)), (2, 1), dsps=2, weight_width=8),
        requantise("requantise-dsp", grid(2, 2, 4, 12, signed=True), 1, 0, 15, dsps=None),
    ]


def directed() -> list[StreamCase]:
    return [
        constant("parallel", grid(4, 5, 2, 3), 3, Window((3, 3), pads=_SAME), 1),
        constant("serial", grid(5, 4, 3, 3, signed=True), 3, Window((3, 2), (2, 1), (1, 0, 1, 1)), 3),
        constant("serial-phases", grid(2, 3, 8, 2), 2, Window((2, 3), pads=(1, 2, 1, 1)), 8),
        constant("serial-wide", grid(2, 2, 16, 2), 2, Window((2, 2)), 6),
        constant("serial-small-map", grid(2, 2, 1, 4), 2, Window((4, 3), pads=(1, 1, 2, 1)), 2),
        constant("parallel-ecp5", grid(3, 3, 3, 4), 2, Window((2, 2)), 1, target="ecp5"),
        constant("parallel-xc7", grid(3, 3, 3, 3), 2, Window((2, 2)), 1, "xc7"),
        folded("folded", grid(5, 5, 6, 3), 4, Window((3, 3), (2, 1), _SAME), (3, 2), dsps=2),
        folded("folded-dense", grid(2, 3, 2, 4, signed=True), 3, Window((2, 3)), (1, 1)),
        folded("folded-pointwise", grid(3, 6, 2, 3), 2, Window((1, 1)), (2, 2)),
        folded("folded-same", grid(4, 3, 2, 2), 2, Window((3, 3), pads=_SAME), (1, 1), weight_width=2),
        folded("folded-skipping", grid(11, 9, 1, 2), 1, Window((2, 3), (3, 2), (1, 2, 0, 1)), (1, 1)),
        constant("serial-depthwise", grid(3, 4, 3, 3), 6, Window((3, 3), pads=_SAME), 3, groups=3),
        folded("folded-grouped", grid(3, 3, 8, 2), 4, Window((2, 2), pads=(1, 0, 0, 1)), (2, 1), groups=2),
        folded("folded-depthwise", grid(4, 3, 4, 3), 8, Window((3, 2), (2, 1), _SAME), (2, 4), 3, groups=4),
        folded("folded-dilated", grid(5, 6, 2, 2), 1, _DILATED, (1, 1)),
        window("window-dilated", grid(5, 6, 3, 2), _DILATED),
        window("window-enlarged", grid(2, 3, 3, 2), Window((3, 2), pads=(2, 1, 2, 1))),
        window("window-small-map", grid(2, 3, 2, 2), Window((3, 4), pads=(0, 0, 2, 3))),
        window("window-strided", grid(5, 7, 3, 2), Window((3, 3), (2, 2), (1, 0, 1, 1))),
        pool("max-pool", grid(5, 6, 6, 3, signed=True), 2, Window((3, 3), (2, 2), _SAME)),
        pool("max-pool-complements", grid(4, 6, 2, 3), 1, Window((3, 3), (1, 2)), complements=True),
        pool("mean-pool-padded", grid(5, 4, 2, 3), 2, Window((3, 3), (1, 1), (1, 1, 2, 1)), 1),
        pool("mean-pool", grid(6, 4, 2, 3, signed=True), 1, Window((3, 2), (3, 2)), 0),
        pool("max-pool-few", grid(6, 9, 1, 4), 1, Window((5, 7), (1, 2), (0, 1, 1, 1))),
        pool("mean-pool-whole", grid(3, 2, 4, 3), 2, Window((3, 2)), 1, dividers=1),
        pool("max-pool-sliding", grid(4, 8, 2, 4), 1, Window((3, 6), (1, 2), _SAME), sliding=(True, True)),
        pool("mean-pool-sliding", grid(2, 8, 2, 3), 2, Window((1, 4)), 2, sliding=(False, True)),
        total("total-pool", grid(2, 4, 2, 3, signed=True), 1, Window((2, 2), (1, 2))),
        pad("pad", grid(3, 2, 3, 8), (1, 2, 2, 1)),
        requantise("requantise", grid(2, 2, 6, 7, signed=True), 2, -6, 5, dsps=0),
        serial_requantise(),
        wide_requantise(19, shift=31, out_w=8),
        wide_requantise(22, shift=34, out_w=8),
        wide_requantise(20, shift=3, out_w=32),  # Here the low bits of the product show.
        narrowed("requantise-narrowed", 9, 7, lanes=2),
        requantise("requantise-relu", grid(2, 2, 4, 6), 1, 0, 7, dsps=None, ties_to_even=True),
        requantise("requantise-ties", grid(1, 2, 3, 4, signed=True), 1, -8, 7, dsps=None, ties_to_even=True),
        requantise("requantise-inside", grid(1, 2, 2, 5, signed=True), 2, 3, 12, dsps=None),
        nudged("requantise-nudged", grid(2, 2, 6, 6, signed=True), 2, -8, 7, pivot=-3),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    """A stage of a random network, built in any of the ways that suit it."""
    if rng.random() < 0.3:
        network = random_convolution(rng)
    else:
        network = random_network(rng, layers=1, input_format=None, functions=())
    index = int(rng.integers(len(network.ops)))
    stage, source = network.ops[index], network.maps[index]
    lanes, dsps = int(rng.choice(divisors(source.channels))), 0 if rng.integers(2) else None
    block: StageBlock
    if not isinstance(stage, Conv):
        block = {Pad: PadBlock, Pool: PoolBlock, Requantise: RequantiseBlock}[type(stage)](
            source, lanes, stage, dsps
        )
    elif rng.integers(2):
        pairs = folded_lanes(stage)
        block = _folded_block(stage, source, pairs[rng.integers(len(pairs))], dsps)
    else:
        clocks, leaves = int(rng.integers(1, 3 * source.format.width)), str(rng.choice(["portable", "xc7"]))
        target = str(rng.choice(["xc7", "ecp5"]))
        block = ConstantConv(source, source.channels, stage, dsps, clocks, leaves, target)
    return block_case(block.role.replace(" ", "-"), block)
