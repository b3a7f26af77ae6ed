"""Branches, any activation, and layers that move values, against onnxruntime."""

import numpy as np
import pytest
from onnx import TensorProto

from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.function import Function
from squash_model.ops.lookup import Lookup
from squash_model.ops.pool import Pool
from squash_model.quantise import quantise
from support.onnx_graphs import SEVERAL_NODES, SINGLE_NODES, random_graph
from support.onnx_models import Net, pixels, run, worst_error

CLOSE = 5e-4


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape) / np.sqrt(np.prod(shape[1:]))


def conv(channels=4, *size):
    size = size or (6, 8)
    net = Net("N", 2, *size, opset=20).add("Sub", 128.0).add("Div", 32.0)
    return net.add("Conv", normal(channels, 2, *[3] * len(size)), normal(channels), pads=[1] * 2 * len(size))


def network(model, **options):
    return quantise(model, [pixels(np.random.default_rng(0), model, 48)], scale=1, **options).network


def with_output(net, kind):
    proto = net.proto()
    proto.graph.output[0].type.tensor_type.elem_type = kind
    return proto


@pytest.mark.parametrize("seed", range(40))
def test_a_random_graph(seed):
    model = random_graph(np.random.default_rng(seed)).load()
    assert worst_error(model, scale=1 / 255) < 2e-3
    assert worst_error(model, bits=8, scale=1 / 255) < 0.08


@pytest.mark.parametrize("form", [*SINGLE_NODES, *SEVERAL_NODES])
@pytest.mark.parametrize(("bits", "error"), [(4, 0.4), (8, 0.02), (12, 1.5e-3), (16, 2e-4)])
def test_an_activation_before_a_max_pool(form, bits, error):
    net = conv()
    net.last = form(net, net.last) if callable(form) else net.node(form, net.last)
    model = net.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2]).load()
    assert worst_error(model, bits) < error


@pytest.mark.parametrize("form", SEVERAL_NODES)
def test_several_nodes_become_one_table(form):
    net = conv()
    net.last = form(net, net.last)
    model = net.load()
    assert sum(isinstance(op, Function) for op in model.graph.ops) == 1
    assert [type(op).__name__ for op in network(model).ops] == ["Conv", "Requantise", "Lookup"]


@pytest.mark.parametrize(
    ("op", "settings", "passes"),
    [("Elu", {}, True), ("LeakyRelu", {}, True), ("LeakyRelu", {"alpha": -0.5}, False), ("Gelu", {}, False)],
)
def test_a_max_pool_passes_only_what_rises(op, settings, passes):
    model = conv().add(op, **settings).add("MaxPool", kernel_shape=[2, 2]).load()
    kinds = [type(each) for each in network(model).ops]
    assert (kinds.index(Pool) < kinds.index(Lookup)) == passes
    assert worst_error(model) < CLOSE


def test_a_prelu_of_many_channels_needs_no_large_table():
    model = conv(64).add("PRelu", normal(64, 1, 1)).load()
    assert sum(op.table.size for op in network(model).ops if isinstance(op, Lookup)) <= 8 * 64
    assert worst_error(model, bits=8) < 0.015


