"""Models that are already quantised keep their scales, and need no calibration."""

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from squash_model import paths
from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.quantise import quantise
from support.onnx_models import Net, pixels, run, stored_model


def equals_onnxruntime(model, result, count=200):
    images = pixels(np.random.default_rng(1), model, count)
    truth = model.run(result.to_floats(images))
    return len(np.unique(truth)) > 9 and (run(result, images) == truth).all()


@pytest.mark.parametrize(("in_frac", "out_frac"), [(4, 3), (3, 3), (5, 2), (2, 5), (5, 7)])
@pytest.mark.parametrize("mean", [(125.0, 123.0, 114.0), (127.5, 127.5, 127.25)])
def test_the_stored_format_is_exact(in_frac, out_frac, mean):
    model = stored_model(np.random.default_rng(in_frac), mean, in_frac, out_frac).load()
    assert model.is_quantised
    assert equals_onnxruntime(model, quantise(model, None))


def test_the_stored_format_needs_no_more_than_it_was_trained_for():
    result = quantise(stored_model(np.random.default_rng(0)).load(), None)
    stages = result.network.ops
    assert [type(stage) for stage in stages] == [Conv, Pool, Requantise, Activation] * 2 + [Conv, Requantise]
    assert all(stage.multiplier.max() < 16 for stage in stages if isinstance(stage, Requantise))
    assert [(row["input_bits"], row["weight_bits"], row["error"]) for row in result.layers] == [
        (8, 4, None),
        (4, 4, None),
        (4, 4, None),
    ]


def test_calibration_and_bits_change_only_the_report():
    model = stored_model(np.random.default_rng(0)).load()
    result = quantise(model, [pixels(np.random.default_rng(0), model, 20)], bits=2)
    assert equals_onnxruntime(model, result)
    assert [row["error"] for row in result.layers] == [0, 0, 0]
    assert "bits = 2" in result.notes[0]


@pytest.mark.parametrize("name", ["cifar10", "lenet5"])
def test_the_shipped_networks_are_exact(name):
    model = load_model(paths.EXAMPLES / f"{name}.onnx")
    assert equals_onnxruntime(model, quantise(model, None), count=50)


@pytest.mark.parametrize("form", ["Mean", "Sum", "halved first"])
def test_other_spellings_of_the_shift_tanh(form):
    net = Net("N", 1, 16, 16).add("Sub", 128.0).add("Div", 32.0)
    clips = [net.node("Clip", net.last, -limit, limit) for limit in (1.5, 0.5)]
    if form == "halved first":
        net.last = net.node("Add", *(net.node("Mul", clip, 0.5) for clip in clips))
    else:
        net.last = net.node(form, *clips)
        net.add("Div", 1.0 + (form == "Sum"))
    model = net.add("Clip", -7 / 8, 7 / 8).rounded(1 / 8).load()
    assert equals_onnxruntime(model, quantise(model, None))


def test_a_shift_tanh_that_may_reach_one_does():
    model = Net("N", 1, 16, 16).add("Sub", 128.25).add("Div", 32.0).shift_tanh().rounded(1 / 8).load()
    assert equals_onnxruntime(model, quantise(model, None))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("zero", [np.int8(0), np.int8(-128), np.uint8(6)])
def test_power_of_two_scales_round_their_many_ties_to_even(seed, zero):
    rng, net = np.random.default_rng(seed), Net("N", 2, 9, 9).add("Sub", 128.0).rounded(8, zero)
    for channels in (2, 4):
        codes, scales = (
            rng.integers(-3, 4, (4, channels, 2, 2)).astype(np.int8),
            2.0 ** -rng.integers(1, 4, 4),
        )
        net.add("Conv", net.node("DequantizeLinear", codes, scales, axis=0), pads=[1, 0, 0, 1])
        net.add("Add", rng.integers(-99, 99, (4, 1, 1)) / 2).rounded(2).add("Relu").rounded(8, zero)
        net.add(str(rng.choice(["MaxPool", "AveragePool"])), kernel_shape=[2, 2]).rounded(8, zero)
    assert equals_onnxruntime(net.load(), quantise(net.load(), None, std=-1, mean=255))


def test_weights_quantised_in_the_graph_then_transposed_are_kept():
    rng, net = np.random.default_rng(0), Net("N", 9)
    weights, scales, zeros = rng.normal(size=(4, 9)), np.array([1, 2, 3, 5]) / 32, np.full(4, 128, np.uint8)
    codes = net.node("QuantizeLinear", weights, scales, zeros, axis=0)
    model = net.add(
        "MatMul", net.node("Transpose", net.node("DequantizeLinear", codes, scales, zeros, axis=0))
    ).load()
    result = quantise(model, None)
    assert (result.network.ops[0].weights.reshape(4, 9) == np.rint(weights / scales[:, None])).all()
    assert equals_onnxruntime(model, result)


