"""Signals and pointwise layers keep a few pixels in RAM, however long their rows are."""

from dataclasses import replace

import numpy as np
import pytest

from squash_model import targets
from squash_model.graph import Graph, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.plan import Fabric, fit_device, plan
from squash_tb.cases.layer_cases import convolution, grid
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS
from squash_tb.options import Options


def layers(source, *windows):
    """A convolution for each window, with a pool after the first."""
    network = Graph.chain(source, ())
    for window in windows:
        conv = convolution("long", network.maps[-1], 2, window)
        ops = [conv, Requantise("scale", np.array([1, 1]), np.array([3, 9]), 4, -8, 7)]
        ops += [] if network.nodes else [Pool("pool", "max", Window(*[(min(source.rows, 2), 2)] * 2))]
        network = Graph.chain(source, (*network.ops, *ops))
    return network


def signal(length):
    first = Window((1, 3), pads=(0, 2, 0, 1))
    return layers(grid(1, length, 1, 4), first, replace(first, stride=(1, 2), dilation=(1, 2)))


@pytest.mark.parametrize(
    ("network", "clocks"),
    [(signal(130), 131), (signal(130), 400), (layers(grid(2, 128, 1, 4), *[Window((1, 1))] * 2), 256)],
)
def test_bit_exact_at_the_planned_rate(network, clocks):
    design, options = plan(network, clocks, engines=["folded"]), Options("icarus")
    assert any(block.module.startswith("sq_conv") and block.source.columns == 1 for block in design.blocks)
    codes = random_codes(np.random.default_rng(0), network.input, 5)
    datapath, expected = Datapath.of_plan(design), evaluate(network, codes)
    result = datapath.run(codes, options)
    check_equal("back to back", expected, result.codes, options)
    assert result.clocks_per_frame == pytest.approx(design.clocks_per_frame, rel=0.02)
    check_equal(
        "stalled", expected[:2], datapath.run(codes[:2], options, stalls=RANDOM_STALLS).codes, options
    )


def test_a_longer_signal_takes_no_more_ram():
    part = targets.device("up5k")
    short, long = (
        fit_device(signal(length), part, 16 * length).cost(Fabric(part.family)) for length in (256, 8000)
    )
    assert long.block_rams <= short.block_rams
