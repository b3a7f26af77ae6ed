"""Each operator against LiteRT: code for code on int8 and uint8, and as a float graph."""

import numpy as np
import pytest

from squash_model import thresholds
from squash_model.network.evaluate import evaluate
from squash_model.ops.lookup import Lookup
from squash_model.ops.pad import Pad
from squash_model.quantise import quantise
from squash_model.tflite_import import TfliteModel
from support.tflite_cases import CASES, RELU, SHAPE, sigmoid
from support.tflite_models import Net, litert


def noise(dtype, count, shape=SHAPE):
    """The extremes first."""
    limits = np.iinfo(dtype)
    codes = np.random.default_rng(0).integers(limits.min, limits.max + 1, (count, *shape[1:]), dtype)
    codes[0], codes[1] = limits.min, limits.max
    return codes


def check_codes(net, inputs, tensor=None):
    """The integer network's codes must be LiteRT's, and its floats the model's."""
    model = TfliteModel(content := net.file(), "net")
    quantised, maps = quantise(model, None), model.input_layout.to_maps(inputs)
    quantised.network.check()
    codes = evaluate(quantised.network, quantised.encode(maps))
    expected = litert(content, inputs, tensor)
    assert len(np.unique(expected)) > 4
    np.testing.assert_array_equal(model.output_layout.to_tensors(codes), expected)
    np.testing.assert_array_equal(quantised.decode(codes), model.run(quantised.to_floats(maps)))
    return quantised


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
@pytest.mark.parametrize("name", CASES)
def test_codes_equal_the_reference_kernels(name, dtype):
    net = Net(SHAPE, 0.047, -11, dtype)
    CASES[name](net)
    check_codes(net, noise(dtype, 60))


@pytest.mark.parametrize("name", CASES)
def test_a_float_graph_equals_litert_and_calibrates(name):
    net = Net(SHAPE, dtype=np.float32)
    CASES[name](net)
    model, inputs = TfliteModel(net.file(), "net"), noise(np.int8, 40) * np.float32(0.02)
    maps, expected = model.input_layout.to_maps(inputs), litert(net.file(), inputs)
    *_, values = model.graph.values(maps)
    np.testing.assert_allclose(model.output_layout.to_tensors(values), expected, atol=1e-4)
    np.testing.assert_allclose(model.run(maps), expected, atol=1e-4)
    quantised = quantise(model, [maps])
    error = quantised.decode(evaluate(quantised.network, quantised.encode(maps))) - expected
    assert error.std() < (0.25 if name == "argmax" else 0.03) * expected.std()


def every_pair(name, first, second, output, activation=0):
    """The input holds both operands, and each pair of codes comes once."""
    net = Net((1, 256, 256, 2), *first)
    a, b = (
        net.op("SLICE", [0, net.constant([0, 0, 0, n]), net.constant([1, 256, 256, 1])], (1, 256, 256, 1))
        for n in (0, 1)
    )
    rescaled = net.op("QUANTIZE", [b], None, second) if first != second else b
    net.pair(name, a, rescaled, output, activation)
    return check_codes(net, (np.moveaxis(np.indices((256, 256)), 0, -1)[None] - 128).astype(np.int8))


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
@pytest.mark.parametrize(
    "codings",
    [
        [(0.0394, -128), (0.0412, 4), (0.0509, -128), RELU],
        [(0.25, 3), (0.25, 3), (0.5, -7)],  # Every other sum is a tie.
        [(0.1, 0), (0.11, -20), (0.3, 12)],
    ],
)
def test_every_pair_of_codes(name, codings):
    every_pair(name, *codings)


def test_a_sum_that_no_weights_match_is_looked_up(monkeypatch):
    monkeypatch.setattr(thresholds, "WEIGHT_BITS", 6)
    quantised = every_pair("ADD", (0.0394, -128), (0.0412, 4), (0.0509, -30))
    assert [op.table.max() > 1 << 20 for op in quantised.network.ops if isinstance(op, Lookup)][-2:] == [
        True
    ] * 2


