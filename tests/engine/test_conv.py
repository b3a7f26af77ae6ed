"""sq_conv against the model's convolution."""

import numpy as np
import pytest

from squash_model.engine import constant_engine
from squash_model.fixed import Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate
from squash_model.ops.conv import Conv
from squash_tb.checker import check_equal
from squash_tb.harness import Bus, stream
from squash_tb.launcher import Dut, Options
from support.streams import check_under_stalls

SAME = Window((3, 3), pads=(1, 1, 1, 1))
CASES = {
    "parallel": (Map(5, 6, 3, Format(8, False)), SAME, 1),
    "bit_serial": (Map(4, 5, 4, Format(4, True)), SAME, 4),
    "phased": (Map(4, 4, 6, Format(3, True)), SAME, 12),
    "ragged_digits": (Map(7, 6, 2, Format(7, True)), Window((2, 3), (2, 1), (1, 0, 0, 2)), 2),
    "dense": (Map(3, 2, 5, Format(5, False)), Window((3, 2)), 5),
    "one_bit": (Map(3, 3, 1, Format(1, True)), Window((1, 1)), 9),
}


def layer(case, frames):
    source, window, beats = CASES[case]
    rng = np.random.default_rng(0)
    limits = source.format.min, source.format.max + 1
    weights = rng.integers(-8, 8, (4, *window.kernel, source.channels))
    conv = Conv(case, weights, window, rng.integers(*limits, source.channels))
    engine = constant_engine(conv, source, beats)
    result = conv.output(source)
    codes = rng.integers(*limits, (frames, *source.shape))
    buses = Bus(source.format, source.channels), Bus(result.format, result.channels)
    expected = evaluate(Graph.chain(source, (conv,)), codes)
    return engine, (Dut("sq_conv", engine.parameters), *buses, codes), expected


@pytest.mark.parametrize("case", CASES)
def test_equals_the_model(case):
    _, job, expected = layer(case, frames=2)
    check_under_stalls(*job, expected, Options("icarus"), patterns=("random", "slow_sink"))


def test_equals_the_model_under_every_stall_pattern(simulator):
    _, job, expected = layer("bit_serial", frames=3)
    check_under_stalls(*job, expected, Options(simulator))


@pytest.mark.parametrize("case", ["parallel", "bit_serial", "phased"])
def test_takes_its_stated_clocks_a_pixel(case):
    engine, job, expected = layer(case, frames=4)
    source, _, beats = CASES[case]
    options = Options("icarus")
    result = stream(*job, options, out_beats=4 * source.pixels, out_frame=source.pixels)
    check_equal(case, expected, result.codes, options)
    assert engine.beats == beats
    assert result.clocks_per_frame == beats * source.pixels
