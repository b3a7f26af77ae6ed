"""Quantising float models: accuracy against onnxruntime, awkward scales, and the cost in hardware."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.ops.activation import Activation
from squash_model.ops.conv import Conv
from squash_model.ops.pool import Pool
from squash_model.ops.requantise import Requantise
from squash_model.quantise import quantise
from support.onnx_models import Net, pixels, random_model, run, worst_error


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape) / np.sqrt(np.prod(shape[1:]))


def classifier(activation="Relu", gain=1.0):
    net = Net("N", 3, 8, 8).add("Conv", gain * normal(8, 3, 3, 3), gain * normal(8) / 4, pads=[1] * 4)
    net.add(activation).add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    net.add("Conv", normal(6, 8, 3, 3) / gain, normal(6) / 4, pads=[1] * 4).add(activation)
    return net.add("Flatten").add("Gemm", normal(5, 96), normal(5), transB=1).load()


def quantised(model, count=64, **options):
    images = pixels(np.random.default_rng(0), model, count)
    return quantise(model, [images], **{"scale": 1 / 64, "mean": 2} | options)


@pytest.mark.parametrize("seed", range(60))
def test_random_models_agree_with_onnxruntime_on_new_images(seed):
    rng = np.random.default_rng(seed)
    proto, scaling = random_model(rng)
    model = load_model(proto.SerializeToString())
    calibration, images = pixels(rng, model, 128), pixels(rng, model, 16)
    for bits, tolerance in ((8, 0.06), (16, 0.001)):
        result = quantise(model, [calibration], bits=bits, **scaling)
        truth = model.run(result.to_floats(images))
        np.testing.assert_allclose(run(result, images), truth, rtol=0, atol=tolerance * np.abs(truth).max())


@pytest.mark.parametrize("activation", ["Relu", "Tanh", "Sigmoid"])
def test_every_width_is_honoured_and_the_error_falls_with_it(activation):
    model, errors = classifier(activation), []
    for bits in range(2, 17):
        rows = quantised(model, bits=bits).layers
        assert [row["weight_bits"] for row in rows] == [bits] * 3
        assert [row["input_bits"] for row in rows] == [8, bits, bits]
        errors.append(rows[-1]["error"])
    assert all(later < earlier / 2 for earlier, later in zip(errors, errors[3:], strict=False))
    assert errors[8 - 2] < 0.02


def test_the_hardware_is_cheap():
    network = quantised(classifier()).network
    assert [type(stage) for stage in network.ops] == [
        Conv,
        Pool,
        Requantise,
        Conv,
        Requantise,
        Conv,
        Requantise,
    ]
    for stage in network.ops[2], network.ops[4]:
        assert (stage.low, stage.high) == (0, 255)
        assert 0 < stage.multiplier.min() <= stage.multiplier.max() < 2**8
    assert network.ops[-1].multiplier.max() < 2**14


@pytest.mark.parametrize("gain", [1e-12, 1e-4, 1e4, 1e12])
def test_very_small_and_large_layer_scales(gain):
    assert worst_error(classifier(gain=gain), bits=8, scale=1 / 64, mean=2) < 0.02


@pytest.mark.parametrize("activation", ["Tanh", "Sigmoid"])
@pytest.mark.parametrize("gain", [1e-2, 1e9])
def test_a_unit_that_barely_moves_or_always_saturates(activation, gain):
    net = (
        Net("N", 3, 6, 6)
        .add("Conv", gain * np.sign(normal(4, 3, 2, 2)), gain * np.full(4, 0.003))
        .add(activation)
    )
    net.add("Sub", 0.5 * (activation == "Sigmoid")).add("Conv", normal(3, 4, 2, 2))
    assert worst_error(net.load(), bits=8, scale=1 / 64, mean=2) < 0.03


def test_channels_of_very_different_size_each_keep_their_precision():
    sizes = np.array([1e-3, 1, 1e3, 30])
    net = Net("N", 3, 6, 6).add("Conv", normal(4, 3, 3, 3) * sizes[:, None, None, None]).add("Relu")
    assert (
        worst_error(net.add("Conv", normal(3, 4, 2, 2) / sizes[:, None, None]).load(), bits=8, mean=128)
        < 0.02
    )


@pytest.mark.parametrize("bits", [8, 16])
def test_dead_channels_and_zero_weights(bits):
    weights = normal(4, 3, 3, 3) * np.array([1, 0, 0, 1])[:, None, None, None]
    net = Net("N", 3, 6, 6).add("Conv", weights, [0.0, 2, -2, -1e6]).add("Relu")
    net.add("Conv", normal(3, 4, 3, 3), pads=[1] * 4)
    assert worst_error(net.load(), bits, scale=1 / 64, mean=2) < 5 * 2.0**-bits
    assert worst_error(net.add("Conv", np.zeros((2, 3, 1, 1)), [1.0, -3.0]).load(), bits) < 2.0**-bits


@pytest.mark.parametrize(
    "order",
    [
        "norm relu pool",
        "norm pool relu",
        "relu norm pool",
        "pool relu norm",
        "tanh norm pool",
        "relu norm tanh",
    ],
)
@pytest.mark.parametrize("shift", [0.0, 9.0])
def test_batch_norm_with_negative_zero_and_huge_scales(order, shift):
    """A shift of 9 puts the next layer's zero padding far outside the values that the codes stand for."""
    net = Net("N", 3, 8, 8).add("Conv", normal(4, 3, 3, 3) * np.array([1, 1, 1, 3e-3])[:, None, None, None])
    for step in order.split():
        if step == "norm":
            gain = [1.0, -2.0, 0.0, -1.0 if order.startswith("norm") else -0.01]
            net.add("BatchNormalization", gain, shift + normal(4), normal(4) / 300, [1.0, 0.5, 2.0, 1e-12])
        else:
            net.add("MaxPool", kernel_shape=[2, 2]) if step == "pool" else net.add(step.title())
    model = net.add("Conv", normal(3, 4, 3, 3), pads=[1] * 4).load()
    assert worst_error(model, scale=1 / 64, mean=2) < 3e-4
    assert worst_error(model, bits=8, scale=1 / 64, mean=2) < 0.025
    if "pool" in order and "tanh" not in order:
        assert isinstance(quantised(model).network.ops[1], Pool)


