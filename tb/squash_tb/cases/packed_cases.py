"""Cases for the packed engine."""

from dataclasses import replace

import numpy as np

from squash_model.engine.products import Packing
from squash_model.graph import Map, Window
from squash_model.plan.block import Choices
from squash_model.plan.operators.packed_conv import PackedConv, packed_options

from .case import StreamCase
from .layer_cases import block_case, convolution, grid


def packed(
    name: str,
    source: Map,
    outputs: int,
    window: Window,
    lanes: tuple[int, int, int],
    dsp_lanes: int = 0,
    packing: tuple[int, int] | Packing = (1, 1),
    weight_width: int = 4,
    groups: int = 1,
) -> StreamCase:
    """`lanes` are channels a beat, taps and outputs at once."""
    conv = convolution(name, source, outputs, window, weight_width)
    least = (packing[0] > 1) - (1 << (weight_width - 1))
    conv = replace(conv, weights=conv.weights[..., ::groups].clip(min=least), groups=groups)
    rows = 2 * max(window.extent[0], window.stride[0], min(source.rows, 3))
    block = PackedConv(
        source, lanes[0], conv, 0, lanes[2], weight_width, rows, taps=lanes[1], packing=Packing(*packing)
    )
    able = max(replace(block, dsps=None).dsp_lanes, 1)
    return block_case(name, replace(block, dsps=-(-min(dsp_lanes, able) * block.multipliers // able)))


def on_dsps() -> list[StreamCase]:
    """Chains whose adders and registers Yosys takes into DSP blocks."""
    source, window = grid(2, 3, 3, 8), Window((2, 2))
    return [
        packed("packed-dsp-chain", source, 1, window, (3, 1, 1), 1, (1, 3), weight_width=8),
        packed("packed-dsp-pairs", source, 2, window, (3, 1, 2), 2, (2, 2), weight_width=8),
    ]


def directed() -> list[StreamCase]:
    same, dilated = Window((3, 3), (2, 1), (1, 1, 1, 1)), Window((2, 2), (1, 1), (2, 1, 1, 2), (3, 2))
    return [
        packed("packed", grid(4, 4, 6, 3), 5, same, (3, 1, 3), 2, (2, 2), weight_width=5),
        packed("packed-taps", grid(2, 4, 2, 4, signed=True), 16, dilated, (2, 2, 4), 3, (3, 1)),
        packed("packed-depthwise", grid(3, 3, 4, 2), 4, same, (2, 3, 2), 1, (1, 3), weight_width=2, groups=4),
        packed("packed-paired", grid(2, 3, 4, 7), 21, Window((2, 1)), (4, 1, 3), 2, Packing(paired=True), 5),
        packed("packed-part-beats", grid(2, 3, 2, 3), 16, Window((1, 1)), (1, 1, 5), 2, Packing(lead=1)),
        packed("packed-dense", grid(2, 3, 4, 4), 3, Window((2, 3)), (1, 1, 2)),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    """Any small layer, built in any of the ways that suit it."""

    def up_to(most: int) -> int:
        return int(rng.integers(1, most + 1))

    groups = up_to(2) * up_to(2)
    source = grid(up_to(5), up_to(5), groups * up_to(4), 1 + up_to(7), signed=up_to(2) == 2)
    while True:
        window = Window((up_to(3), up_to(4)), (up_to(2), up_to(3)), dilation=(up_to(3), up_to(2)))
        top, left, bottom, right = (up_to(size) - 1 for size in window.extent * 2)
        window = window.with_more((top, left, bottom, right))
        if not any(window.faults(source)):
            break
    outputs = groups * up_to(5)
    conv = convolution("drawn", source, outputs, window)
    ways = list(
        packed_options(replace(conv, weights=conv.weights[..., ::groups], groups=groups), Choices(), source)
    )
    way = ways[rng.integers(len(ways))]
    lanes = way.lanes, way.taps, way.outputs_at_once
    packing = up_to(3) if way.banks == 1 else 1, up_to(min(way.width, 4))
    name = way.role.replace(" ", "-")
    return packed(
        name, source, outputs, window, lanes, up_to(lanes[2] + 1) - 1, packing, 1 + up_to(8), groups
    )
