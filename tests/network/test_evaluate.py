"""The fast evaluation against a cell-by-cell one in unbounded integers, and against scipy."""

import itertools
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from scipy.signal import correlate

from squash_model.errors import SquashError
from squash_model.fixed import PIXEL, Format
from squash_model.graph import Graph, Map, Window
from squash_model.network.evaluate import evaluate, trace
from squash_model.network.random import random_codes, random_network
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.ops.pad import Pad
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.units import twin


def plainly(stage, source, frame):
    """One stage on one frame, as its docstring reads."""
    if isinstance(stage, Activation):
        return twin(stage.function, frame, source.format.width, stage.in_frac, stage.out_frac, stage.q)
    result = np.empty(stage.output(source).shape, object)
    for row, column, channel in np.ndindex(result.shape):
        result[row, column, channel] = plain_cell(stage, frame.astype(object), row, column, channel)
    return result


def plain_cell(stage, frame, row, column, channel):
    def cell(y, x, c):
        return frame[y, x, c] if 0 <= y < frame.shape[0] and 0 <= x < frame.shape[1] else None

    if isinstance(stage, Requantise):
        value = frame[row, column, channel] * int(stage.multiplier[channel]) + int(stage.offset[channel])
        quotient = Fraction(value, 2**stage.shift)
        code = round(quotient - Fraction(1, 2)) if stage.ties_to_even else math.floor(quotient)
        return min(max(code, stage.low), stage.high)
    if isinstance(stage, Pad):
        value = cell(row - stage.pads[0], column - stage.pads[1], channel)
        return stage.value[channel] if value is None else value
    window = stage.window
    top, left = row * window.stride[0] - window.pads[0], column * window.stride[1] - window.pads[1]
    if isinstance(stage, Conv):
        total = 0
        for (y, x, c), weight in np.ndenumerate(stage.weights[channel]):
            value = cell(top + y, left + x, c)
            total += int(weight) * int(stage.pad_value[c] if value is None else value)
        return total
    cells = [cell(top + y, left + x, channel) for y, x in np.ndindex(window.kernel)]
    cells = [value for value in cells if value is not None]
    if stage.kind == "max":
        return max(cells)
    return math.floor(Fraction(sum(cells) * 2**stage.extra_bits, len(cells)) + Fraction(1, 2))


@pytest.mark.parametrize("seed", range(60))
def test_every_stage_of_a_random_network(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, max_bits=16 if seed % 2 else 8, input_format=None)
    codes = random_codes(rng, network.input, 3)
    maps = [codes, *trace(network, codes)]
    for number, stage in enumerate(network.ops):
        assert (maps[number + 1][2] == plainly(stage, network.maps[number], maps[number][2])).all()
        limits = network.maps[number + 1].format
        assert limits.min <= maps[number + 1].min() <= maps[number + 1].max() <= limits.max
    assert (evaluate(network, codes) == maps[-1]).all()


def test_random_networks_are_varied_lively_and_seeded():
    networks = [random_network(np.random.default_rng(seed)) for seed in range(100)]
    stages = [stage for network in networks for stage in network.ops]
    assert {type(stage) for stage in stages} == {Conv, Pool, Pad, Requantise, Activation}
    assert any(s.window.stride[0] > s.window.kernel[0] for s in stages if isinstance(s, Conv))
    rng = np.random.default_rng(0)
    outputs = [evaluate(network, random_codes(rng, network.input, 16)) for network in networks]
    assert sum(bool(output.std(0).any()) for output in outputs) >= 97
    again = random_network(np.random.default_rng(5))
    codes = random_codes(rng, again.input, 2)
    assert (evaluate(again, codes) == evaluate(networks[5], codes)).all()


@pytest.mark.parametrize(
    ("shape", "frames", "weight_bits", "code_bits"),
    [((32, 32, 32), 10, 4, 4), ((6, 7, 3), 700, 8, 8), ((70, 90, 8), 1, 16, 16), ((9, 9, 4), 2, 16, 38)],
)
def test_convolution_equals_scipy(shape, frames, weight_bits, code_bits):
    rng = np.random.default_rng(1)
    source = Map(*shape, Format(code_bits, signed=True))
    weights = rng.integers(-(2 ** (weight_bits - 1)), 2 ** (weight_bits - 1), (2, 5, 3, shape[2]))
    stage = Conv("c", weights, Window((5, 3), (1, 2), (2, 0, 1, 2)), np.full(shape[2], -3))
    codes = random_codes(rng, source, frames)
    bordered = np.pad(codes, ((0, 0), (2, 1), (0, 2), (0, 0)), constant_values=-3)
    sums = [correlate(bordered, kernel[None], "valid", "direct")[:, :, ::2, 0] for kernel in weights]
    assert (evaluate(Graph.chain(source, (stage,)), codes) == np.stack(sums, -1)).all()


