"""A small network for each TFLite operator and idiom. Each builds on a Net of SHAPE, of any type."""

import numpy as np

from support.tflite_models import ACTIVATIONS, SAME, VALID

SHAPE = 1, 6, 7, 4
RELU, RELU6 = ACTIVATIONS.RELU, ACTIVATIONS.RELU6


def unary(name, coding=None, options=None, **fields):
    return lambda net: net.op(name, [0], None, coding, None, options, **fields)


def with_constant(name, first=False):
    def build(net):
        constant = net.real([0.7, -1.1, 0.3, 2.0])
        return net.pair(name, *((constant, 0) if first else (0, constant)), activation=RELU6 * first)

    return build


def pad(net, x, amounts, fill=None):
    inputs = [x, net.constant(amounts)]
    if fill is not None:
        inputs.append(net.real([fill], *net.coding(x)))
    return net.op("PAD" if fill is None else "PADV2", inputs, np.add(net.shape(x), np.sum(amounts, 1)))


def concat(net, *parts):
    shape = (*net.shape(parts[0])[:-1], sum(net.shape(each)[-1] for each in parts))
    return net.op("CONCATENATION", parts, shape, None, None, "Concatenation", axis=-1)


def sigmoid(net, x):
    return net.op("LOGISTIC", [x], None, (1 / 256, -128))


def residual(net):
    return net.pair("ADD", 0, net.conv(net.conv(0, 5, activation=RELU), 4), activation=RELU)


def squeeze_and_excite(net):
    gate = sigmoid(net, net.dense(net.reduce("MEAN", 0, coding=(0.01, 2)), 4))
    return net.pair("MUL", 0, net.reshape(gate, (1, 1, 1, 4)), (0.03, -4))


def transposed(kernel, stride, padding):
    def build(net):
        shape = (1, *(size * stride + (padding == VALID) * max(kernel - stride, 0) for size in SHAPE[1:3]), 3)
        weights, bias = net.weights(0, (3, kernel, kernel, 4), (0.07, 5))
        inputs = [net.constant(shape), weights, 0, bias]
        fields = {"padding": padding, "strideH": stride, "strideW": stride}
        return net.op("TRANSPOSE_CONV", inputs, shape, (0.07, 5), None, "TransposeConv", **fields)

    return build


def resize(net, size=(12, 21), **fields):
    inputs, shape = [0, net.constant(size)], (1, *size, 4)
    return net.op("RESIZE_NEAREST_NEIGHBOR", inputs, shape, None, None, "ResizeNearestNeighbor", **fields)


def one_dimensional(net):
    """As Keras converts Conv1D and MaxPooling1D: one adds the axis before the steps, and one after them."""
    x = net.reshape(0, (1, 42, 4))
    x = net.conv(net.op("EXPAND_DIMS", [x, net.constant(-3)], (1, 1, 42, 4)), 3, (1, 5), activation=RELU)
    x = net.op("SQUEEZE", [x], (1, 42, 3), None, None, "Squeeze", squeezeDims=[1])
    x = net.pool(net.op("EXPAND_DIMS", [x, net.constant(2)], (1, 42, 1, 3)), "MAX", (2, 1))
    return net.reduce("MEAN", net.reshape(x, (1, 21, 3)), [1], (0.05, -100))


def flatten_by_its_shape(net):
    """With a batch of any size, the converter works the new shape out, and may store a wrong one."""
    x = net.conv(0, 2)
    shape = net.op("SHAPE", [x], (4,), None, np.int32, "Shape", outType=2)
    ends = [net.constant([n]) for n in (0, 1, 1)]
    batch = net.op("STRIDED_SLICE", [shape, *ends], (), None, np.int32, "StridedSlice", shrinkAxisMask=1)
    sizes = net.op("PACK", [batch, net.constant(-1)], (2,), None, np.int32, "Pack", valuesCount=2)
    flat = net.op("RESHAPE", [x, sizes], (1, 84))
    return net.dense(flat, 3)


def channels_first(net):
    """As PyTorch converts: the tensor's axes are turned before each layer, and back after it."""
    x = net.op("TRANSPOSE", [0, net.constant([0, 2, 3, 1])], (1, 7, 4, 6))
    x = net.op("TRANSPOSE", [net.conv(x, 3), net.constant([0, 3, 1, 2])], (1, 3, 7, 4))
    return net.dense(net.reshape(x, (1, 84)), 5)


