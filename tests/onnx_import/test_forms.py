"""Geometry, and the forms that exporters write. At 16 bits the codes must agree with onnxruntime."""

import itertools

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from squash_model.onnx_import import load_model
from squash_model.ops.conv import Conv
from squash_model.ops.pad import Pad
from squash_model.quantise import quantise
from support.onnx_models import Net, pixels, run, worst_error

CLOSE = 3e-4


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def stages(net, **options):
    model = net.load()
    return quantise(model, [pixels(np.random.default_rng(0), model, 8)], **{"scale": 1} | options).network.ops


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"pads": [1, 0, 2, 1]},
        {"pads": [3, 2, 0, 4]},
        {"strides": [2, 1], "kernel_shape": [3, 2], "dilations": [1, 1], "group": 1},
        {"strides": [4, 5], "pads": [1, 1, 1, 1]},
        *(
            {"auto_pad": mode, "strides": strides}
            for mode in ("VALID", "SAME_UPPER", "SAME_LOWER")
            for strides in ([1, 1], [2, 3], [5, 4])
        ),
    ],
    ids=str,
)
def test_conv_geometry(settings):
    assert worst_error(Net("N", 2, 9, 10).add("Conv", normal(3, 2, 3, 2), **settings).load(), mean=99) < CLOSE


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool"])
@pytest.mark.parametrize("ceil_mode", [None, 0, 1])
@pytest.mark.parametrize(
    "window",
    [
        {"kernel_shape": [3, 3], "strides": [2, 2]},
        {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [1, 1, 1, 1]},
        {"kernel_shape": [3, 2], "strides": [1, 3], "pads": [2, 0, 1, 1]},
        {"kernel_shape": [3, 2], "strides": [2, 2], "auto_pad": "SAME_LOWER"},
    ],
    ids=str,
)
def test_pools_on_a_ramp_and_on_negative_images(op, ceil_mode, window):
    ramp = np.arange(2 * 7 * 8 * 2).reshape(2, 7, 8, 2).astype(np.uint8)
    for counts_pads in [{}] + [{"count_include_pad": 1}] * (op == "AveragePool"):
        model = Net("N", 2, 7, 8, opset=22).add(op, ceil_mode=ceil_mode, **window, **counts_pads).load()
        for mean in (0, 255, 300.5):
            assert worst_error(model, images=ramp, mean=mean) < (1e-6 if op == "MaxPool" else 2e-3)


def test_a_ceil_mode_that_would_add_only_padding_before_a_dense_layer():
    net = Net("N", 1, 5, 7).add("MaxPool", kernel_shape=[2, 2], strides=[2, 2], pads=[1] * 4, ceil_mode=1)
    assert worst_error(net.add("Flatten").add("MatMul", normal(3 * 4, 2)).load()) < CLOSE


def test_ceil_mode_adds_a_window_on_an_odd_size():
    shapes = [
        Net(1, 1, 5, 7)
        .add("MaxPool", kernel_shape=[2, 2], strides=[2, 2], ceil_mode=mode)
        .load()
        .output_layout
        for mode in (None, 0, 1)
    ]
    assert [shape.tensor_shape for shape in shapes] == [(1, 2, 3), (1, 2, 3), (1, 3, 4)]


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool"])
@pytest.mark.parametrize("value", [0.0, -3.5, 40.0])
def test_a_pad_node_before_a_pool_makes_real_cells(op, value):
    net = Net("N", 2, 4, 5).add("Pad", [0, 0, 1, 1, 0, 0, 1, 0], value).add(op, kernel_shape=[2, 2])
    model, images = net.load(), pixels(np.random.default_rng(0), net.load(), 4)
    quantised = quantise(model, [images], bits=16, mean=256)
    floats = quantised.to_floats(images)
    (standard,) = ReferenceEvaluator(net.proto()).run(None, {"x": floats.transpose(0, 3, 1, 2)})
    np.testing.assert_allclose(run(quantised, images), standard, atol=0.02)
    np.testing.assert_allclose(model.run(floats), standard, atol=1e-4)


def test_infinite_padding_joins_the_max_pool():
    net = Net("N", 2, 4, 5).add("Pad", [0, 0, 1, 1, 0, 0, 1, 0], -np.inf).add("MaxPool", kernel_shape=[2, 2])
    assert worst_error(net.load(), mean=300) == 0