@pytest.mark.parametrize("size", [(7, 9), (12,)])
@pytest.mark.parametrize(("groups", "outputs"), [(2, 6), (4, 4), (4, 8)])
def test_groups_and_dilation(size, groups, outputs):
    rank, net = len(size), conv(4, *size).add("Relu")
    weights = normal(outputs, 4 // groups, *[3] * rank)
    net.add("Conv", weights, group=groups, dilations=[3, 2][:rank], strides=[2] * rank, pads=[2, 1] * rank)
    model = net.load()
    assert [op.weights.size for op in network(model).ops if isinstance(op, Conv)][1] == weights.size
    assert worst_error(model) < CLOSE


@pytest.mark.parametrize("seed", range(30))
def test_a_transposed_convolution(seed):
    rng = np.random.default_rng(seed)
    rank, groups = rng.integers(1, 3, 2).tolist()
    kernel, stride, dilation = rng.integers(1, [[5], [4], [3]], (3, rank))
    settings = {"strides": stride, "dilations": dilation, "output_padding": rng.integers(stride)}
    settings = {name: value.tolist() for name, value in settings.items()}
    settings |= {"pads": rng.integers(0, 3, 2 * rank).tolist(), "group": groups}
    net = conv(4, *(5, 6)[:rank]).add("ConvTranspose", normal(4, 3, *kernel), normal(3 * groups), **settings)
    assert worst_error(net.add("Relu").load()) < CLOSE


def excite():
    net = conv().add("Relu")
    x = net.last
    net.add("ReduceMean", [2, 3], keepdims=0).add("MatMul", normal(4, 4)).add("Sigmoid")
    return net.add("Reshape", [-1, 4, 1, 1]).add("Expand", net.node("Shape", x)).add("Mul", x)


def spatial_gate():
    net = conv()
    return net.add("Mul", net.node("Sigmoid", net.node("Conv", net.last, normal(1, 4, 1, 1))))


def two_heads():
    net = conv()
    pooled = net.node("Flatten", net.node("GlobalMaxPool", net.last))
    return net.add("Flatten").add("Concat", pooled, axis=1).add("MatMul", normal(3, 196).T)


def channels_last_residual():
    net = Net("N", 5, 6, 3).add("Transpose", perm=[0, 3, 1, 2]).add("Conv", normal(3, 3, 3, 3), pads=[1] * 4)
    return net.add("Transpose", perm=[0, 2, 3, 1]).add("Add", "x").add("Concat", "x", axis=-1)


def long_residual_table():
    net = Net("N", 70).add("Div", np.arange(50.0, 120))
    return net.add("Add", net.node("MatMul", net.last, normal(70, 70)))


def decoder(*shape):
    net = Net("N", 6).add("MatMul", normal(6, 24) / 50).add("Relu").add("Reshape", [-1, *shape])
    return net.add("Conv", normal(3, shape[0], *[2] * (len(shape) - 1)))


FORMS = {
    "squeeze and excite through dense layers": excite,
    "a gate for each pixel": spatial_gate,
    "two flattened heads": two_heads,
    "a channels-last residual": channels_last_residual,
    "a residual on a long table": long_residual_table,
    "a dense layer into a map": lambda: decoder(2, 3, 4),
    "a dense layer into a signal": lambda: decoder(4, 6),
    "a map into another shape": lambda: conv().add("Reshape", [0, 4, 8, 6]).add("Conv", normal(2, 4, 2, 2)),
    "a dense layer on the channels": lambda: (
        conv().add("Transpose", perm=[0, 2, 3, 1]).add("MatMul", normal(4, 3))
    ),
    "a dense layer on the columns": lambda: conv().add("MatMul", normal(8, 3)).add("Add", normal(3)),
    "a dense layer on a signal's time": lambda: conv(4, 9).add("MatMul", normal(9, 3)).add("Relu"),
    "a pixel shuffle by reshapes": lambda: (
        conv(8)
        .add("Reshape", [0, 2, 2, 2, 6, 8])
        .add("Transpose", perm=[0, 1, 4, 2, 5, 3])
        .add("Reshape", [0, 2, 12, 16])
    ),
    "a channel shuffle": lambda: (
        conv()
        .add("Reshape", [0, 2, 2, 6, 8])
        .add("Transpose", perm=[0, 2, 1, 3, 4])
        .add("Reshape", [0, 4, 6, 8])
        .add("Conv", normal(4, 1, 3, 3), group=4)
    ),
    "an enlarged signal": lambda: conv(4, 9).add("Resize", "", [1.0, 1, 3]).add("Conv", normal(2, 4, 3)),
    "a slice": lambda: conv().add("Relu").add("Slice", [3, 1, 2], [0, -1, 99], [1, 2, 3], [-1, 1, 1]),
    "a slice of the input": lambda: Net("N", 3, 6, 8).add("Slice", [2], [-9], [1], [-1]),
    "a negative pad": lambda: conv().add("Pad", [0, 0, -1, 2, 0, 0, 1, -3]),
    "the root of a ReLU": lambda: conv().add("Relu").add("Add", 0.5).add("Sqrt"),
    "the greater of two maps": lambda: (net := conv()).add(
        "Max", net.node("Conv", net.last, normal(4, 4, 1, 1))
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form(form):
    model = FORMS[form]().load()
    assert worst_error(model) < CLOSE
    assert worst_error(model, bits=8) < 0.03


@pytest.mark.parametrize("softmax", [False, True])
@pytest.mark.parametrize("flat", [False, True])
def test_a_final_argmax(softmax, flat):
    net = conv(5).add("Flatten") if flat else conv(5)
    net.add("Softmax", axis=1) if softmax else None
    model = load_model(
        with_output(net.add("ArgMax", axis=1, keepdims=0), TensorProto.INT64).SerializeToString()
    )
    images = pixels(np.random.default_rng(0), model, 48)
    result = quantise(model, [images], bits=16, scale=1)
    assert np.mean(run(result, images) == model.run(result.to_floats(images))) > 0.999


def quantised_weights(net, *shape):
    codes = np.random.default_rng(shape).integers(-127, 128, shape).astype(np.int8)
    return net.node("DequantizeLinear", codes, np.linspace(0.001, 0.003, shape[0]), axis=0)


@pytest.mark.parametrize("join", ["Add", "Sub", "Mul", "Concat"])
@pytest.mark.parametrize("activation", ["Relu", "LeakyRelu", "HardSwish"])
def test_an_int8_model_with_branches_keeps_its_codes(join, activation):
    net = Net("N", 4, 6, 6, opset=20).add("DequantizeLinear", 0.0213, np.int8(7))
    x = net.last
    net.add("Conv", quantised_weights(net, 4, 1, 3, 3), group=4, pads=[1] * 4).rounded(0.0171, np.int8(-4))
    net.add(activation).rounded(0.0093, np.int8(-100))
    net.add(join, x, **({"axis": 1} if join == "Concat" else {})).add("QuantizeLinear", 0.0377, np.int8(2))
    proto = with_output(net, TensorProto.INT8)
    proto.graph.input[0].type.tensor_type.elem_type = TensorProto.INT8
    model = load_model(proto.SerializeToString())
    floats = (np.random.default_rng(0).integers(-128, 128, (32, 6, 6, 4)) - 7) * np.float32(0.0213)
    steps = np.abs(run(quantise(model, None), floats) - model.run(floats)) / 0.0377
    assert steps.max() < 1.01
    assert np.mean(steps > 0.01) < 2e-3
