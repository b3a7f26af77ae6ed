"""Seeded random float networks with nested branches, and every kind of layer."""

import numpy as np

from support.onnx_models import Net

SINGLE_NODES = [
    "Relu",
    "LeakyRelu",
    "Elu",
    "Selu",
    "HardSigmoid",
    "HardSwish",
    "Softplus",
    "Mish",
    "Gelu",
]


def silu(net, x):
    return net.node("Mul", x, net.node("Sigmoid", x))


def gelu_by_erf(net, x):
    gate = net.node("Add", net.node("Erf", net.node("Div", x, 2**0.5)), 1.0)
    return net.node("Mul", net.node("Mul", x, gate), 0.5)


def gelu_by_tanh(net, x):
    cubic = net.node("Add", x, net.node("Mul", 0.044715, net.node("Pow", x, 3.0)))
    gate = net.node("Add", 1.0, net.node("Tanh", net.node("Mul", cubic, 0.7978846)))
    return net.node("Mul", net.node("Mul", 0.5, x), gate)


def mish(net, x):
    return net.node("Mul", x, net.node("Tanh", net.node("Softplus", x)))


def hard_swish(net, x):
    return net.node("Div", net.node("Mul", x, net.node("Clip", net.node("Add", x, 3.0), 0.0, 6.0)), 6.0)


def leaky_by_max(net, x):
    return net.node("Max", net.node("Mul", x, 0.1), x)


def silu_by_exp(net, x):
    return net.node("Div", x, net.node("Add", net.node("Exp", net.node("Neg", x)), 1.0))


def softplus_with_a_threshold(net, x):
    return net.node("Where", net.node("Greater", x, 20.0), x, net.node("Softplus", x))


SEVERAL_NODES = [
    softplus_with_a_threshold,
    silu,
    gelu_by_erf,
    gelu_by_tanh,
    mish,
    hard_swish,
    leaky_by_max,
    silu_by_exp,
]


class _Draw:
    """Each step takes a tensor's name and channels, and gives those of its result."""

    def __init__(self, rng, net):
        self.rng, self.net = rng, net

    def number(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def pick(self, choices):
        return choices[self.number(0, len(choices) - 1)]

    def weights(self, *shape):
        return self.rng.normal(0, 1.2 / np.sqrt(np.prod(shape[1:])), shape)

    def conv(self, x, channels, outputs=None, kernel=None):
        outputs, kernel = outputs or self.pick([2, 4, 6, channels]), kernel or self.pick([1, 3])
        groups, dilation = self.pick([1, 1, int(np.gcd(channels, outputs))]), self.pick([1, 1, 2])
        settings = {"group": groups, "dilations": [dilation] * 2, "pads": [kernel // 2 * dilation] * 4}
        weights, bias = (
            self.weights(outputs, channels // groups, kernel, kernel),
            self.rng.normal(0.2, 0.3, outputs),
        )
        return self.net.node("Conv", x, weights, bias, **settings), outputs

    def activation(self, x, channels):
        kind = self.pick(
            ["Identity", "Relu", "Tanh", "PRelu", self.pick(SINGLE_NODES), self.pick(SEVERAL_NODES)]
        )
        if kind == "PRelu":
            return self.net.node(kind, x, self.rng.normal(0.1, 0.3, (channels, 1, 1))), channels
        return (kind(self.net, x) if callable(kind) else self.net.node(kind, x)), channels

    def layer(self, x, channels, depth=0, outputs=None):
        return self.activation(*self.conv(x, channels, outputs))

    def branch(self, x, channels, depth, outputs=None):
        if depth and self.number(0, 1):
            x, channels = self.block(x, channels, depth - 1)
        return self.layer(x, channels, outputs=outputs)

    def residual(self, x, channels, depth):
        skip = self.pick([x, x, self.conv(x, channels, channels, 1)[0]])
        sides = self.rng.permutation([skip, self.branch(x, channels, depth, channels)[0]]).tolist()
        return self.activation(self.net.node(self.pick(["Add", "Add", "Sub", "Mul"]), *sides), channels)

    def excite(self, x, channels, depth):
        squeezed = self.activation(*self.conv(self.net.node("GlobalAveragePool", x), channels, 2, 1))
        gate = self.net.node(self.pick(["Sigmoid", "HardSigmoid"]), self.conv(*squeezed, channels, 1)[0])
        return self.net.node("Mul", *self.rng.permutation([x, gate]).tolist()), channels

    def concat(self, x, channels, depth):
        parts = [self.branch(x, channels, depth) for _ in range(self.number(1, 2))]
        parts.insert(self.number(0, len(parts)), (x, channels))
        names, counts = zip(*parts, strict=True)
        return self.net.node("Concat", *names, axis=1), sum(counts)

    def down_and_up(self, x, channels, depth):
        small = self.net.node(self.pick(["MaxPool", "AveragePool"]), x, kernel_shape=[2, 2], strides=[2, 2])
        small, count = self.layer(small, channels, outputs=4)
        way = self.pick(["Resize", "DepthToSpace", "ConvTranspose"])
        if way == "Resize":
            large = self.net.node(way, small, "", [1.0, 1, 2, 2])
        elif way == "DepthToSpace":
            large, count = self.net.node(way, small, blocksize=2, mode=self.pick(["DCR", "CRD"])), 1
        else:
            pad = self.number(0, 1)
            weights = self.weights(4, 4, 2 + 2 * pad, 2 + 2 * pad)
            large = self.net.node(way, small, weights, strides=[2, 2], pads=[pad] * 4)
        return self.net.node("Concat", large, x, axis=1), count + channels

    def block(self, x, channels, depth):
        return self.pick([self.layer, self.residual, self.excite, self.concat, self.down_and_up])(
            x, channels, depth
        )


def random_graph(rng):
    """A Net for pixels scaled by 1/255."""
    net = Net("N", int(rng.integers(1, 4)), *(2 * rng.integers(1, 5, 2)).tolist(), opset=20)
    draw = _Draw(rng, net)
    x = draw.layer(net.node("Mul", net.node("Sub", "x", 0.5), 3.0), net.input_shape[1])
    for _ in range(draw.number(1, 2)):
        x = draw.block(*x, depth=2)
    net.last = x[0]
    if draw.number(0, 1):
        size = int(np.prod(net.shape()))
        net.add("Flatten").add("Gemm", draw.weights(5, size), transB=1)
    return net