@pytest.mark.parametrize("opset", [9, 13, 18])
def test_a_pad_node_joins_the_conv(opset):
    net, pads = Net("N", 2, 5, 6, opset=opset), [0, 0, 1, 0, 0, 0, 1, 1]
    if opset == 9:
        net.add("Pad", pads=pads)
    elif opset == 13:
        net.add("Pad", pads)
    else:
        net.add("Pad", [0, 1, 1, 1], "", [-1, 2])
    net.add("Conv", normal(3, 2, 3, 3), pads=[1, 1, 0, 0])
    assert worst_error(net.load(), mean=[20, 200]) < CLOSE
    assert stages(net)[0].window.pads == (2, 1, 1, 1)
    assert not any(isinstance(stage, Pad) for stage in stages(net))


@pytest.mark.parametrize("bias_first", [False, True])
def test_bias_as_an_add(bias_first):
    net = Net(1, 2, 5, 6).add("Conv", normal(3, 2, 3, 3))
    inputs = [net.last, 300 * normal(3, 1, 1)]
    net.last = net.node("Add", *(inputs[::-1] if bias_first else inputs))
    assert worst_error(net.add("Relu").load()) < CLOSE


def flatten_by_shape(net):
    batch = net.node("Unsqueeze", net.node("Gather", net.node("Shape", net.last), 0), [0])
    return net.add("Reshape", net.node("Concat", batch, [-1], axis=0))


FLATTENS = {
    "flatten": lambda net: net.add("Flatten"),
    "shape": flatten_by_shape,
    "minus one": lambda net: net.add("Reshape", [-1, 24]),
    "zero": lambda net: net.add("Reshape", [0, -1]),
    "channels last": lambda net: net.add("Transpose", perm=[0, 2, 3, 1]).add("Flatten"),
    "columns first": lambda net: (
        net.add("Transpose", perm=[0, 3, 1, 2]).add("Reshape", [0, 8, 3]).add("Flatten")
    ),
    "round about": lambda net: net.add("Unsqueeze", [2]).add("Dropout").add("Squeeze", [2]).add("Flatten"),
}


@pytest.mark.parametrize("flatten", FLATTENS)
@pytest.mark.parametrize("batch", [1, 10, "N", None])
def test_flatten_order_is_exact(flatten, batch):
    """With distinct values and a permutation for weights, any wrong order shows."""
    net = FLATTENS[flatten](Net(batch, 2, 3, 4).add("MaxPool", kernel_shape=[1, 1]))
    model = net.add("MatMul", np.eye(24)[np.random.default_rng(0).permutation(24)]).load()
    images = np.arange(7 * 24).reshape(7, 3, 4, 2).astype(np.uint8)
    assert worst_error(model, bits=8, images=images) == 0


def test_a_symbolic_batch_that_a_reshape_fixes():
    model = Net("N", 2, 3, 4).add("Reshape", [1, -1]).add("Softmax").load()
    assert worst_error(model, scale=1 / 50) < 1e-6


@pytest.mark.parametrize(
    ("transposed", "alpha", "beta"), list(itertools.product([0, 1], [1.0, -0.5], [1.0, 3.0]))
)
def test_gemm_on_square_weights(transposed, alpha, beta):
    net = Net(10, 6).add("Gemm", normal(6, 6), 100 * normal(1, 6), transB=transposed, alpha=alpha, beta=beta)
    assert worst_error(net.load()) < CLOSE


@pytest.mark.parametrize("channels", [1, 3, 6])
def test_a_channels_last_graph(channels):
    """As tf2onnx writes it: a Reshape for one channel, and pads and biases outside the transposes."""
    net = Net("unk", 6, 7, channels).add("Mul", 1 / 255).add("Sub", normal(channels))
    net.add("Pad", [0, 1, 0, 0, 0, 1, 1, 0])
    net.add("Reshape", [-1, 1, 8, 8]) if channels == 1 else net.add("Transpose", perm=[0, 3, 1, 2])
    net.add("Conv", normal(4, channels, 3, 2)).add("Transpose", perm=[0, 2, 3, 1]).add("Add", normal(4)).add(
        "Relu"
    )
    net.add("Transpose", perm=[0, 3, 1, 2]).add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    model = net.add("Transpose", perm=[0, 2, 3, 1]).load()
    assert (model.layout, model.input_shape, model.output_layout.name) == ("NHWC", (6, 7, channels), "NHWC")
    assert worst_error(model) < CLOSE


