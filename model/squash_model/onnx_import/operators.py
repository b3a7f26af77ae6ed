"""The supported operators, and what can be told about a node without following the image to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..reading.tensor import Tensor
from . import activations, arithmetic, layers, moves, qonnx_quantisers
from .survey import OnnxNode


@dataclass(frozen=True)
class Operator:
    read: Callable[..., Tensor]  # from the node, and each input that depends on the image
    free: tuple[str, ...] = ()  # attributes that may have any value
    fixed: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # the values that the others may have
    joins: bool = False  # Any of its inputs may depend on the image, not only the first.


_WINDOW = ("kernel_shape", "strides", "pads")
_AUTO_PAD = {"auto_pad": ("NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER")}
_CONV = (*_WINDOW, "dilations", "group")
_POOL = _AUTO_PAD | {"dilations": ([1], [1, 1])}
_REDUCE = Operator(layers.reduce, ("axes", "keepdims", "noop_with_empty_axes"))
_GRID = ("axis", "saturate", "output_dtype", "precision")
_RESIZE = Operator(
    moves.resize,
    ("scales", "axes", "cubic_coeff_a", "exclude_outside", "extrapolation_value", "keep_aspect_ratio_policy"),
    {
        "mode": ("nearest",),
        "antialias": (0,),
        "coordinate_transformation_mode": tuple(moves.SOURCES),
        "nearest_mode": tuple(moves.NEAREST),
    },
)

REARRANGING = {
    "Identity": Operator(moves.reshape),
    "Dropout": Operator(moves.reshape, ("ratio", "seed")),
    **dict.fromkeys(("Cast", "CastLike"), Operator(moves.cast, ("to", "saturate", "round_mode"))),
    "Flatten": Operator(moves.reshape, ("axis",)),
    "Reshape": Operator(moves.reshape, ("allowzero",)),
    "Squeeze": Operator(moves.reshape, ("axes",)),
    "Unsqueeze": Operator(moves.reshape, ("axes",)),
    "Transpose": Operator(moves.transpose, ("perm",)),
}
ARITHMETIC = dict.fromkeys(
    ("Add", "Sub", "Mul", "Div", "Sum", "Mean", "Max", "Min"), Operator(arithmetic.arithmetic, joins=True)
)
QUANTISING = {
    "QuantizeLinear": Operator(arithmetic.quantise, _GRID, {"block_size": (0,)}),
    "DequantizeLinear": Operator(arithmetic.dequantise, _GRID, {"block_size": (0,)}),
}
_CODES = ("signed", "narrow", "rounding_mode")
QONNX = {
    "qonnx.Quant": Operator(qonnx_quantisers.int_quant, _CODES),
    "qonnx.IntQuant": Operator(qonnx_quantisers.int_quant, _CODES),
    "qonnx.BipolarQuant": Operator(qonnx_quantisers.bipolar_quant),
    "qonnx.Trunc": Operator(qonnx_quantisers.trunc, _CODES),
}
LAYERS = {
    "Gemm": Operator(layers.dense, ("alpha", "beta", "transB"), {"transA": (0,)}),
    "MatMul": Operator(layers.dense),
    "Conv": Operator(layers.conv, _CONV, _AUTO_PAD),
    "ConvTranspose": Operator(layers.conv_transpose, (*_CONV, "output_padding", "output_shape"), _AUTO_PAD),
    "MaxPool": Operator(layers.pool, (*_WINDOW, "ceil_mode", "storage_order"), _POOL),
    "AveragePool": Operator(layers.pool, (*_WINDOW, "ceil_mode", "count_include_pad"), _POOL),
    "GlobalAveragePool": Operator(layers.pool),
    "GlobalMaxPool": Operator(layers.pool),
}
SOFTMAX = dict.fromkeys(("Softmax", "LogSoftmax"), Operator(arithmetic.softmax, ("axis",)))
OPERATORS = {
    **REARRANGING,
    **ARITHMETIC,
    **QUANTISING,
    **QONNX,
    **LAYERS,
    **SOFTMAX,
    "BatchNormalization": Operator(
        arithmetic.batch_norm, ("epsilon", "momentum", "spatial"), {"training_mode": (0,)}
    ),
    **dict.fromkeys(arithmetic.COMPARISONS, Operator(arithmetic.compare, joins=True)),
    "Where": Operator(arithmetic.where, joins=True),
    "Neg": Operator(arithmetic.negate),
    "ReduceMean": _REDUCE,
    "ReduceMax": _REDUCE,
    "Pad": Operator(moves.pad, ("pads", "value"), {"mode": ("constant",)}),
    "Slice": Operator(moves.cut, ("starts", "ends", "axes")),
    "Concat": Operator(moves.concat, ("axis",), joins=True),
    "Expand": Operator(moves.expand),
    "Resize": _RESIZE,
    "Upsample": _RESIZE,
    "DepthToSpace": Operator(moves.depth_to_space, ("blocksize",), {"mode": ("DCR", "CRD")}),
    "ArgMax": Operator(moves.argmax, ("axis", "keepdims", "select_last_index")),
    "Relu": Operator(activations.relu),
    "Clip": Operator(activations.clip, ("min", "max")),
    "Tanh": Operator(activations.unit),
    "Sigmoid": Operator(activations.unit),
    "HardSigmoid": Operator(activations.hard_sigmoid, ("alpha", "beta")),
    "PRelu": Operator(activations.prelu),
    "Pow": Operator(activations.power),
    "Gelu": Operator(activations.gelu, fixed={"approximate": ("none", "tanh")}),
    **{
        op: Operator(activations.curve, tuple(dict(each.attributes)))
        for op, each in activations.CURVES.items()
    },
}


def faults(node: OnnxNode) -> Iterator[str]:
    """Every reason to refuse the node that does not depend on the nodes before it."""
    if node.op not in OPERATORS:
        yield "this operator is not supported"
        return
    operator, survey = OPERATORS[node.op], node.survey
    for name, value in node.attributes.items():
        if name not in operator.free and value not in operator.fixed.get(name, ()):
            yield f"{name} = {value!r:.40} is not supported"
    if any(name in survey.used for name in node.proto.output[1:]):
        yield "only its first output can be used"
    if not operator.joins and node.data_inputs != node.proto.input[:1]:
        yield "its first input must come from the image, and the others must be constant"
    elif node.op == "Dropout" and np.any(node.constant(2, False)):
        yield "it is in training mode"
    if (node.op in SOFTMAX or node.op == "ArgMax") and not _is_last(node):
        yield "it is supported only as the last layer"
    for name in node.proto.input:
        if name in survey.constants and survey.constants[name].dtype.kind == "f":
            values = survey.constants[name]
            if (np.isnan(values) if node.op in ("Clip", "Pad") else ~np.isfinite(values)).any():
                yield f"{name!r} holds NaN or an infinite value"
    if node.fault:
        yield f"it is malformed: {node.fault}"


def _is_last(node: OnnxNode) -> bool:
    """Whether only rearranging follows. An operator that is not supported has a fault of its own."""
    reached = {node.output}
    for later in node.survey.nodes[node.survey.nodes.index(node) + 1 :]:
        if reached.intersection(later.data_inputs):
            if later.op in OPERATORS and later.op not in {*REARRANGING, *QUANTISING, "ArgMax"}:
                return False
            reached.add(later.output)
    return True
