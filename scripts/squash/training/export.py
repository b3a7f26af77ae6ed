"""A trained network as ONNX. A quantised one is in the stored format, and computes what training saw."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from .layers import RELU, TANH, Net
from .recipes import CODES, SHIFT_TANH, Codes

OPSET, IR_VERSION = 13, 7


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, value: Any, dtype: type = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value).astype(dtype), name))
        return name

    def node(self, operator: str, name: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def clip(self, name: str, x: str, low: float, high: float) -> str:
        return self.node(
            "Clip", name, x, self.constant(f"{name}.min", low), self.constant(f"{name}.max", high)
        )

    def fixed_point(self, name: str, x: str, fraction_bits: int, codes: type = np.int8) -> str:
        grid = self.constant(f"{name}.scale", 2.0**-fraction_bits), self.constant(f"{name}.zero", 0, codes)
        return self.node(
            "DequantizeLinear", name, self.node("QuantizeLinear", f"{name}.code", x, *grid), *grid
        )

    def weights(self, layer: str, weights: np.ndarray, scale: np.ndarray, quantised: bool) -> str:
        name = f"{layer}.weights"
        if not quantised:
            return self.constant(name, (weights.T * scale).T)
        codes = self.constant(f"{name}.code", weights, np.int8)
        zero = self.constant(f"{name}.zero", np.zeros_like(scale), np.int8)
        return self.node("DequantizeLinear", name, codes, self.constant(f"{name}.scale", scale), zero, axis=0)

    def limited(self, name: str, x: str, codes: Codes) -> str:
        step = 2.0**-codes.out_frac
        x = self.clip(f"{name}.limit", x, codes.low * step, codes.high * step)
        return self.fixed_point(f"{name}.out", x, codes.out_frac)

    def shift_tanh(self, name: str, x: str) -> str:
        x = self.fixed_point(f"{name}.in", x, TANH.in_frac)
        halves = self.clip(f"{name}.inner", x, -0.5, 0.5), self.clip(f"{name}.outer", x, -1.5, 1.5)
        x = self.node(
            "Mul", name, self.node("Add", f"{name}.sum", *halves), self.constant(f"{name}.half", 0.5)
        )
        return self.limited(name, x, TANH)


def _input(graph: _Graph, net: Net) -> str:
    """The pixels' high bits, less their mean."""
    x, step, lowest = "pixels", net.input_step, -128 if net.recipe.signed else 0
    if net.recipe.signed:
        x = graph.node(
            "DequantizeLinear",
            "bytes",
            x,
            graph.constant("bytes.scale", 1),
            graph.constant("bytes.zero", 0, np.int8),
        )
    elif step > 1:  # The first rounding in a model gives its design's input, which is to be whole pixels.
        x = graph.fixed_point("bytes", x, 0, np.uint8)
    if step > 1:
        x = graph.node("Sub", "lowered", x, graph.constant("half_step", lowest + (step - 1) / 2))
        x = graph.node("Mul", "scaled", x, graph.constant("per_step", 1 / step))
        x = graph.clip("narrow.limit", x, 0, 255 // step)
        x, lowest = graph.fixed_point("narrow", x, 0), 0
    return graph.node("Sub", "centred", x, graph.constant("mean", net.mean.numpy() + lowest))


@torch.no_grad()
def to_onnx(net: Net, class_names: Sequence[str] = ()) -> bytes:
    recipe, graph = net.recipe, _Graph()
    rows, columns, channels = recipe.architecture.shape
    x, is_flat = _input(graph, net), False
    codes_per_unit = 1  # training passes codes between layers, and ONNX passes their values

    for number, layer in enumerate(net.layers, 1):
        geometry, name = layer.geometry, f"conv{number}" if layer.shape.kernel else f"dense{number}"
        scale, bias = (each.numpy() for each in layer.scale_and_bias())
        weights = graph.weights(name, layer.weights().numpy(), scale * codes_per_unit, recipe.quantised)
        if layer.shape.kernel:
            window = {
                "kernel_shape": geometry.kernel,
                "strides": geometry.stride,
                "pads": geometry.padding * 2,
            }
            x, bias = graph.node("Conv", name, x, weights, **window), bias.reshape(-1, 1, 1)
        else:
            x, is_flat = x if is_flat else graph.node("Flatten", "features", x), True
            x = graph.node("Gemm", name, x, weights, transB=1)
        # onnxruntime's default optimiser would round a bias that the Conv or Gemm held, and so meet ties.
        x = graph.node("Add", f"{name}.biased", x, graph.constant(f"{name}.bias", bias))
        if recipe.quantised:
            codes_per_unit = 2 ** CODES[recipe.activation].out_frac
            is_tanh = recipe.activation == SHIFT_TANH
            x = graph.shift_tanh(f"tanh{number}", x) if is_tanh else graph.limited(f"relu{number}", x, RELU)
        else:
            x = graph.node(recipe.activation.capitalize(), f"{recipe.activation}{number}", x)
        if geometry.pool != (1, 1):
            x = graph.node("MaxPool", f"pool{number}", x, kernel_shape=geometry.pool, strides=geometry.pool)
    x = x if is_flat else graph.node("Flatten", "features", x)
    matrix, offsets, step = net.classifier.terms()
    scale = np.full(len(matrix), step * codes_per_unit)
    weights = graph.weights("scores", matrix.detach().numpy(), scale, recipe.quantised)
    graph.node(
        "Gemm", "scores", x, weights, graph.constant("scores.bias", (offsets * step).numpy()), transB=1
    )

    kind = TensorProto.INT8 if recipe.signed else TensorProto.FLOAT
    pixels = helper.make_tensor_value_info("pixels", kind, ["N", channels, rows, columns])
    scores = helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["N", len(matrix)])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", [pixels], [scores], graph.constants),
        producer_name="squash",
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    if class_names:
        helper.set_model_props(model, {"classes": json.dumps(class_names)})
    return model.SerializeToString()