@pytest.mark.parametrize("size", [1, 128])  # a matrix product, and onnxruntime's kernel
@pytest.mark.parametrize("width", [*range(13, 20), *range(42, 49)])
def test_extreme_sums_are_exact_around_each_significand(width, size):
    source = Map(size, size, 3, Format(width, signed=False))
    weights = np.array([[127, 125, 1], [-127, -125, -1]]).reshape(2, 1, 1, 3)
    network = Graph.chain(source, (Conv("c", weights, Window((1, 1)), np.zeros(3, int)),))
    top = source.format.max
    assert (evaluate(network, np.full((1, *source.shape), top)) == [253 * top, -253 * top]).all()


def test_requantise_floors_and_saturates_with_the_right_sign():
    halve = Requantise("r", np.array([1]), np.array([1]), 1, -8, 7)
    codes = np.array([-32768, -18, -17, -3, -2, -1, 0, 1, 14, 15, 32767]).reshape(-1, 1, 1, 1)
    result = evaluate(Graph.chain(Map(1, 1, 1, Format(16, True)), (halve,)), codes)
    assert result.ravel().tolist() == [-8, -8, -8, -1, -1, 0, 0, 1, 7, 7, 7]


def test_requantise_can_round_ties_to_even():
    quarter = Requantise("r", np.array([1]), np.array([2]), 2, -7, 7, ties_to_even=True)
    codes = np.arange(-40, 40).reshape(-1, 1, 1, 1)
    result = evaluate(Graph.chain(Map(1, 1, 1, Format(8, True)), (quarter,)), codes)
    assert (result == np.rint(codes / 4).clip(-7, 7)).all()


@pytest.mark.parametrize(("width", "signed"), list(itertools.product([8, 16, 24], [False, True])))
def test_a_full_scale_average_does_not_overflow(width, signed):
    source = Map(300, 300, 1, Format(width, signed))
    network = Graph.chain(source, (Pool("p", "average", Window((300, 300)), extra_bits=3),))
    for code in (source.format.min, source.format.max):
        assert evaluate(network, np.full((1, *source.shape), code)).item() == 8 * code


def test_working_memory_does_not_grow_with_the_frames(monkeypatch):
    monkeypatch.setenv("SQUASH_JOBS", "2")
    layer = Conv("c", np.ones((16, 3, 3, 3), int), Window((3, 3)), np.zeros(3, int))
    network = Graph.chain(Map(32, 32, 3, PIXEL), (layer, Pool("p", "max", Window((30, 30)))))
    codes = np.zeros((1000, 32, 32, 3), np.uint8)
    tracemalloc.start()
    evaluate(network, codes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # the sums of all frames would take 58 MB


@pytest.mark.parametrize(
    "codes", [np.zeros((1, 2, 3, 1), int), np.zeros((1, 3, 2, 1)), np.full((1, 3, 2, 1), 256)]
)
def test_wrong_input_is_refused(codes):
    with pytest.raises(SquashError, match="codes"):
        evaluate(Graph.chain(Map(3, 2, 1, PIXEL), ()), codes)


@pytest.mark.parametrize(
    ("stage", "fault"),
    [
        (Pool("s", "max", Window((4, 1))), "no position"),
        (Pool("s", "max", Window((2, 2), pads=(0, 2, 0, 0))), "not smaller"),
        (Conv("s", np.ones((1, 1, 1, 2), int), Window((1, 1)), np.array([0])), "do not match"),
        (Pad("s", (1, 1, 1, 1), np.array([-1])), "not a code"),
        (Requantise("s", np.array([1 << 60]), np.array([0]), 0, 0, 1), "63 bits"),
        (Activation("s", "tanh", 4, 4), "unsigned"),
    ],
)
def test_an_illegal_stage_is_named(stage, fault):
    with pytest.raises(SquashError, match=f"'s' is illegal.*{fault}"):
        Graph.chain(Map(3, 2, 1, PIXEL), (stage,)).check()
