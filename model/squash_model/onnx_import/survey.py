"""The nodes that depend on the image, in order, with every shape known and every constant folded.

onnx's shape inference and reference evaluator do the work one node at a time. A whole-graph optimiser would
also fuse and rename the nodes that errors must name, and fold away the scales of quantised weights.
"""

import math
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..errors import SquashError
from ..reading import limits
from . import qonnx_runtime
from .qonnx_runtime import QUANTISERS

STANDARD_DOMAINS = ("", "ai.onnx")
_READS_TYPE_ONLY = {"Shape": 0, "Size": 0, "CastLike": 1}  # the input whose values do not matter
_KEEPS_STEPS = {"Identity", "Cast", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Mul", "Div"}
_UNFOLDABLE = ("Random", "Bernoulli", "Multinomial", "If", "Loop", "Scan")
# Older versions of these differ only by faults in their shape inference, or in having no reference kernel.
_LEAST_OPSET = {"MaxPool": 22, "AveragePool": 22, "QuantizeLinear": 19, "DequantizeLinear": 19}
_SHAPE_VALUES = 64  # the largest constant that can bear on a shape


@dataclass(eq=False)
class OnnxNode:
    """A node that depends on the image."""

    survey: Survey
    proto: onnx.NodeProto
    attributes: dict[str, Any]
    fault: str | None = None  # why its output's shape could not be inferred

    @property
    def op(self) -> str:
        domain = "qonnx" if self.proto.domain in qonnx_runtime.DOMAINS else self.proto.domain
        return self.proto.op_type if domain in STANDARD_DOMAINS else f"{domain}.{self.proto.op_type}"

    @property
    def output(self) -> str:
        return self.proto.output[0]

    @property
    def name(self) -> str:
        return self.proto.name or self.output

    @property
    def reference(self) -> str:
        return repr(self.name) if self.proto.name else f"with output {self.name!r}"

    @property
    def label(self) -> str:
        return f"{self.op} node {self.reference}"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.survey.shapes[self.output]

    @property
    def data_inputs(self) -> list[str]:
        survey = self.survey
        return [
            name
            for place, name in enumerate(self.proto.input)
            if name and name not in survey.constants and name not in survey.unknown
            if _READS_TYPE_ONLY.get(self.op) != place
        ]

    def constant(self, place: int, default: Any = None) -> Any:
        """A constant input, or the default where the node leaves it out."""
        name = self.proto.input[place] if place < len(self.proto.input) else ""
        return self.survey.constants.get(name, default)

    def setting(self, attribute: str, place: int, default: Any = None) -> Any:
        """What older opsets give as an attribute and newer ones as an input."""
        return self.attributes.get(attribute, self.constant(place, default))


@dataclass(eq=False)
class Survey:
    opset: int
    input: str
    output: str
    fixed_batch: int | None  # a symbolic batch is taken as 1 in `shapes`
    nodes: list[OnnxNode] = field(default_factory=list)
    constants: dict[str, np.ndarray] = field(default_factory=dict)
    steps: dict[str, np.ndarray] = field(default_factory=dict)  # of each value of a dequantised constant
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)  # constants that follow from a refused node's shape

    @property
    def batch(self) -> int:
        return self.fixed_batch or 1

    def dtype(self, tensor: str) -> np.dtype:
        return helper.tensor_dtype_to_np_dtype(self.types[tensor])


def take_survey(model: onnx.ModelProto) -> Survey:
    survey = _frame(model)
    for tensor in model.graph.initializer:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            raise SquashError(
                f"the tensor {tensor.name!r} is in a separate file, so load the model by its path"
            )
        try:
            _define(survey, tensor.name, numpy_helper.to_array(tensor))
        except (ValueError, TypeError, KeyError, OSError, onnx.checker.ValidationError) as error:
            raise SquashError(f"the model's tensor {tensor.name!r} is damaged: {error}") from error
    for proto in _live_nodes(model, survey):
        node = OnnxNode(survey, proto, {each.name: _attribute(each) for each in proto.attribute})
        if not _is_foldable(node):
            survey.nodes.append(node)
            if not node.data_inputs:  # It will be refused, and what reads it has no fault of its own.
                survey.unknown.update(proto.output)
            _infer(node)
        elif not all(name in survey.shapes for name in proto.input if name):
            survey.unknown.update(proto.output)
        elif node.op == "Constant":
            _fold(node)
        else:
            _infer(node)  # so that an oversized result is refused before it is made
            _fold(node)
    if survey.output in survey.constants:
        raise SquashError("the model's output does not depend on its input")
    return survey


