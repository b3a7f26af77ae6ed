"""QONNX, as Brevitas and QKeras export it, against the qonnx package's own executor."""

import numpy as np
import onnx
import pytest
from onnx import helper
from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx
from qonnx.util.cleanup import cleanup_model

import squash
from squash_model.errors import SquashError
from squash_model.images import open_images
from squash_model.onnx_import import load_model
from squash_model.ops.requantise import Requantise
from squash_model.quantise import quantise
from support.onnx_models import Net, run

DOMAIN = "qonnx.custom_op.general"
MODES = ["ROUND", "half_even", "FLOOR", "CEIL", "UP", "DOWN", "HALF_UP", "HALF_DOWN"]
BATCH = 200


def settings(signed=1, narrow=0, mode="ROUND"):
    return {"domain": DOMAIN, "signed": signed, "narrow": narrow, "rounding_mode": mode}


def quant(net, step, bits, zero_point=0.0, op="Quant", **others):
    return net.add(op, step, float(zero_point), float(bits), **settings(**others))


def weights(net, values, step, bits):
    return net.node("Quant", values, step, 0.0, float(bits), **settings(narrow=1))


def batch_norm(net, rng, channels, spread):
    gain = rng.choice([-1, 1], channels) * rng.uniform(0.5, 2, channels)
    means, variances = rng.normal(0, spread / 3, channels), spread**2 * rng.uniform(0.5, 2, channels)
    return net.add("BatchNormalization", gain, rng.normal(0, 0.3, channels), means, variances)


def by_qonnx(proto, tensors):
    model = cleanup_model(ModelWrapper(onnx.ModelProto.FromString(proto.SerializeToString())))
    return execute_onnx(model, {model.graph.input[0].name: tensors})[model.graph.output[0].name]


def check(net, tensors, version=1, calibrate=False):
    """Assert that the integer network and the truth for verify both equal qonnx. Returns the former."""
    proto, tensors = net.proto(), tensors.astype(np.float32)
    proto.opset_import.append(helper.make_opsetid(DOMAIN, version))
    model, truth = load_model(proto.SerializeToString()), by_qonnx(proto, tensors)
    images = model.input_layout.to_maps(tensors)
    result = quantise(model, [images] if calibrate else None)
    assert len(np.unique(truth)) > 1
    np.testing.assert_allclose(model.run(images), truth, atol=1e-5)
    np.testing.assert_allclose(run(result, images), truth, atol=1e-4)
    return result


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("signed", "narrow", "zero_point"), [(1, 0, 0), (1, 1, -3), (0, 0, 5), (0, 1, 0)])
def test_every_rounding_mode_at_every_tie_on_the_host_and_in_a_layer(mode, signed, narrow, zero_point):
    ramp = np.arange(-128, 128).reshape(-1, 1) / 16
    rounding = {"zero_point": zero_point, "signed": signed, "narrow": narrow, "mode": mode}
    on_the_host = quant(Net(256, 1), 0.5, 4, **rounding)
    in_a_layer = quant(Net(256, 1), 1 / 16, 8)
    in_a_layer.add("MatMul", weights(in_a_layer, np.array([[1.0, -1.0]]), 1.0, 2))
    check(on_the_host, ramp)
    assert check(quant(in_a_layer, 0.5, 4, **rounding), ramp).layers[0]["output_bits"] == 4


@pytest.mark.parametrize("mode", ["ROUND", "FLOOR", "UP", "HALF_DOWN"])
@pytest.mark.parametrize("bits", [2, 4, 8])
def test_layers_with_any_scales_keep_their_widths_and_every_threshold(rng, bits, mode):
    top = 2 ** (bits - 1)
    net = quant(Net(BATCH, 2, 5, 5), 0.0213, 8, op="IntQuant")
    steps = rng.uniform(1, 2, (6, 1, 1, 1)) / top
    net.add(
        "Conv", weights(net, rng.normal(size=(6, 2, 3, 3)), steps, bits), rng.normal(size=6), pads=[1] * 4
    )
    quant(batch_norm(net, rng, 6, 3).add("Relu"), 1.37 / top, bits, signed=0, mode=mode)
    net.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2]).add("Flatten")
    net.add("Gemm", weights(net, rng.normal(size=(4, 24)), 1.7 / top, bits), rng.normal(size=4), transB=1)
    result = check(quant(net, 9.1 / top, bits, mode=mode), rng.normal(size=(BATCH, 2, 5, 5)))
    assert [(row["input_bits"], row["weight_bits"]) for row in result.layers] == [(8, bits), (bits, bits)]


def binary_net(rng, batch, one_bit_quant=False):
    def sign(net, source, scale):
        if one_bit_quant:
            return net.node("Quant", source, scale, 0.0, 1.0, **settings())
        return net.node("BipolarQuant", source, scale, domain=DOMAIN)

    net = Net(batch, 3, 4, 4)
    for channels, pad in ((3, 0), (5, 1)):
        net.last = sign(net, net.last, 0.7)
        net.add("Conv", sign(net, rng.normal(size=(5, channels, 2, 2)), 0.1), pads=[pad] * 4)
        batch_norm(net, rng, 5, 0.3)
    net.last = sign(net, net.last, 1.0)
    return net


