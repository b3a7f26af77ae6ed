"""The packed engine: exact where its fields and rows are fullest, and as small as the planner says."""

from dataclasses import replace

import numpy as np
import pytest

from squash_model import targets
from squash_model.engine.products import Packing
from squash_model.fixed import Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.passes.trim_convs import trim_convs
from squash_model.plan import Fabric
from squash_model.plan.block import Choices
from squash_model.plan.operators.packed_conv import PackedConv, packed_options
from squash_tb.cases import catalogue
from squash_tb.cases.layer_cases import convolution, grid
from squash_tb.cases.packed_cases import packed
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.options import Options
from squash_tb.synthesis.netlist import area


@pytest.mark.parametrize(
    ("codes", "bits", "packing"),
    [(Format(8, True), 8, (2, 4)), (Format(4, False), 4, (3, 2)), (Format(16, True), 15, (1, 3))],
)
def test_every_field_and_row_reaches_its_extremes(codes, bits, packing):
    limit, source = (1 << bits - 1) - 1, Map(1, 2, 5, codes)
    signs = np.array([[1, 1, 1], [-1, -1, -1], [1, -1, 1], [-1, 1, -1]]).reshape(-1, 1, 1, 1)
    weights = signs * np.full((12, 1, 2, 5), limit)
    conv = Conv("dense", weights, Window((1, 2)), np.zeros(5, np.int64))
    frames = np.array([np.full(source.shape, code) for code in (codes.min, codes.max, 0, 1)])
    expected, options = evaluate(Graph.chain(source, (conv,)), frames), Options("icarus")
    assert np.array_equal([expected.min((0, 1, 2)), expected.max((0, 1, 2))], conv.extremes(codes))
    for dsps in (0, None):
        block = PackedConv(source, 5, conv, dsps, 12, bits, 2, packing=Packing(*packing))
        check_equal(block.role, expected, Datapath.of_block(block).run(frames, options).codes, options)


@pytest.mark.parametrize("number", range(3))
def test_a_random_layer_is_exact_at_its_stated_rate(number):
    case = replace(catalogue.drawn("packed", 2, number), frames=5)
    for drive in ("none", "reset"):
        assert case.play(drive, Options("icarus")) > 0


@pytest.mark.parametrize(("outputs", "lanes", "steps"), [(16, 10, 4), (8, 7, 2), (9, 4, 2)])
def test_a_pass_may_end_inside_a_beat(outputs, lanes, steps):
    case = packed("part-beats", grid(1, 3, steps, 3), outputs, Window((1, 1)), (1, 1, lanes))
    assert lanes % case.dut.parameters["OUT_LANES"]
    for drive in ("none", "reset"):
        assert replace(case, frames=5).play(drive, Options("icarus")) > 0


def test_the_least_weight_is_never_packed():
    source, part = grid(4, 4, 4, 8), targets.device("xc7a35t")
    conv = convolution("packing", source, 4, Window((1, 1)), 8)

    def packs(least):
        weights = conv.weights.clip(min=least)
        weights.flat[0] = least
        return {
            way.packing.pack
            for way in packed_options(replace(conv, weights=weights), Choices(device=part), source)
        }

    assert packs(-127) == {1, 2} and packs(-128) == {1}


@pytest.mark.parametrize(
    ("device", "bits", "blocks"), [("xc7a35t", 8, 6), ("lfe5u-25f", 4, 6), ("up5k", 7, 12)]
)
def test_yosys_finds_the_planned_dsp_blocks_and_about_the_planned_luts(device, bits, blocks):
    part, source = targets.device(device), grid(5, 5, 6, bits)
    conv = convolution("area", source, 12, Window((1, 2)), bits)
    conv = replace(conv, weights=conv.weights.clip(min=1 - (1 << bits - 1)))
    ways = packed_options(conv, Choices(device=part), source)
    block = next(way for way in ways if (way.lanes, way.taps, way.outputs_at_once) == (6, 1, 4))
    block = replace(block, dsps=block.multipliers if block.packing.pack == 3 else block.multipliers // 2)
    measured = area(Datapath.of_block(block).dut, part.family.name, block_ram=True, dsp=True)
    estimate = block.cost(Fabric(part.family))
    assert measured.dsps == estimate.dsps == blocks
    assert estimate.luts == pytest.approx(measured.luts, rel=0.15)


def test_a_convolution_loses_the_positions_that_no_pool_reads():
    source = grid(8, 7, 2, 4)
    conv = convolution("trimmed", source, 3, Window((5, 5), pads=(2, 2, 2, 2)))
    whole = Graph.chain(source, (conv, Pool("pool", "max", Window((3, 3), (3, 3)))))
    trimmed, frames = trim_convs(whole), np.random.default_rng(0).integers(0, 16, (3, *source.shape))
    assert trimmed.maps[1].shape == (6, 6, 3)
    assert np.array_equal(evaluate(trimmed, frames), evaluate(whole, frames))
