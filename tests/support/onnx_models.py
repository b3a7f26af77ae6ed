"""Small ONNX models for tests: a builder, seeded random networks, and networks in the stored format."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from squash_model.network.evaluate import evaluate
from squash_model.onnx_import import load_model
from squash_model.quantise import quantise


class Net:
    """A chain of nodes. `shape` is the input's, with its batch."""

    def __init__(self, *shape, opset=13):
        self.input_shape, self.opset = shape, opset
        self.nodes, self.weights, self.last = [], [], "x"

    def constant(self, value):
        if isinstance(value, str):
            return value
        value = np.asarray(value)
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(value.astype("f") if value.dtype == "d" else value, name))
        return name

    def node(self, op, *inputs, **attributes):
        """Add a node on tensors' names and constants, and return its output's name."""
        output = f"t{len(self.nodes)}"
        self.nodes.append(
            helper.make_node(op, [self.constant(each) for each in inputs], [output], **attributes)
        )
        return output

    def add(self, op, *constants, **attributes):
        """Add a node at the end of the chain."""
        self.last = self.node(op, self.last, *constants, **attributes)
        return self

    def rounded(self, scale, zero=np.int8(0)):  # noqa: B008
        return self.add("QuantizeLinear", float(scale), zero).add("DequantizeLinear", float(scale), zero)

    def shift_tanh(self):
        clips = [self.node("Clip", self.last, -limit, limit) for limit in (0.5, 1.5)]
        self.last = self.node("Add", *clips)
        return self.add("Mul", 0.5)

    def proto(self):
        graph = helper.make_graph(
            self.nodes,
            "net",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, self.input_shape)],
            [helper.make_tensor_value_info(self.last, TensorProto.FLOAT, None)],
            self.weights,
        )
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", self.opset)])

    def shape(self):
        """The shape at the end of the chain, without the batch."""
        if not self.nodes:
            return self.input_shape[1:]
        proto = self.proto()
        proto.opset_import[0].version = 22  # earlier shape inference miscounts ceil_mode
        dimensions = onnx.shape_inference.infer_shapes(proto).graph.output[0].type.tensor_type.shape.dim
        return tuple(each.dim_value for each in dimensions[1:])

    def load(self):
        return load_model(self.proto().SerializeToString())


def pixels(rng, model, count):
    """Noisy images that also differ in brightness, so that means over them vary."""
    noise = rng.uniform(-90, 90, (count, *model.input_shape))
    return (noise + rng.uniform(60, 200, (count, 1, 1, model.input_shape[2]))).clip(0, 255).astype(np.uint8)


def run(quantised, images):
    return quantised.decode(evaluate(quantised.network, quantised.encode(images)))


def worst_error(model, bits=16, images=None, **options):
    """The integer network's largest difference from onnxruntime, over the largest output."""
    images = pixels(np.random.default_rng(0), model, 48) if images is None else images
    quantised = quantise(model, [images], bits=bits, **{"scale": 1} | options)
    truth, result = model.run(quantised.to_floats(images)), run(quantised, images)
    assert result.shape == truth.shape
    return np.abs(result - truth).max() / (np.abs(truth).max() or 1)