@pytest.mark.parametrize("form", ["int4", "clipped int8"])
def test_four_bit_codes_as_other_tools_write_them(form):
    rng, net = np.random.default_rng(0), Net("N", 12, opset=21).add("Div", 16.0)
    signed, unsigned = (ml_dtypes.int4, ml_dtypes.uint4) if form == "int4" else (np.int8, np.uint8)
    for _ in range(2):
        net.add("QuantizeLinear", 1.0, np.zeros((), unsigned))
        if form != "int4":
            net.add("Clip", np.uint8(0), np.uint8(15))
        weights = net.node("DequantizeLinear", rng.integers(-8, 8, (12, 12)).astype(signed), 1 / 16)
        net.add("DequantizeLinear", 1.0, np.zeros((), unsigned)).add("MatMul", weights)
    result = quantise(net.load(), None, scale=1)
    assert [(row["input_bits"], row["weight_bits"]) for row in result.layers] == [(4, 4), (4, 4)]
    assert [type(stage) for stage in result.network.ops] == [Requantise, Conv] * 2
    assert equals_onnxruntime(net.load(), result)


def test_a_partly_quantised_model_needs_calibration_for_the_rest():
    rng, net = np.random.default_rng(0), Net("N", 9)
    first, second = (
        rng.integers(-99, 99, (9, 5)).astype(np.int8),
        rng.integers(-99, 99, (5, 3)).astype(np.int8),
    )
    net.add("MatMul", net.node("DequantizeLinear", first, 0.01)).add("Relu")
    model = net.add("MatMul", net.node("DequantizeLinear", second, 0.03)).load()
    with pytest.raises(SquashError, match="needs calibration"):
        quantise(model, None)
    result = quantise(model, [pixels(rng, model, 99)], scale=1)
    assert (result.network.ops[2].weights.reshape(3, 5) == second.T).all()
    assert result.layers[-1]["error"] < 0.01


def test_a_std_for_each_channel_needs_finer_weights_and_says_so():
    model = stored_model(np.random.default_rng(0)).load()
    result = quantise(model, [pixels(np.random.default_rng(0), model, 20)], std=[1.0, 1.1, 0.9])
    assert [row["weight_bits"] for row in result.layers] == [12, 4, 4]
    assert result.layers[0]["weight_error"] < 1e-3
    assert "rounded to 12 bits" in result.notes[-1]


def test_a_float_classifier_after_quantised_layers():
    rng = np.random.default_rng(0)
    net = Net("N", 9).rounded(4, np.uint8(0)).add("MatMul", rng.normal(size=(9, 4)))
    result, images = quantise(net.load(), None, scale=1), pixels(rng, net.load(), 20) & 0xFC
    np.testing.assert_allclose(run(result, images), net.load().run(images), atol=6)
    assert "are floats, so they are rounded to 8 bits" in result.notes[-1]


class Feeder(quantization.CalibrationDataReader):
    def __init__(self, floats):
        self.feeds = iter([{"x": floats}])

    def get_next(self):
        return next(self.feeds, None)


@pytest.mark.parametrize("codes", [quantization.QuantType.QUInt8, quantization.QuantType.QInt8])
@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("activation", ["Relu", "Tanh"])
def test_onnxruntimes_own_quantiser(codes, per_channel, activation, tmp_path):
    rng = np.random.default_rng(0)
    net = Net("N", 3, 9, 9).add("Conv", rng.normal(0, 0.2, (6, 3, 3, 3)), rng.normal(size=6), pads=[1] * 4)
    net.add(activation).add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    net.add("Conv", rng.normal(0, 0.2, (4, 6, 3, 3)), pads=[1] * 4).add("AveragePool", kernel_shape=[3, 3])
    net.add("Flatten").add("Gemm", rng.normal(0, 0.2, (5, 16)), rng.normal(size=5), transB=1)
    images = pixels(rng, net.load(), 200)
    floats = (images / 255 - 0.4).astype(np.float32)
    onnx.save(net.proto(), tmp_path / "float.onnx")
    feeder = Feeder(floats.transpose(0, 3, 1, 2))
    quantization.quantize_static(
        tmp_path / "float.onnx", tmp_path / "q.onnx", feeder, per_channel=per_channel, activation_type=codes
    )
    model = load_model(tmp_path / "q.onnx")
    for result, given in (
        (quantise(model, None), floats),
        (quantise(model, None, scale=1 / 255, mean=0.4), images),
    ):
        steps = np.rint((run(result, given) - model.run(floats)) / result.network.output_scale)
        # The tanh unit is not correctly rounded, and a hidden code that differs can move an output further.
        worst, equal = (1, 0.99) if activation == "Relu" else (2, 0.9)
        assert np.abs(steps).max() <= worst
        assert np.mean(steps == 0) > equal
        assert [row["input_bits"] for row in result.layers] == [8, 8, 8]
    with pytest.raises(SquashError, match="refuses integer pixels"):
        quantise(model, None).encode(images)