@pytest.mark.parametrize(
    ("shape", "layout", "map_shape"),
    [
        ((784,), "flat", (28, 28, 1)),
        ((192,), "flat", (8, 8, 3)),
        ((13,), "flat", (1, 1, 13)),
        ((101,), "flat", (1, 101, 1)),
        ((5, 6), "NHW", (5, 6, 1)),
        ((3, 5, 6), "NCHW", (5, 6, 3)),
        ((5, 6, 3), "NHWC", (5, 6, 3)),
    ],
)
def test_the_picture_in_a_dense_networks_input(shape, layout, map_shape):
    model = Net("N", *shape).add("Flatten").add("MatMul", normal(int(np.prod(shape)), 3)).load()
    assert (model.layout, model.input_shape) == (layout, map_shape)
    assert worst_error(model) < CLOSE


def test_a_flat_input_takes_its_size_from_the_reshape():
    model = Net("N", 60).add("Reshape", [-1, 2, 5, 6]).add("Conv", normal(2, 2, 3, 3)).load()
    assert (model.layout, model.input_shape) == ("flat", (5, 6, 2))
    assert worst_error(model) < CLOSE


def test_one_dimensional_layers():
    net = Net("N", 2, 11).add("Conv", normal(3, 2, 4), normal(3), pads=[2, 1], strides=[2]).add("Relu")
    model = net.add("MaxPool", kernel_shape=[2]).add("GlobalAveragePool").load()
    assert (model.layout, model.input_shape) == ("NCW", (1, 11, 2))
    assert worst_error(model) < CLOSE


@pytest.mark.parametrize("op", ["ReduceMean", "ReduceMax"])
@pytest.mark.parametrize("axes", [[[2, 3]], [[-1, -2]], [[3], [2]], [[2]]])
def test_a_global_pool_as_a_reduction(op, axes):
    net = Net(3, 2, 5, 6, opset=18).add("Conv", normal(3, 2, 2, 2)).add("Relu")
    for each in axes:
        net.add(op, each, keepdims=0)
    assert worst_error(net.load()) < CLOSE


@pytest.mark.parametrize(("opset", "axis"), [(11, 1), (11, 2), (13, 1), (13, -1)])
@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
def test_softmax_axes(op, opset, axis):
    net = Net("N", 2, 4, 5, opset=opset).add("Conv", normal(3, 2, 2, 2)).add(op, axis=axis).add("Identity")
    assert worst_error(net.load(), scale=1 / 255) < CLOSE


def test_weights_as_inputs_constant_nodes_dead_nodes_and_any_order():
    net = Net(1, 2, 4, 5)
    weights = net.node("Constant", value=numpy_helper.from_array(normal(2, 2, 2, 3).astype("f")))
    net.node("Erf", "x")
    proto = net.add("Conv", net.node("Transpose", weights, perm=[3, 0, 1, 2]), normal(3)).add("Relu").proto()
    proto.graph.input.insert(0, helper.make_tensor_value_info("w0", TensorProto.FLOAT, [3]))
    nodes = list(proto.graph.node)[::-1]
    proto.graph.ClearField("node")
    proto.graph.node.extend(nodes)
    assert worst_error(load_model(proto.SerializeToString())) < CLOSE


@pytest.mark.parametrize(
    ("text", "classes"),
    [('["cat", "dog"]', ["cat", "dog"]), ("cat", None), ("[1]", None), ('"a"', None), (None, None)],
)
def test_class_names_in_the_metadata(text, classes):
    proto = Net("N", 2).add("Relu").proto()
    helper.set_model_props(proto, {"classes": text} if text else {})
    assert load_model(proto.SerializeToString()).classes == classes


def test_a_byte_input_that_the_model_casts():
    proto = (
        Net("N", 2, 4, 5)
        .add("Cast", to=TensorProto.FLOAT)
        .add("Div", 255.0)
        .add("Conv", normal(3, 2, 2, 2))
        .proto()
    )
    proto.graph.input[0].type.tensor_type.elem_type = TensorProto.UINT8
    assert worst_error(load_model(proto.SerializeToString())) < CLOSE


def test_scaling_each_feature_folds_into_the_dense_layer():
    net = Net("N", 2, 3, 4).add("Sub", 50 * normal(2, 3, 4)).add("Flatten")
    net.add("BatchNormalization", *normal(3, 24), np.exp(normal(24))).add("Gemm", normal(24, 5), normal(5))
    assert worst_error(net.load()) < CLOSE
    assert isinstance(stages(net)[0], Conv)