def test_weights_that_are_already_narrow_integers_are_kept():
    first, second = (np.random.default_rng(0).integers(-7, 8, (4, channels, 3, 3)) for channels in (3, 4))
    net = Net("N", 3, 8, 8).add("Conv", first / 70).add("Relu").add("Conv", second * 0.3)
    convs = [stage for stage in quantised(net.load(), bits=4).network.ops if isinstance(stage, Conv)]
    assert (convs[0].weights == first.transpose(0, 2, 3, 1)).all()
    assert (convs[1].weights == second.transpose(0, 2, 3, 1)).all()


def test_the_output_fits_32_bits():
    model = Net("N", 3, 8, 8).add("Conv", normal(9, 3, 3, 3)).add("Conv", normal(1, 9, 3, 3)).load()
    assert quantised(model, bits=16).network.maps[-1].format.width == 32
    assert worst_error(model) < 1e-4


def test_a_mean_of_pixels_gains_the_bits_that_were_asked_for():
    net = Net("N", 3, 8, 8).add("AveragePool", kernel_shape=[3, 3]).add("Conv", normal(2, 3, 3, 3))
    assert worst_error(net.load(), mean=128) < 1e-4


def test_the_last_layer_never_saturates():
    weights = normal(3, 12)
    model = Net("N", 12).add("Gemm", weights, transB=1).load()
    result = quantise(model, [np.ones((4, 1, 1, 12), np.uint8)], scale=1)
    extremes = (255 * np.concatenate([weights > 0, weights < 0])).astype(np.uint8).reshape(6, 1, 1, 12)
    np.testing.assert_allclose(run(result, extremes), model.run(extremes), atol=3)


@pytest.mark.parametrize(
    ("function", "choice", "unit", "error"),
    [
        ("Tanh", None, "tanh", 0.01),
        ("Tanh", "cri_tanh", "cri_tanh", 0.055),
        ("Tanh", "sq_shift_tanh", "shift_tanh", 0.105),
        ("Sigmoid", None, "sigmoid", 0.01),
        ("Sigmoid", "cri_sigmoid", "cri_sigmoid", 0.03),
    ],
)
def test_the_choice_of_unit(function, choice, unit, error):
    model, every_pixel = Net("N", 1, 16, 16).add(function).load(), np.arange(256).reshape(1, 16, 16, 1)
    options = {"scale": 1 / 20, "mean": 6.4, "activation": choice}
    assert [s.function for s in quantised(model, **options).network.ops if isinstance(s, Activation)] == [
        unit
    ]
    assert worst_error(model, 8, every_pixel, **options) < error


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bits": 1}, "2 to 16"),
        ({"bits": 17}, "2 to 16"),
        ({"bits": 4.5}, "2 to 16"),
        ({"activation": "swish"}, "must be one of"),
        ({"activation": "cri_tanh"}, "no such node"),
        ({"mean": [1, 2]}, "mean has 2 values.*3 channel"),
        ({"std": 0}, "not be zero"),
        ({"scale": float("nan")}, "finite"),
        ({"scale": 1e38}, "infinite values"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(SquashError, match=cause):
        quantised(classifier(), **options)


def test_the_report_measures_each_layers_error_and_saturation():
    model = classifier()
    images = pixels(np.random.default_rng(0), model, 64)
    result = quantised(model, bits=2)
    truth = model.run(result.to_floats(images))
    error = run(result, images) - truth
    assert [row["shape"] for row in result.layers] == ["8x8x8", "4x4x6", "1x1x5"]
    assert result.layers[-1]["max_error"] == pytest.approx(np.abs(error).max(), rel=0.01)
    assert result.layers[-1]["error"] == pytest.approx(
        np.linalg.norm(error) / np.linalg.norm(truth), rel=0.01
    )
    assert 0 < result.layers[0]["saturation"] < 0.1
    assert result.layers[-1]["saturation"] == quantised(model, bits=12).layers[0]["saturation"] == 0