def integer_limits(dtype: np.dtype) -> tuple[int, int] | None:
    """The least and the greatest value of an integer type, the sub-byte ones included."""
    try:
        info = ml_dtypes.iinfo(dtype)
    except ValueError:
        return None
    return int(info.min), int(info.max)


def _frame(model: onnx.ModelProto) -> Survey:
    """A survey of only the input and output."""
    opset = max((each.version for each in model.opset_import if each.domain in STANDARD_DOMAINS), default=0)
    if not limits.OLDEST_OPSET <= opset <= onnx.defs.onnx_opset_version():
        newest = onnx.defs.onnx_opset_version()
        raise SquashError(f"the model's opset is {opset}; squash reads {limits.OLDEST_OPSET} to {newest}")
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in weights]
    for kind, values in (("input", inputs), ("output", model.graph.output)):
        if len(values) != 1:
            names = ", ".join(repr(each.name) for each in values[:8])
            raise SquashError(f"the model must have one {kind}, but has {len(values)}: {names}")
    name, tensor = inputs[0].name, inputs[0].type.tensor_type
    sizes = [dimension.dim_value for dimension in tensor.shape.dim]
    if not 2 <= len(sizes) <= 4 or min(sizes[1:]) < 1:
        shown = [dimension.dim_value or dimension.dim_param or "?" for dimension in tensor.shape.dim]
        raise SquashError(
            f"the input {name!r} has shape {shown}, but hardware needs a batch and one to three fixed sizes; "
            "export the model with no dynamic axis but the batch"
        )
    kinds = onnx.TensorProto
    if tensor.elem_type not in (
        kinds.FLOAT,
        kinds.DOUBLE,
        kinds.FLOAT16,
        kinds.UINT8,
        kinds.INT8,
        kinds.INT16,
    ):
        raise SquashError(f"the input {name!r} must hold floats, bytes or int16")
    survey = Survey(opset, name, model.graph.output[0].name, sizes[0] if sizes[0] > 0 else None)
    survey.shapes[name], survey.types[name] = (survey.batch, *sizes[1:]), tensor.elem_type
    limits.require(math.prod(survey.shapes[name]), limits.TENSOR_VALUES, "values in its input")
    return survey


