"""Models that once gave a wrong result in silence, against onnxruntime."""

import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.quantise import quantise
from support.onnx_models import Net, pixels, run, worst_error


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def typed(net, source, result):
    proto = net.proto()
    proto.graph.input[0].type.tensor_type.elem_type = source
    proto.graph.output[0].type.tensor_type.elem_type = result
    return load_model(proto.SerializeToString())


@pytest.mark.parametrize("after", [("Clip", 0.0, 1.0), ("Tanh",)])
def test_a_steep_channel_leaves_the_others_their_bits(after):
    net = Net("N", 2, 6, 6).add("Conv", normal(5, 2, 3, 3)).add("Relu").add("Conv", normal(4, 5, 2, 2))
    # Channel 0 leaps at a sum of 60, which is possible but never comes.
    net.add("Mul", np.reshape([1e7, 0.1, 0.1, 0.1], (4, 1, 1))).add(
        "Sub", np.reshape([6e8, 0, 0, 0], (4, 1, 1))
    )
    model = net.add(*after).add("Conv", normal(2, 4, 2, 2)).load()
    errors = [worst_error(model, bits, scale=2 / 255, mean=1) for bits in (8, 12, 16)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-3


@pytest.mark.parametrize("value", [-1e3, -65504.0, -1e9])
@pytest.mark.parametrize("between", ["Identity", "Relu"])
def test_a_huge_pad_before_a_max_pool_sets_no_range(value, between):
    net = Net("N", 2, 6, 6).add("Conv", normal(3, 2, 3, 3)).add("Mul", np.reshape([1.0, -1, 2], (3, 1, 1)))
    net.add("Pad", [0, 0, 1, 1, 0, 0, 1, 1], value).add(between)
    assert (
        worst_error(net.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2]).load(), 8, scale=1 / 255) < 0.01
    )


@pytest.mark.parametrize("op", ["Conv", "AveragePool", "MaxPool"])
@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize("stride", [3, 4, 5, 6])
def test_same_padding_that_comes_out_negative_is_right_or_refused(op, mode, stride):
    weights = [normal(1, 1, 2, 2)] if op == "Conv" else []
    net = Net(1, 1, 2 * stride, 4, opset=19)
    try:
        model = net.add(op, *weights, kernel_shape=[2, 2], strides=[stride, 2], auto_pad=mode).load()
    except SquashError as error:
        assert "runtimes disagree" in str(error) or "onnxruntime cannot run" in str(error)
        assert stride > 3 or op == "MaxPool"
    else:
        assert worst_error(model) < 1e-3


def test_a_cast_between_quantisers_keeps_the_codes():
    net = Net("N", 1, 5, 5).add("QuantizeLinear", 0.02, np.uint8(128)).add("Cast", to=TensorProto.UINT8)
    model = net.add("DequantizeLinear", 0.02, np.uint8(128)).add("Conv", normal(2, 1, 3, 3)).load()
    assert model.is_quantised
    assert worst_error(model, images=normal(8, 5, 5, 1), scale=None) < 1e-3


def test_a_cast_that_wraps_the_codes_is_refused():
    net = Net("N", 4).add("QuantizeLinear", 0.02, np.uint8(128)).add("Cast", to=TensorProto.INT8)
    with pytest.raises(SquashError, match="uint8 to int8 changes the values"):
        net.add("DequantizeLinear", 0.02).load()


def test_a_half_precision_model_with_casts_at_its_ends():
    net = Net("N", 2, 5, 5).add("Cast", to=TensorProto.FLOAT16)
    net.add("Conv", normal(3, 2, 3, 3).astype(np.float16), normal(3).astype(np.float16)).add("Relu")
    assert worst_error(net.add("Cast", to=TensorProto.FLOAT).load(), scale=1 / 255) < 2e-3


def test_float8_weights_are_not_taken_for_integer_codes():
    net = Net("N", 12, opset=21)
    weights = net.node("DequantizeLinear", normal(12, 3).astype(ml_dtypes.float8_e4m3fn), 0.5)
    assert worst_error(net.add("MatMul", weights).load(), 8) < 0.02


def test_a_quantised_softmax_gives_its_codes():
    net = (
        Net("N", 6)
        .add("MatMul", normal(6, 4) / 99)
        .add("Softmax")
        .add("QuantizeLinear", 1 / 256, np.int8(-128))
    )
    model = typed(net, TensorProto.FLOAT, TensorProto.INT8)
    images = pixels(np.random.default_rng(0), model, 32)
    result = quantise(model, [images], bits=16, scale=1)
    assert np.abs(run(result, images) - model.run(result.to_floats(images))).max() <= 1


def test_loading_a_huge_frame_makes_no_copy_of_its_maps():
    net = Net(1, 3, 3000, 3000).add("Conv", normal(8, 3, 3, 3), normal(8)).add("Relu")
    tracemalloc.start()
    net.add("MaxPool", kernel_shape=[2, 2]).load()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3000 * 3000


def test_a_large_frame_is_convolved_in_bands():
    net = Net(1, 2, 301, 900).add("Conv", normal(8, 2, 5, 3), pads=[6, 1, 3, 0], strides=[2, 1])
    model = net.load()
    assert worst_error(model, images=pixels(np.random.default_rng(0), model, 1)) < 1e-3