def random_model(rng, max_size=12, max_channels=5):
    """A float network with odd geometry, in one of the exporters' forms, and the scaling of its pixels.

    Returns (onnx.ModelProto, the keyword arguments for quantise).
    """

    def number(low, high):
        return int(rng.integers(low, high + 1))

    def chance(probability):
        return rng.random() < probability

    def window(op):
        sizes = net.shape()[1:]
        kernel = [number(1, min(4, size)) for size in sizes]
        settings = {"kernel_shape": kernel, "strides": [number(1, 3) if chance(0.5) else 1 for _ in sizes]}
        if chance(0.2):
            settings["auto_pad"] = str(rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]))
            settings["strides"] = np.minimum(settings["strides"], kernel).tolist()
            return settings
        if chance(0.6):
            settings["pads"] = [number(0, size - (op != "Conv" or chance(0.9))) for size in kernel * 2]
        return settings | ({} if op == "Conv" else {"ceil_mode": number(0, 1)})

    def weights(*shape):
        return rng.normal(0, 1.5 / np.sqrt(np.prod(shape[1:])), shape)

    def batch_norm():
        count = net.shape()[0]
        gain = rng.uniform(0.5, 1.5, count) * rng.choice([1, 1, -1], count)
        net.add("BatchNormalization", gain, *rng.normal(0, 0.4, (2, count)), rng.uniform(0.5, 2, count))

    def activation():
        op = str(rng.choice(["Relu", "Relu", "Relu", "Tanh", "Sigmoid", "Clip", "Identity"]))
        net.add(op, *([-0.5, 1.0] if op == "Clip" else []))

    def pool():
        op = str(rng.choice(["MaxPool", "AveragePool"]))
        net.add(op, **window(op), **({"count_include_pad": number(0, 1)} if op == "AveragePool" else {}))

    rows, columns, channels = number(4, max_size), number(4, max_size), number(1, 3)
    batch, channels_last = ["N", "N", 1, 3][number(0, 3)], chance(0.25)
    if channels_last:
        net = Net(batch, rows, columns, channels, opset=22).add("Transpose", perm=[0, 3, 1, 2])
    else:
        net = Net(batch, channels, rows, columns, opset=22)
    for _ in range(number(1, 3)):
        if chance(0.2):
            amounts = [0, 0, number(0, 2), number(0, 2), 0, 0, number(0, 2), number(0, 2)]
            net.add("Pad", amounts, 0.0 if chance(0.7) else rng.normal())
        settings, outputs = window("Conv"), number(2, max_channels)
        bias = [rng.normal(0.2, 0.3, outputs)] * chance(0.7)
        net.add("Conv", weights(outputs, net.shape()[0], *settings["kernel_shape"]), *bias, **settings)
        steps = [activation] + [batch_norm] * chance(0.5) + [pool] * chance(0.6)
        for index in rng.permutation(len(steps)):
            steps[index]()
    if chance(0.15):
        net.add("GlobalAveragePool")
    if channels_last:
        net.add("Transpose", perm=[0, 2, 3, 1])
    for layer in range(number(0, 2)):
        if layer:
            activation()
        size, outputs = int(np.prod(net.shape())), number(2, 2 * max_channels)
        net.add("Flatten") if chance(0.5) else net.add("Reshape", [0, size])
        if chance(0.2):
            batch_norm()
        if chance(0.5):
            net.add("Gemm", weights(outputs, size), rng.normal(0.2, 0.3, outputs), transB=1)
        else:
            net.add("MatMul", weights(outputs, size).T).add("Add", rng.normal(0.2, 0.3, outputs))
    if chance(0.2):
        net.add(str(rng.choice(["Softmax", "LogSoftmax"])), axis=1)
    mean, std = rng.uniform(0.3, 0.6, channels).tolist(), rng.uniform(0.2, 0.4, channels).tolist()
    return net.proto(), {"scale": 1 / 255} | ({"mean": mean, "std": std} if chance(0.7) else {})


def stored_model(rng, mean=(125.0, 123.0, 114.0), in_frac=4, out_frac=3):
    """Two 4-bit shift tanh layers and a classifier, as the trainer saves them. Returns a Net."""
    net = Net("N", 3, 8, 10).add("Sub", np.reshape(mean, (1, 3, 1, 1))).add("Mul", 2.0**-6)
    step, off_grid = 2.0**-6, 1 / 8 if np.mod(mean, 1).any() else 1 / 2  # so that no tie occurs
    for channels, outputs, shift in ((3, 4, 11), (4, 6, 6)):
        unit = 2.0 ** -(shift + in_frac)
        scales = rng.integers(5, 16, outputs) * unit / step
        codes = rng.integers(-7, 8, (outputs, channels, 3, 3)).astype(np.int8)
        bias = (rng.integers(-(8 << shift), 8 << shift, outputs) + off_grid) * unit
        net.add("Conv", net.node("DequantizeLinear", codes, scales, axis=0), bias, pads=[1] * 4)
        step = 2.0**-out_frac
        net.rounded(2.0**-in_frac).shift_tanh().add("Clip", step - 1, 1 - step).rounded(step)
        net.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    codes, scales = rng.integers(-7, 8, (5, 24)).astype(np.int8), rng.integers(5, 16, 5) / 64
    bias = (rng.integers(-99, 99, 5) + 0.5) / 64 * step
    return net.add("Flatten").add("Gemm", net.node("DequantizeLinear", codes, scales, axis=0), bias, transB=1)


def table_model(rng, columns, rows):
    """A network that standardises a table in mixed units, and that table."""
    units = 10.0 ** rng.uniform(-3, 4, columns)
    means = units * rng.uniform(-5, 5, columns)
    net = Net("N", columns).add("Sub", means).add("Div", units)
    net.add("Gemm", rng.normal(0, columns**-0.5, (columns, 8)), rng.normal(0, 0.1, 8)).add("Relu")
    net.add("MatMul", rng.normal(size=(8, 3)))
    return net, (means + units * rng.normal(size=(rows, columns))).astype(np.float32)