def dilated_by_batches(net, x=0, block=(2, 3), pads=((2, 2), (3, 5)), crops=((0, 0), (0, 2))):
    """As Keras converts a dilated convolution with `same` padding."""
    _, *sizes, channels = net.shape(x)
    parts = (np.prod(block), *(np.add(sizes, np.sum(pads, 1)) // block), channels)
    x = net.op("SPACE_TO_BATCH_ND", [x, net.constant(block), net.constant(pads)], parts)
    if len(block) == 2:
        x = net.conv(x, 3, padding=VALID)
    else:
        x = net.conv(net.reshape(x, (parts[0], 1, *parts[1:])), 3, (1, 3), padding=VALID)
        x = net.reshape(x, (parts[0], parts[1] - 2, 3))
    return net.op("BATCH_TO_SPACE_ND", [x, net.constant(block), net.constant(crops)], (1, *sizes, 3))


def repeated(net):
    """As Keras converts UpSampling2D."""
    x = net.op("TILE", [net.reshape(0, (1, 6, 1, 7, 4)), net.constant([1, 1, 2, 1, 1])], (1, 6, 2, 7, 4))
    x = net.op("TILE", [net.reshape(x, (1, 12, 7, 1, 4)), net.constant([1, 1, 1, 3, 1])], (1, 12, 7, 3, 4))
    return net.conv(net.reshape(x, (1, 12, 21, 4)), 2)


def strided_slice(net):
    ends = [net.constant(each) for each in ([0, 1, 2, 3], [0, -1, 0, 0], [1, 1, 1, -2])]
    return net.op("STRIDED_SLICE", [0, *ends], (1, 4, 5, 2), None, None, "StridedSlice", endMask=0b1101)


CASES = {
    "conv": lambda net: net.conv(0, 5),
    "conv_strided_relu6": lambda net: net.conv(0, 5, (4, 3), 2, activation=RELU6, coding=(0.04, -100)),
    "conv_dilated": lambda net: net.conv(0, 3, (3, 2), padding=VALID, dilation=2, per_channel=False),
    "dilated_by_batches": dilated_by_batches,
    "causal_by_batches": lambda net: dilated_by_batches(
        net, net.reshape(0, (1, 42, 4)), [4], [[8, 2]], [[0, 2]]
    ),
    "conv_grouped": lambda net: net.conv(0, 6, groups=2),
    "depthwise": lambda net: net.conv(0, 4, stride=2, depthwise=True, activation=RELU),
    "depthwise_multiplied": lambda net: net.conv(0, 8, dilation=2, depthwise=True),
    "transposed": transposed(3, 2, SAME),
    "transposed_valid": transposed(4, 3, VALID),
    "dense": lambda net: net.dense(0, 9),
    "dense_per_channel": lambda net: net.dense(0, 9, ACTIVATIONS.RELU_N1_TO_1, (0.01, 0), per_channel=True),
    "dense_on_last_axis": lambda net: net.dense(0, 3, last_axis=True),
    "dense_to_map": lambda net: net.conv(net.reshape(net.dense(0, 24), (1, 3, 4, 2)), 2),
    "max_pool": lambda net: net.pool(0, "MAX", (3, 3), 2, SAME, RELU),
    "average_pool": lambda net: net.pool(0, "AVERAGE"),
    "average_pool_of_six": lambda net: net.pool(0, "AVERAGE", (2, 3), 1),
    "average_pool_odd": lambda net: net.pool(0, "AVERAGE", (3, 3), 1),
    "average_pool_padded": lambda net: net.pool(0, "AVERAGE", (3, 3), 1, SAME, RELU6),
    "mean": lambda net: net.reduce("MEAN", 0, coding=(0.013, 9), keep=True),
    "mean_of_rows": lambda net: net.reduce("MEAN", 0, [1]),
    "sum": lambda net: net.reduce("SUM", 0, [2], (0.2, 0)),
    "reduce_max": lambda net: net.reduce("REDUCE_MAX", 0, [-2]),
    "pad_before_conv": lambda net: net.conv(pad(net, 0, [[0, 0], [0, 1], [1, 2], [0, 0]]), 2, padding=VALID),
    "pad_before_pool": lambda net: net.pool(pad(net, 0, [[0, 0], [2, 1], [1, 0], [0, 0]]), "MAX"),
    "pad_after_a_narrow_relu": lambda net: pad(
        net, net.conv(0, 2, activation=RELU, coding=(0.07, 3)), [[0, 0], [1, 1], [1, 0], [0, 0]], -1.4
    ),
    "residual": residual,
    "subtraction": lambda net: net.pair("SUB", 0, net.conv(0, 4)),
    "product": lambda net: net.pair("MUL", net.conv(0, 4), 0, (0.2, 1)),
    "squeeze_and_excite": squeeze_and_excite,
    "concatenation": lambda net: concat(net, net.conv(0, 3, activation=RELU, coding=net.given), 0),
    "batch_norm": lambda net: net.pair("ADD", with_constant("MUL")(net), net.real([1, 0, -2, 0.5])),
    "constant_less_map": with_constant("SUB", first=True),
    "logistic": lambda net: sigmoid(net, 0),
    "tanh": unary("TANH", (1 / 128, 0)),
    "hard_swish": unary("HARD_SWISH", (0.03, -110)),
    "leaky_relu": unary("LEAKY_RELU", (0.03, -80), "LeakyRelu", alpha=0.2),
    "relu6": unary("RELU6", (6 / 255, -128)),
    "prelu": lambda net: net.op("PRELU", [0, net.real([[[0.1, -0.3, 0.5, 0]]], 0.004)], None, (0.04, -30)),
    "swish": lambda net: net.conv(net.pair("MUL", 0, sigmoid(net, 0), (0.03, -115)), 2),
    "resize": resize,
    "repeated": repeated,
    "resize_half_pixel": lambda net: resize(net, halfPixelCenters=True),
    "depth_to_space": lambda net: net.op(
        "DEPTH_TO_SPACE", [0], (1, 12, 14, 1), None, None, "DepthToSpace", blockSize=2
    ),
    "slice": lambda net: net.op(
        "SLICE", [0, net.constant([0, 1, 0, 1]), net.constant([1, 3, -1, 2])], (1, 3, 7, 2)
    ),
    "strided_slice": strided_slice,
    "argmax": lambda net: net.op(
        "ARG_MAX", [net.conv(0, 5), net.constant(-1)], SHAPE[:3], None, np.int64, "ArgMax", outputType=4
    ),
    "one_dimensional": one_dimensional,
    "flatten_by_its_shape": flatten_by_its_shape,
    "channels_first": channels_first,
}