@pytest.mark.parametrize("kind", ["conv", "depthwise", "dense"])
@pytest.mark.parametrize("ratio", [1 / 64, 1 / 6, 0.3, 1.7, 4.1e-7])
def test_every_threshold_of_a_layer(kind, ratio):
    """A weight of one and a bias near each threshold. The layers round ties in different ways."""
    net, steps = Net((1, 16, 16, 1), 0.5, 3), np.full(250, ratio / 2)
    if kind == "dense":
        net.dense(0, 250, coding=(0.25, -5), last_axis=True, steps=steps)
    else:
        net.conv(0, 250, (1, 1), coding=(0.25, -5), depthwise=kind == "depthwise", steps=steps)
    net.model.buffers[1].data = np.ones(250, np.uint8)
    net.model.buffers[2].data = np.rint((np.arange(250) - 120.5) / ratio).astype(np.int32).view(np.uint8)
    check_codes(net, np.arange(-128, 128, dtype=np.int8).reshape(1, 16, 16, 1))


def test_a_run_of_elementwise_operators_is_one_table_even_through_floats():
    net = Net(SHAPE)
    floats = net.op("ELU", [net.op("DEQUANTIZE", [0], dtype=np.float32)], dtype=np.float32)
    x = net.op("QUANTIZE", [floats], None, (0.03, -90))
    net.pair("MUL", x, sigmoid(net, 0))
    assert [type(op) for op in check_codes(net, noise(np.int8, 9)).network.ops] == [Lookup]


def test_a_pad_before_a_convolution_costs_nothing():
    CASES["pad_before_conv"](net := Net(SHAPE, zero=-11))
    assert not any(isinstance(op, Pad) for op in TfliteModel(net.file(), "net").graph.ops)


def test_floats_at_both_ends_and_a_softmax():
    net = Net(SHAPE)
    net.graph.tensors.clear()
    net.tensor(SHAPE, dtype=np.float32)
    logits = net.dense(net.op("QUANTIZE", [net.reshape(0, (1, 168))], None, (0.25, -7)), 6)
    net.graph.tensors[2].type, net.graph.tensors[2].quantization = net.graph.tensors[0].type, None
    net.op("DEQUANTIZE", [net.softmax(logits)], dtype=np.float32)
    inputs = noise(np.int8, 50) * np.float32(0.375)  # Half are ties, and some saturate.
    quantised = check_codes(net, inputs, logits)
    probabilities = quantised.decode(evaluate(quantised.network, quantised.encode(inputs)))
    np.testing.assert_allclose(probabilities, litert(net.file(), inputs), atol=1 / 256)


def test_uint8_at_both_ends_of_an_int8_model_needs_no_table():
    net = Net(SHAPE)
    net.graph.tensors.clear()
    net.tensor(SHAPE, 1 / 255, 0, np.uint8)
    x = net.conv(net.op("QUANTIZE", [0], None, (1 / 255, -128)), 3, coding=(0.01, 4))
    net.op("QUANTIZE", [x], None, (0.01, 132), np.uint8)
    assert not any(isinstance(op, Lookup) for op in check_codes(net, noise(np.uint8, 20)).network.ops)


def test_a_fixed_batch():
    net = Net((3, *SHAPE[1:]))
    net.dense(net.conv(0, 2), 4)
    model, inputs = TfliteModel(net.file(), "net"), noise(np.int8, 6)
    expected = litert(net.file(), inputs.reshape(2, 3, *SHAPE[1:]))
    assert (evaluate(model.graph, inputs).reshape(6, 4) == expected).all()
    np.testing.assert_allclose(model.run(inputs[:5] * 0.05), (expected[:5] - 7.0) * 0.11, atol=1e-5)


@pytest.mark.parametrize("stored", [np.int8, np.float16])
def test_a_float_model_with_small_weights_and_a_byte_input(stored):
    net = Net(SHAPE, dtype=np.float32)
    net.graph.tensors[0] = net.graph.tensors[net.tensor(SHAPE, dtype=np.uint8)]
    x = net.pair("MUL", net.op("CAST", [0]), net.real(1 / 255))
    codes, steps = net.rng.integers(-127, 128, (3, 168)), np.array([0.01, 0.02, 0.005])
    if stored == np.int8:
        weights = net.constant(codes, steps, dtype=np.int8)
    else:
        weights = net.op("DEQUANTIZE", [net.constant(codes * steps[:, None], dtype=np.float16)])
    net.op("FULLY_CONNECTED", [x, weights, -1], (1, 3), None, None, "FullyConnected")
    model, pixels = TfliteModel(net.file(), "net"), noise(np.uint8, 30)
    expected = pixels.reshape(30, -1) / 255 @ (codes * steps[:, None]).T
    quantised = quantise(model, [pixels])
    for values in model.run(pixels), quantised.decode(evaluate(quantised.network, quantised.encode(pixels))):
        np.testing.assert_allclose(values, expected, atol=0.02 * np.abs(expected).max())
