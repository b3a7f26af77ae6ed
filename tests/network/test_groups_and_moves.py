"""Grouped and dilated convolutions, and the operators that only move or pick values, in RTL."""

from dataclasses import replace

import numpy as np
import pytest

from squash.synthesis import area
from squash_model import targets
from squash_model.fixed import PIXEL, Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes, random_convolution
from squash_model.ops.argmax import ArgMax
from squash_model.ops.conv import Conv
from squash_model.ops.crop import Crop
from squash_model.ops.depth_to_space import DepthToSpace
from squash_model.ops.reshape import Reshape
from squash_model.ops.resize import Resize
from squash_model.plan import Fabric, plan
from squash_model.plan.operators.conv import ConstantConv, FoldedConv, folded_lanes
from squash_tb.cases import move_cases
from squash_tb.cases.layer_cases import block_case, convolution
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS
from squash_tb.launcher import Dut, Options, SimulationError

ICARUS = Options("icarus")
SAME = Window((3, 3), pads=(1, 1, 1, 1))


def play(case):
    replace(case, frames=4).play("reset", ICARUS)


@pytest.mark.parametrize("seed", range(8))
def test_random_groups_and_dilations(seed):
    rng = np.random.default_rng(seed)
    network = random_convolution(rng)
    source, (conv,) = network.input, network.ops
    if seed % 2:
        block = ConstantConv(source, source.channels, conv, None, budget=seed)
    else:
        lanes, outputs = folded_lanes(conv)[-1 - seed % 4 // 2]
        block = FoldedConv(source, lanes, conv, 0, outputs, 5, ram_rows=conv.window.extent[0])
    play(block_case("conv", block))


@pytest.mark.parametrize("case", move_cases.directed(), ids=lambda case: case.name)
def test_each_move(case):
    play(case)


@pytest.mark.parametrize("clocks", [96, 400])
def test_a_decoder_keeps_its_rate_and_latency(clocks):
    source = Map(1, 1, 3, Format(3, True))
    ops = [
        convolution("dense", source, 24, Window((1, 1))),
        Reshape("map", 2, 1, 12),
        DepthToSpace("shuffle", (2, 2)),
        Resize("resize", (2, 3)),
        DepthToSpace("in order", (1, 1)),
        Crop("crop", (1, 0, 2, 1)),
        ArgMax("choice"),
    ]
    network = Graph.chain(source, ops)
    planned, codes = plan(network, clocks), random_codes(np.random.default_rng(0), source, 8)
    datapath = Datapath.of_plan(planned)
    assert np.array_equal(datapath.run(codes, ICARUS, stalls=RANDOM_STALLS).codes, evaluate(network, codes))
    result = datapath.run(codes, ICARUS)
    assert result.clocks_per_frame <= planned.clocks_per_frame <= clocks
    assert result.frame_ends[0] == pytest.approx(planned.latency, rel=0.15)


def test_a_depthwise_layer_costs_only_its_own_products():
    source = Map(8, 8, 256, PIXEL)
    conv = convolution("depthwise", source, 256, SAME, groups=256)
    (stage,) = plan(Graph.chain(source, [conv]), 64 * 9, engines=("folded",)).stages[1:-1]
    assert stage.multipliers == 256 and stage.clocks == 64 * 9


@pytest.mark.parametrize("budget", [1, 4])
def test_a_depthwise_engines_estimate_is_near_synthesis(budget):
    source = Map(6, 6, 4, Format(4, False))
    block = ConstantConv(source, 4, convolution("depthwise", source, 4, SAME, groups=4), None, budget)
    measured = area(Datapath.of_block(block).dut, "ice40", block_ram=True)
    assert block.cost(Fabric(targets.family("ice40"))).luts == pytest.approx(measured.luts, rel=0.25)


def test_lanes_that_cut_across_groups_are_refused():
    source = Map(3, 3, 6, PIXEL)
    conv = Conv("conv", np.ones((6, 1, 1, 2), np.int64), Window((1, 1)), np.zeros(6, np.int64), groups=3)
    path = Datapath.of_block(FoldedConv(source, 2, conv, 0, 2, 4, 2))
    with pytest.raises(SimulationError, match="LANES_must_divide_a_group"):
        replace(path, dut=Dut(path.dut.module, path.dut.parameters | {"IN_LANES": 3})).prepare(ICARUS)
