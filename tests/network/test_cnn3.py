from dataclasses import replace

import numpy as np
import pytest

from squash.batches import measure_rate, simulate
from squash_model import paths
from squash_model.errors import SquashError
from squash_model.graph import Graph, Map
from squash_model.images import open_images
from squash_model.network.evaluate import evaluate, trace
from squash_model.network.random import random_codes
from squash_model.onnx_import import load_model
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.plan import cnn3
from squash_model.plan.operators.conv import ConstantConv
from squash_model.quantise import quantise
from squash_tb.checker import check_equal
from squash_tb.frames import Datapath
from squash_tb.harness import RANDOM_STALLS
from squash_tb.launcher import Dut, Options


@pytest.fixture(scope="module")
def shipped():
    return cnn3.split(quantise(load_model(paths.EXAMPLES / "cifar10.onnx"), None).network)[0]


def check(datapath, network, codes, options, **settings):
    expected = evaluate(network, codes)
    assert len(np.unique(expected)) > 1
    check_equal("sq_cnn3", expected, datapath.run(codes, options, **settings).codes, options)


def test_the_defaults_compute_the_example():
    network = cnn3.example()
    datapath = replace(Datapath.of_cnn3(network), dut=Dut("sq_cnn3"))
    codes = random_codes(np.random.default_rng(0), network.input, 8) >> np.arange(8).reshape(-1, 1, 1, 1) % 4
    check(datapath, network, codes, Options("icarus"))


@pytest.mark.parametrize(
    ("function", "out_frac", "size"),
    [
        ("shift_tanh", 3, (8, 8)),
        ("cri_tanh", 5, (9, 19)),
        ("cri_sigmoid", 8, (16, 8)),
        ("relu", 6, (8, 12)),
        ("tanh", 4, (8, 8)),
    ],
)
def test_small_versions_with_each_activation(shipped, function, out_frac, size):
    small = cnn3.narrowed(shipped, (3, 5, 3, 4))
    stages = [
        replace(s, function=function, out_frac=out_frac) if isinstance(s, Activation) else s
        for s in small.ops
    ]
    network = Graph.chain(small.input._replace(rows=size[0], columns=size[1]), tuple(stages))
    codes = random_codes(np.random.default_rng(0), network.input, 2)
    check(Datapath.of_cnn3(network), network, codes, Options("icarus"), stalls=RANDOM_STALLS, reset_at=50)


def extreme_frames(conv, source):
    """Frames whose 5x5 tiles match each filter's signs, and then oppose them."""
    codes = source.format
    tiles = np.concatenate([np.where(sign * conv.weights > 0, codes.max, codes.min) for sign in (1, -1)])
    down, across = source.rows // 5, source.columns // 5
    tiles = np.resize(tiles, (-(-len(tiles) // (down * across)), down, across, 5, 5, source.channels))
    frames = tiles.transpose(0, 1, 3, 2, 4, 5).reshape(len(tiles), 5 * down, 5 * across, -1)
    return np.pad(frames, [(0, 0), (0, source.rows % 5), (0, source.columns % 5), (0, 0)])


def reaches_extremes(conv, source, sums):
    return np.array_equal([sums.min((0, 1, 2)), sums.max((0, 1, 2))], conv.extremes(source.format))


@pytest.mark.xdist_group("full_size")
def test_full_size_at_a_pixel_a_clock_alone_and_at_layer_1s_extremes(shipped):
    assert sum(stage.weights.size // 25 for stage in shipped.ops if isinstance(stage, Conv)) == 3168
    datapath, options = Datapath.of_cnn3(shipped), Options("verilator")
    frames = extreme_frames(shipped.ops[0], shipped.input)
    assert reaches_extremes(shipped.ops[0], shipped.input, trace(shipped, frames)[0])
    check(datapath, shipped, frames, options, stalls=RANDOM_STALLS, reset_at=700)
    check(datapath, shipped, frames[:1], options)
    assert measure_rate(datapath, frames[0], 1024, options) <= 1050


@pytest.mark.parametrize("layer", [1, 2])
def test_the_later_layers_accumulators_at_their_extremes(shipped, layer):
    """No image can drive these there, so each engine gets its input directly."""
    conv, source = shipped.ops[4 * layer], Map(5, 5, *shipped.maps[4 * layer][2:])
    frames, options = extreme_frames(conv, source), Options("verilator")
    sums = (
        Datapath.of_block(ConstantConv(source, source.channels, conv, None, 4**layer))
        .run(frames, options)
        .codes
    )
    check_equal(conv.name, evaluate(Graph.chain(source, (conv,)), frames), sums, options)
    assert reaches_extremes(conv, source, sums)


@pytest.mark.xdist_group("full_size")
def test_full_size_on_1000_test_images_under_stalls(shipped, shared):
    images = open_images(shared / "data" / "cifar10" / "test.tar.xz", shipped.input.shape)
    frames = 0
    chosen, options = images.subset(images.spread(1000)), Options("verilator")
    for batch in simulate(Datapath.of_cnn3(shipped), chosen, np.asarray, options, RANDOM_STALLS):
        check_equal("sq_cnn3", evaluate(shipped, batch.pixels), batch.codes, batch.options)
        frames += len(batch.codes)
    assert frames == 1000


def test_another_shape_is_refused():
    with pytest.raises(SquashError, match="layer 2 is not"):
        cnn3.split(quantise(load_model(paths.EXAMPLES / "lenet5.onnx"), None).network)
