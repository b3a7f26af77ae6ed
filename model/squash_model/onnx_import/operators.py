"""The supported operators, and what can be told about a node without following the image to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..reading.tensor import Tensor
from . import elementwise, qonnx_quantisers, spatial
from .survey import OnnxNode


@dataclass(frozen=True)
class Operator:
    read: Callable[[OnnxNode, Tensor], Tensor]
    free: tuple[str, ...] = ()  # attributes that may have any value
    fixed: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # the values that the others may have


_WINDOW = ("kernel_shape", "strides", "pads")
_PLAIN_WINDOW = {
    "auto_pad": ("NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"),
    "dilations": ([1], [1, 1]),
}
_REDUCE = Operator(spatial.reduce, ("axes", "keepdims", "noop_with_empty_axes"))
_GRID = ("axis", "saturate", "output_dtype", "precision")

REARRANGING = {
    "Identity": Operator(elementwise.reshape),
    "Dropout": Operator(elementwise.reshape, ("ratio", "seed")),
    "Cast": Operator(elementwise.cast, ("to", "saturate", "round_mode")),
    "Flatten": Operator(elementwise.reshape, ("axis",)),
    "Reshape": Operator(elementwise.reshape, ("allowzero",)),
    "Squeeze": Operator(elementwise.reshape, ("axes",)),
    "Unsqueeze": Operator(elementwise.reshape, ("axes",)),
    "Transpose": Operator(elementwise.transpose, ("perm",)),
}
SCALING = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Div"), Operator(elementwise.arithmetic)),
    "BatchNormalization": Operator(
        elementwise.batch_norm, ("epsilon", "momentum", "spatial"), {"training_mode": (0,)}
    ),
}
DENSE = {
    "Gemm": Operator(spatial.dense, ("alpha", "beta", "transB"), {"transA": (0,)}),
    "MatMul": Operator(spatial.dense),
}
QUANTISING = {
    "QuantizeLinear": Operator(elementwise.quantise, _GRID, {"block_size": (0,)}),
    "DequantizeLinear": Operator(elementwise.dequantise, _GRID, {"block_size": (0,)}),
}
_CODES = ("signed", "narrow", "rounding_mode")
QONNX = {
    "qonnx.Quant": Operator(qonnx_quantisers.int_quant, _CODES),
    "qonnx.IntQuant": Operator(qonnx_quantisers.int_quant, _CODES),
    "qonnx.BipolarQuant": Operator(qonnx_quantisers.bipolar_quant),
    "qonnx.Trunc": Operator(qonnx_quantisers.trunc, _CODES),
}
SLIDING = {
    "Conv": Operator(spatial.conv, _WINDOW, _PLAIN_WINDOW | {"group": (1,)}),
    "MaxPool": Operator(spatial.pool, (*_WINDOW, "ceil_mode", "storage_order"), _PLAIN_WINDOW),
    "AveragePool": Operator(spatial.pool, (*_WINDOW, "ceil_mode", "count_include_pad"), _PLAIN_WINDOW),
    "GlobalAveragePool": Operator(spatial.pool),
    "GlobalMaxPool": Operator(spatial.pool),
}
SOFTMAX = dict.fromkeys(("Softmax", "LogSoftmax"), Operator(elementwise.softmax, ("axis",)))
OPERATORS = {
    **REARRANGING,
    **SCALING,
    **DENSE,
    **QUANTISING,
    **QONNX,
    **SLIDING,
    **SOFTMAX,
    "ReduceMean": _REDUCE,
    "ReduceMax": _REDUCE,
    "Pad": Operator(spatial.pad, ("pads", "value"), {"mode": ("constant",)}),
    "Relu": Operator(elementwise.relu),
    "Clip": Operator(elementwise.clip, ("min", "max")),
    "Tanh": Operator(elementwise.function),
    "Sigmoid": Operator(elementwise.function),
}


def joins_clips(node: OnnxNode) -> bool:
    """Whether the node may be the shift tanh's sum."""
    if node.op not in ("Add", "Sum", "Mean") or not len(node.data_inputs) == len(node.proto.input) == 2:
        return False
    makers = [each.op for each in node.survey.nodes if each.output in node.data_inputs]
    return len(makers) == 2 and set(makers) <= {"Clip", "Mul", "Div"}


def faults(node: OnnxNode) -> Iterator[str]:
    """Every reason to refuse the node that does not depend on the nodes before it."""
    if joins_clips(node):
        return
    if node.op not in OPERATORS:
        yield "this operator is not supported"
        return
    operator, survey = OPERATORS[node.op], node.survey
    for name, value in node.attributes.items():
        if name not in operator.free and value not in operator.fixed.get(name, ()):
            yield f"{name} = {value!r:.40} is not supported"
    if any(name in survey.used for name in node.proto.output[1:]):
        yield "only its first output can be used"
    if operator.read is elementwise.arithmetic and len(node.data_inputs) > 1:
        yield "it joins two branches, and only a chain of layers is supported"
    elif operator.read is not elementwise.arithmetic and node.data_inputs != node.proto.input[:1]:
        yield "its first input must come from the image, and the others must be constant"
    elif node.op == "Dropout" and np.any(node.constant(2, False)):
        yield "it is in training mode"
    if node.op in SOFTMAX and not _is_last(node):
        yield "it is supported only as the last layer"
    for name in node.proto.input:
        if name in survey.constants and survey.constants[name].dtype.kind == "f":
            values = survey.constants[name]
            if (np.isnan(values) if node.op in ("Clip", "Pad") else ~np.isfinite(values)).any():
                yield f"{name!r} holds NaN or an infinite value"
    if node.fault:
        yield f"it is malformed: {node.fault}"


def _is_last(node: OnnxNode) -> bool:
    later = node.survey.nodes[node.survey.nodes.index(node) + 1 :]
    return all(each.op in REARRANGING or each.op in QUANTISING for each in later)
