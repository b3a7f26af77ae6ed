"""A trained network as ONNX. A quantised one is in the stored format, and computes what training saw."""

import json
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from .layers import MAX_CODE, Net
from .recipes import IN_FRAC, KERNEL, OUT_FRAC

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

    def clip(self, name: str, x: str, limit: float) -> str:
        return self.node(
            "Clip", name, x, self.constant(f"{name}.min", -limit), self.constant(f"{name}.max", limit)
        )

    def fixed_point(self, name: str, x: str, fraction_bits: int) -> str:
        grid = self.constant(f"{name}.scale", 2.0**-fraction_bits), self.constant(f"{name}.zero", 0, np.int8)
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

    def shift_tanh(self, name: str, x: str) -> str:
        x = self.fixed_point(f"{name}.in", x, IN_FRAC)
        x = self.node(
            "Add", f"{name}.sum", self.clip(f"{name}.inner", x, 0.5), self.clip(f"{name}.outer", x, 1.5)
        )
        x = self.node("Mul", name, x, self.constant(f"{name}.half", 0.5))
        return self.fixed_point(
            f"{name}.out", self.clip(f"{name}.limit", x, MAX_CODE / 2**OUT_FRAC), OUT_FRAC
        )


@torch.no_grad()
def to_onnx(net: Net, class_names: list[str]) -> onnx.ModelProto:
    recipe, graph = net.recipe, _Graph()
    rows, columns, channels = recipe.architecture.shape
    x = graph.node("Sub", "centred", "pixels", graph.constant("mean", net.mean.numpy()))
    codes_per_unit = 1  # training passes codes between layers, and ONNX passes their values

    for number, layer in enumerate(net.layers, 1):
        name = f"dense{number}" if layer.padding is None else f"conv{number}"
        scale, bias = (each.numpy() for each in layer.scale_and_bias())
        weights = graph.weights(name, layer.weights().numpy(), scale * codes_per_unit, recipe.quantised)
        if layer.padding is None:
            x = graph.node("Gemm", name, x, weights, transB=1)
        else:
            x = graph.node("Conv", name, x, weights, kernel_shape=[KERNEL] * 2, pads=[layer.padding] * 4)
            bias = bias.reshape(-1, 1, 1)
        # onnxruntime's default optimiser would round a bias that the Conv or Gemm held, and so meet ties.
        x = graph.node("Add", f"{name}.biased", x, graph.constant(f"{name}.bias", bias))
        if recipe.quantised:
            x, codes_per_unit = graph.shift_tanh(f"tanh{number}", x), 2**OUT_FRAC
        else:
            x = graph.node(recipe.activation.capitalize(), f"{recipe.activation}{number}", x)
        if layer.padding is not None:
            x = graph.node("MaxPool", f"pool{number}", x, kernel_shape=[2, 2], strides=[2, 2])
        if number == len(recipe.architecture.convolutions):
            x = graph.node("Flatten", "features", x)
    matrix, offsets, step = net.classifier.terms()
    scale = np.full(len(matrix), step * codes_per_unit)
    weights = graph.weights("scores", matrix.detach().numpy(), scale, recipe.quantised)
    graph.node(
        "Gemm", "scores", x, weights, graph.constant("scores.bias", (offsets * step).numpy()), transB=1
    )

    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["N", channels, rows, columns])
    scores = helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["N", len(class_names)])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "classifier", [pixels], [scores], graph.constants),
        producer_name="squash",
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    helper.set_model_props(model, {"classes": json.dumps(class_names)})
    return model
