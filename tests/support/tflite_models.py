"""Small .tflite files, written with LiteRT's own schema, and LiteRT's answers for them."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
ACTIVATIONS = schema.ActivationFunctionType


class Net:
    """Tensors are numbers. With `dtype` float32, the scales and zero points that are given are not stored."""

    def __init__(self, shape, scale=0.05, zero=0, dtype=np.int8, seed=0):
        self.dtype, self.rng = np.dtype(dtype), np.random.default_rng(seed)
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )
        self.given = scale, zero
        self.tensor(shape, *self.coded(self.given))

    def coded(self, coding):
        """Zero points are given as for int8."""
        return coding[0], coding[1] + 128 * (self.dtype == np.uint8)

    def tensor(self, shape, scale=None, zero=0, dtype=None, axis=None):
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        tensor = schema.TensorT(
            shape=[int(size) for size in shape], type=getattr(schema.TensorType, dtype.name.upper())
        )
        tensor.name = f"t{len(self.graph.tensors)}"
        if scale is not None and dtype.kind != "f" and (axis is not None or dtype.itemsize == 1):
            scales = np.ravel(scale).astype(np.float32)
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=np.full(len(scales), zero, np.int64), quantizedDimension=axis or 0
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def constant(self, values, scale=None, zero=0, dtype=np.int32, axis=0):
        values = np.asarray(values, dtype)
        number = self.tensor(values.shape, scale, zero, dtype, axis)
        self.graph.tensors[number].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return number

    def real(self, values, scale=0.02, zero=0):
        """A constant of the network's own type."""
        scale, zero = self.coded((scale, zero))
        codes = values if self.dtype.kind == "f" else np.rint(np.divide(values, scale)) + zero
        return self.constant(codes, scale, zero, self.dtype)

    def shape(self, tensor):
        return tuple(self.graph.tensors[tensor].shape)

    def coding(self, tensor):
        found = self.graph.tensors[tensor].quantization
        return (
            (float(found.scale[0]), int(found.zeroPoint[0]) - self.coded((0, 0))[1]) if found else self.given
        )

    def op(self, name, inputs, shape=None, coding=None, dtype=None, options=None, **fields):
        """An operator's output, which by default is like its first input."""
        coding = self.coded(coding or self.coding(inputs[0]))
        output = self.tensor(self.shape(inputs[0]) if shape is None else shape, *coding, dtype)
        code = getattr(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), builtinCode=code))
        operator = schema.OperatorT(len(self.graph.operators), list(inputs), [output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            operator.builtinOptions = getattr(schema, f"{options}OptionsT")(**fields)
        self.graph.operators.append(operator)
        return output

    def weights(self, x, shape, coding, axis=0, per_channel=True, steps=None):
        """Random weights and a bias, which spread the sums over the output's codes."""
        outputs, scale = shape[axis], self.coding(x)[0]
        per_channel &= self.dtype != np.uint8
        codes = self.rng.integers(-127, 128, shape)
        if steps is None:
            steps = coding[0] / scale / np.sqrt(codes.size / outputs) / 80
            steps = steps * self.rng.uniform(0.3, 1.5, outputs if per_channel else 1)
        bias = np.rint(self.rng.normal(0, 20, outputs) * coding[0] / scale / steps)
        if self.dtype.kind == "f":
            floats = np.moveaxis(np.moveaxis(codes, axis, -1) * steps, -1, axis)
            return [self.real(floats), self.real(bias * steps * scale)]
        zero = 128 if self.dtype == np.uint8 else 0
        return [
            self.constant(codes + zero, steps, zero, self.dtype, axis),
            self.constant(bias, steps * scale),
        ]

    def slid(self, x, channels, kernel, stride, padding, dilation=1):
        batch, *sizes, _ = self.shape(x)
        spans = [1 if padding == SAME else (size - 1) * dilation + 1 for size in kernel]
        return (
            batch,
            *((size - span) // stride + 1 for size, span in zip(sizes, spans, strict=True)),
            channels,
        )

    def conv(
        self,
        x,
        outputs,
        kernel=(3, 3),
        stride=1,
        padding=SAME,
        dilation=1,
        activation=0,
        coding=(0.07, -9),
        groups=1,
        depthwise=False,
        **how,
    ):
        channels = self.shape(x)[3]
        shape = (1, *kernel, outputs) if depthwise else (outputs, *kernel, channels // groups)
        name, options = ("DEPTHWISE_CONV_2D", "DepthwiseConv2D") if depthwise else ("CONV_2D", "Conv2D")
        fields = {"depthMultiplier": outputs // channels} if depthwise else {}
        fields |= {
            "strideH": stride,
            "strideW": stride,
            "dilationHFactor": dilation,
            "dilationWFactor": dilation,
        }
        inputs = [x, *self.weights(x, shape, coding, 3 if depthwise else 0, **how)]
        result = self.slid(x, outputs, kernel, stride, padding, dilation)
        return self.op(
            name,
            inputs,
            result,
            coding,
            None,
            options,
            padding=padding,
            fusedActivationFunction=activation,
            **fields,
        )

    def dense(self, x, outputs, activation=0, coding=(0.11, 7), last_axis=False, per_channel=False, **how):
        batch, *sizes = self.shape(x)
        shape = (outputs, sizes[-1] if last_axis else int(np.prod(sizes)))
        inputs = [x, *self.weights(x, shape, coding, per_channel=per_channel, **how)]
        result = (batch, *sizes[:-1], outputs) if last_axis else (batch, outputs)
        fields = {"fusedActivationFunction": activation, "keepNumDims": last_axis}
        return self.op("FULLY_CONNECTED", inputs, result, coding, None, "FullyConnected", **fields)

    def pool(self, x, kind, kernel=(2, 2), stride=2, padding=VALID, activation=0):
        fields = {"filterHeight": kernel[0], "filterWidth": kernel[1], "strideH": stride, "strideW": stride}
        result = self.slid(x, self.shape(x)[3], kernel, stride, padding)
        return self.op(
            f"{kind}_POOL_2D",
            [x],
            result,
            None,
            None,
            "Pool2D",
            padding=padding,
            fusedActivationFunction=activation,
            **fields,
        )

    def pair(self, name, a, b, coding=(0.09, 3), activation=0):
        shape = np.broadcast_shapes(self.shape(a), self.shape(b))
        return self.op(name, [a, b], shape, coding, None, name.title(), fusedActivationFunction=activation)

    def reduce(self, name, x, axes=(1, 2), coding=None, keep=False):
        shape = np.zeros(self.shape(x)).sum(tuple(axes), keepdims=keep).shape
        return self.op(name, [x, self.constant(axes)], shape, coding, None, "Reducer", keepDims=keep)

    def reshape(self, x, shape):
        return self.op("RESHAPE", [x, self.constant(shape)], shape)

    def softmax(self, x):
        return self.op("SOFTMAX", [x], None, (1 / 256, -128), None, "Softmax", beta=1.0)

    def file(self, *outputs):
        self.graph.outputs = list(outputs) or [len(self.graph.tensors) - 1]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def litert(content, inputs, tensor=None):
    """What the reference kernels make of each input: the output, or another tensor."""
    interpreter = Interpreter(
        model_content=content,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]
    tensor = interpreter.get_output_details()[0]["index"] if tensor is None else tensor
    outputs = []
    for each in inputs:
        interpreter.set_tensor(source["index"], each.reshape(source["shape"]))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(tensor))
    return np.concatenate(outputs)
