"""The overlay's compiler: its programs on the RTL against the bit-exact model, and its refusals."""

from dataclasses import replace

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.formats import load_model
from squash_model.graph import Graph, Map, Node, Window
from squash_model.network.evaluate import evaluate
from squash_model.network.random import random_codes, random_network
from squash_model.ops.add import Add
from squash_model.ops.conv import Conv
from squash_model.ops.lookup import Lookup
from squash_model.ops.mul import Mul
from squash_model.ops.pad import Pad
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.ops.reshape import Reshape
from squash_model.overlay import Size, compile_program, fit_for
from squash_model.quantise import quantise
from squash_tb.cases.case import hard_frames
from squash_tb.checker import check_equal
from squash_tb.options import Options
from squash_tb.overlay import OverlayDatapath

UP5K, ECP5 = fit_for("up5k").size, fit_for("lfe5u-85f").size
CRAMPED = Size(4, 32 << 10, 80, 32, 2048, single_port=True)  # Its layers take several passes.
BYTE = Format(8, True)


class Builder:
    """A graph whose scalings are fitted to noise, so that few of its codes saturate."""

    def __init__(self, *shape, codes=BYTE):
        self.rng, self.graph = np.random.default_rng(0), Graph(Map(*shape, codes), ())

    def then(self, op, *inputs):
        node = Node(op, inputs or (len(self.graph.nodes),))
        self.graph = replace(self.graph, nodes=(*self.graph.nodes, node))
        return len(self.graph.nodes)

    def conv(self, outputs, kernel, *window, groups=1, most=128):
        source = self.graph.maps[-1]
        weights = self.rng.integers(-most, most, (outputs, *kernel, source.channels // groups))
        pad = self.rng.integers(0, 100, source.channels)
        return self.then(Conv("conv", weights, Window(kernel, *window), pad, groups=groups))

    def scale(self, low=-128, high=127, signs=(1,), **more):
        sums = evaluate(self.graph, random_codes(self.rng, self.graph.input, 16)).astype(float)
        multiplier = np.rint(2**14 * (high - low) / (sums.std((0, 1, 2)) + 1) / 4) * np.resize(
            signs, sums.shape[3]
        )
        offset = 2**13 * (low + high) - multiplier * sums.mean((0, 1, 2))
        return self.then(
            Requantise("scale", multiplier.astype(int), offset.astype(int), 14, low, high, **more)
        )


def separable():
    net = Builder(9, 8, 1)
    net.conv(10, (5, 4), (2, 2), (2, 1, 2, 1))
    net.scale(signs=(1, -1), nudge=np.arange(10) << 11, pivot=-9)
    net.conv(10, (3, 3), (1, 1), (2, 1, 2, 1), (2, 1), groups=10)
    net.scale(0, 255)
    net.conv(6, (1, 2), groups=2)
    net.scale(-512, 511)
    net.then(Lookup("table", net.rng.integers(-100, 100, 1024)))
    net.then(Pool("mean", "average", Window((3, 2), (2, 1), (1, 1, 1, 0)), extra_bits=3))
    net.conv(5, net.graph.maps[-1].shape[:2])  # of two bytes in, and four out
    return net.graph


def residual():
    net = Builder(6, 5, 3)
    net.conv(12, (3, 3), (1, 1), (1, 1, 1, 1))
    fork = net.scale()
    net.conv(12, (3, 3), (1, 1), (1, 1, 1, 1))
    net.then(Add("sum", (300, -211)), fork, net.scale())
    fork = net.scale(0, 255)
    net.conv(12, (1, 1))
    net.then(Add("wide sum", (16, 1)), fork, net.scale(0, 4095))
    net.scale()
    net.then(Pool("total", "total", Window((6, 5))))
    net.scale()
    return net.graph


def pooled():
    net = Builder(7, 9, 2, codes=Format(12, False))
    net.conv(8, (2, 3), most=8)
    net.then(Pool("max of sums", "max", Window((3, 3), (2, 2), (0, 1, 1, 1))))
    net.scale(-1024, 1023)
    net.then(Lookup("rising", np.arange(2048) // 9))
    net.then(Pad("pad", (0, 2, 3, 1), np.arange(8)))
    net.then(Pool("max", "max", Window((2, 2))))
    net.then(Reshape("reshape", 5, 3, 16))
    ones = np.ones(16, int)
    net.then(Requantise("halve", ones, ones, 1, -3, 90, ties_to_even=True))
    net.then(Reshape("flat", 1, 1, 240))
    return net.graph


def check(network, size, frames=4):
    codes = hard_frames(network.input.format, network.input.shape, np.random.default_rng(1), frames)
    datapath, options, expected = (
        OverlayDatapath.of_network(network, size),
        Options(),
        evaluate(network, codes),
    )
    result = datapath.run(codes, options)
    check_equal("overlay", expected, result.codes, options)
    assert result.clocks_per_frame == pytest.approx(datapath.latency, rel=0.05)
    return expected


@pytest.mark.parametrize("size", [CRAMPED, ECP5], ids=["cramped", "ecp5"])
@pytest.mark.parametrize("network", [separable, residual, pooled])
def test_each_kind_of_layer_gives_the_models_bits_at_the_planned_rate(network, size):
    assert len(np.unique(check(network(), size))) > 15


def test_random_networks_run_or_are_refused():
    ran = 0
    for seed in range(10):
        network = random_network(np.random.default_rng(seed), max_size=8)
        try:
            check(network, UP5K)
            ran += 1
        except SquashError as error:
            assert "the overlay cannot run node" in str(error)
    assert ran >= 6


@pytest.mark.parametrize(
    ("name", "size", "most_clocks"),  # the targets' times, at each board's clock
    [
        ("kws_ref_model", UP5K, 7.3e3 * fit_for("up5k").clock_mhz),
        ("pretrainedResnet_quant", UP5K, 30e3 * fit_for("up5k").clock_mhz),
        ("vww_96_int8", ECP5, 4380 * fit_for("lfe5u-85f").clock_mhz),
        ("ad01_int8", ECP5, 108 * fit_for("lfe5u-85f").clock_mhz),
    ],
    ids=["keywords", "resnet", "wake-words", "anomaly"],
)
def test_mlperf_tiny_fits_and_is_fast_enough(shared, name, size, most_clocks):
    network = quantise(load_model(shared / "models/mlperf" / f"{name}.tflite"), None).network
    frames, options = random_codes(np.random.default_rng(0), network.input, 1), Options()
    clocks, codes = OverlayDatapath.of_network(network, size).working_clocks(frames[0], options)
    check_equal(name, evaluate(network, frames), codes[None], options)
    assert clocks <= most_clocks


def scaled_by(multiplier, shift=0):
    return lambda net: net.then(Requantise("scale", np.full(4, multiplier), np.zeros(4, int), shift, 0, 255))


@pytest.mark.parametrize(
    ("shape", "steps", "message"),
    [
        (
            (200, 200, 4),
            [lambda n: n.conv(4, (1, 1)), Builder.scale],
            "main memory, which has 131,072: 160,0",
        ),
        ((30, 30, 4), [lambda n: n.conv(1, (30, 30), most=4)], "3,600 weights, and the most is 2,048"),
        ((2, 2, 4), [lambda n: n.conv(4, (2, 2), most=300)], "and must fit 8 bits"),
        ((5000, 1, 4), [Builder.scale], "5,000 rows, and the most is 4,096"),
        ((2, 2, 4), [lambda n: n.then(Mul("gate"), 0, 0)], "node 'gate': it is a Mul"),
        ((2, 2, 4), [lambda n: n.conv(4, (1, 1)), lambda n: n.conv(4, (1, 1))], "codes of 17 bits"),
        ((2, 2, 4), [scaled_by(1 << 30, 30)], "a multiplier of 1,073,741,824"),
        ((2, 2, 4), [lambda n: n.conv(4, (2, 2)), scaled_by(1 << 33, 50)], "and the most is 50"),
        ((2, 2, 4), [lambda n: n.then(Lookup("t", np.arange(1024).reshape(4, 256)))], "each of 4 channels"),
        ((2, 2, 4), [lambda n: n.then(Lookup("t", 2 * np.arange(256)))], "entries have 9 bits"),
        (
            (2, 2, 4),
            [lambda n: n.scale(0, 4095), lambda n: n.then(Lookup("t", np.ones(4096, int)))],
            "4,096 entries",
        ),
        (
            (2, 2, 4),
            [lambda n: n.conv(4, (1, 1)), lambda n: n.then(Pool("p", "max", Window((2, 2))))],
            "max pool of 17",
        ),
        (
            (3, 2, 4),
            [Builder.scale, lambda n: n.then(Reshape("r", 2, 2, 6)), Builder.scale],
            "4 channels into 6",
        ),
    ],
)
def test_what_it_cannot_run_is_refused_with_the_numbers(shape, steps, message):
    net = Builder(*shape)
    for step in steps:
        step(net)
    with pytest.raises(SquashError, match=message):
        compile_program(net.graph, UP5K)