def _live_nodes(model: onnx.ModelProto, survey: Survey) -> list[onnx.NodeProto]:
    """The nodes that the output needs, each after its inputs."""
    nodes = model.graph.node
    makers = {name: number for number, node in enumerate(nodes) for name in node.output if name}
    needs: dict[int, list[int]] = {}
    waiting = [survey.output]
    while waiting:
        name = waiting.pop()
        survey.used.add(name)
        if name not in makers and name not in survey.shapes:
            raise SquashError(f"the model is damaged: nothing in it makes the tensor {name!r}")
        if name in makers and makers[name] not in needs:
            inputs = list(filter(None, nodes[makers[name]].input))
            needs[makers[name]] = [makers[each] for each in inputs if each in makers]
            waiting += inputs
    try:
        return [nodes[number] for number in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        raise SquashError("the model is damaged: its nodes form a loop") from error


def _attribute(attribute: onnx.AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _define(survey: Survey, name: str, value: np.ndarray) -> None:
    survey.constants[name], survey.shapes[name] = value, value.shape
    survey.types[name] = helper.np_dtype_to_tensor_dtype(value.dtype)


def _is_foldable(node: OnnxNode) -> bool:
    if not (onnx.defs.has(node.op) or node.op in QUANTISERS) or node.op.startswith(_UNFOLDABLE):
        return False
    return not node.data_inputs


def _opset(node: OnnxNode) -> int:
    return max(node.survey.opset, _LEAST_OPSET.get(node.op, 0))


def _infer(node: OnnxNode) -> None:
    survey, inputs = node.survey, list(filter(None, node.proto.input))
    if node.op in QUANTISERS and inputs and inputs[0] in survey.shapes:
        survey.shapes[node.output], survey.types[node.output] = (
            survey.shapes[inputs[0]],
            onnx.TensorProto.FLOAT,
        )
    if not onnx.defs.has(node.op) or not all(name in survey.shapes for name in inputs):
        return
    types = {name: helper.make_tensor_type_proto(survey.types[name], survey.shapes[name]) for name in inputs}
    small = {
        name: numpy_helper.from_array(survey.constants[name])
        for name in inputs
        if name in survey.constants and survey.constants[name].size <= _SHAPE_VALUES
    }
    try:
        schema = onnx.defs.get_schema(node.op, _opset(node))
        outputs = onnx.shape_inference.infer_node_outputs(
            schema, node.proto, types, small, opset_imports=[helper.make_opsetid("", _opset(node))]
        )
    except (
        onnx.shape_inference.InferenceError,
        onnx.checker.ValidationError,
        onnx.defs.SchemaError,
        ValueError,
    ) as error:
        node.fault = str(error).strip().splitlines()[0]
        return
    for name, kind in outputs.items():
        dimensions = kind.tensor_type.shape.dim
        if kind.tensor_type.HasField("shape") and all(each.HasField("dim_value") for each in dimensions):
            survey.shapes[name] = tuple(each.dim_value for each in dimensions)
            survey.types[name] = kind.tensor_type.elem_type
            limits.require(math.prod(survey.shapes[name]), limits.TENSOR_VALUES, f"values from {node.label}")


def _fold(node: OnnxNode) -> None:
    survey, proto = node.survey, node.proto
    feeds = {
        name: survey.constants[name]
        if name in survey.constants
        else np.broadcast_to(np.zeros((), survey.dtype(name)), survey.shapes[name])
        for name in filter(None, proto.input)
    }
    for name, value in zip(proto.output, _evaluate(node, feeds), strict=False):
        _define(survey, name, value)
    if node.op == "DequantizeLinear" and integer_limits(survey.dtype(proto.input[0])):
        feeds[proto.input[0]] = np.ones_like(feeds[proto.input[0]])
        feeds |= {name: np.zeros_like(feeds[name]) for name in proto.input[2:] if name}
        survey.steps[node.output] = _evaluate(node, feeds)[0]
    elif node.op in QUANTISERS and node.op != "qonnx.Trunc" and not np.any(node.constant(2, 0) % 1):
        survey.steps[node.output] = np.broadcast_to(node.constant(1), node.shape)
    elif node.op in _KEEPS_STEPS and survey.dtype(node.output).kind == "f" and proto.input[0] in survey.steps:
        survey.steps[node.output] = _evaluate(node, feeds | {proto.input[0]: survey.steps[proto.input[0]]})[0]


def _evaluate(node: OnnxNode, feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
    def untyped(names: Any) -> list[onnx.ValueInfoProto]:
        return [helper.make_empty_tensor_value_info(name) for name in names if name]

    alone = helper.make_graph([node.proto], "constant", untyped(feeds), untyped(node.proto.output))
    try:
        with np.errstate(all="ignore"):
            if node.op in QUANTISERS:
                return [qonnx_runtime.execute(node, feeds)]
            from onnx.reference import ReferenceEvaluator

            values = ReferenceEvaluator(alone, opsets={node.proto.domain: _opset(node)}).run(None, feeds)
        return [np.asarray(value) for value in values]
    except Exception as error:  # a kernel may raise anything on a malformed node
        raise SquashError(f"cannot work out the constant of {node.label}: {node.fault or error}") from error