@pytest.mark.parametrize("one_bit_quant", [False, True])
def test_a_binary_network_needs_only_comparisons(rng, one_bit_quant):
    images = rng.normal(size=(BATCH, 3, 4, 4)).round(1)  # with zeros, which count as positive
    result = check(binary_net(rng, BATCH, one_bit_quant), images)
    assert [row["input_bits"] for row in result.layers] == [1, 2]  # Padding needs a code for zero.
    assert max(np.abs(op.multiplier).max() for op in result.network.ops if isinstance(op, Requantise)) <= 2


@pytest.mark.parametrize("side", [2, 3, 10])
@pytest.mark.parametrize(("version", "mode"), [(1, "FLOOR"), (1, "ROUND"), (2, "FLOOR"), (2, "CEIL")])
def test_a_truncated_average(rng, side, version, mode):
    net = quant(Net(BATCH, 2, side, side), 0.3, 4, signed=0)
    net.add("AveragePool", kernel_shape=[side, side]).add("Mul", float(side * side))
    if version == 1:
        net.add("Trunc", 0.3, 0.0, 8.0, 5.0, domain=DOMAIN, rounding_mode=mode)
    else:
        net.add("Trunc", 0.3, 0.0, 8.0, 0.3 * 8, 7.0, **settings(signed=0, mode=mode))
    check(net, rng.uniform(0, 5, (BATCH, 2, side, side)), version)


@pytest.mark.parametrize("function", ["Tanh", "Sigmoid", "Elu"])
def test_a_function_between_quantisers(rng, function):
    check(quant(quant(Net(BATCH, 9), 0.0213, 8).add(function), 0.00771, 8), rng.normal(size=(BATCH, 9)))


def test_a_sum_of_branches_with_unlike_scales(rng):
    net = quant(Net(BATCH, 9), 0.0213, 8)
    skipped = net.last
    quant(net.add("MatMul", weights(net, rng.normal(size=(9, 9)), 0.31, 4)), 0.0577, 8).add("Add", skipped)
    check(quant(net, 0.0419, 8), rng.normal(size=(BATCH, 9)))


def test_weights_scaled_after_their_quantiser_and_an_input_with_none(rng):
    """As the QKeras converter writes them."""
    net, scales = Net(BATCH, 7), 2.0 ** rng.integers(-3, 1, (1, 5))
    net.add("MatMul", net.node("Mul", weights(net, rng.normal(size=(7, 5)), 0.25, 4), scales)).add("Relu")
    inputs = np.rint(rng.normal(size=(BATCH, 7)) * 256) / 256
    result = check(quant(net, 1 / 32, 6, signed=0), inputs, calibrate=True)
    assert result.layers[0]["weight_bits"] == 4


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda net: quant(net, 1.0, 2.5), "bit width must be one whole number"),
        (lambda net: quant(net, 0.0, 4), "divides by zero"),
        (lambda net: quant(net, 1.0, 4, mode="STOCHASTIC"), "STOCHASTIC"),
        (lambda net: net.add("Quant", 1.0, **settings()), "must have 4 inputs"),
        (lambda net: net.add("MultiThreshold", np.ones((3, 2)), domain=DOMAIN), "MultiThreshold"),
        (lambda net: net.add("MatMul", net.node("Quant", np.eye(3), domain=DOMAIN)), "cannot work out"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(SquashError, match=cause):
        make(Net(1, 3)).load()


def test_binary_layers_and_rounding_towards_zero_in_rtl(rng, tmp_path):
    net = binary_net(rng, 1).add("Flatten")
    quant(net.add("MatMul", weights(net, rng.normal(size=(80, 3)), 1.0, 2)), 2.0, 4, mode="DOWN")
    onnx.save(net.proto(), tmp_path / "net.onnx")
    design = squash.compile(tmp_path / "net.onnx", tmp_path / "design")
    result = squash.verify(design, rng.uniform(-1, 1, (4, 3, 4, 4)), simulator="icarus", max_error=0)
    assert result["passed"], result["failure"]


@pytest.mark.parametrize("name", ["tfc_1w1a", "tfc_2w2a", "jet_tagger", "resnet8", "espcn"])
@pytest.mark.filterwarnings("ignore:Some old-style domain")
def test_a_public_model_equals_qonnx(shared, rng, name):
    file = shared / "models" / "qonnx" / f"{name}.onnx"
    model = load_model(file)
    if name == "jet_tagger":
        images = np.rint(rng.normal(size=(200, 1, 1, 16)) * 256) / 256
    else:
        pictures = open_images(shared / "data" / ("mnist" if "tfc" in name else "cifar10"), model.input_shape)
        images = pictures.sample({"espcn": 1, "resnet8": 8}.get(name, 200)) / 255
    images = images.astype(np.float32)
    truth = model.run(images)
    np.testing.assert_array_equal(
        truth[:1], by_qonnx(onnx.load(file), model.input_layout.to_tensors(images[:1]))
    )
    # Only espcn's sums are inexact in float32, and a tie that falls the other way spreads to its neighbours.
    differing = np.abs(run(quantise(model, [images]), images) - truth) > 1e-4
    assert differing.mean() <= (0.01 if name == "espcn" else 0)
