"""The nodes that depend on the image, in order, with every shape known and every constant folded.

onnx's shape inference and reference evaluator do the work one node at a time. A whole-graph optimiser would
also fuse and rename the nodes that errors must name, and fold away the scales of quantised weights.
"""

import math
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..errors import SquashError
from . import limits

STANDARD_DOMAINS = ("", "ai.onnx")
_READS_TYPE_ONLY = {"Shape": 0, "Size": 0, "CastLike": 1}  # the input whose values do not matter
_REARRANGES = {"Identity", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}
_UNFOLDABLE = ("Random", "Bernoulli", "Multinomial", "If", "Loop", "Scan")
# Older versions of these differ only by faults in their shape inference, or in having no reference kernel.
_LEAST_OPSET = {"MaxPool": 22, "AveragePool": 22, "QuantizeLinear": 19, "DequantizeLinear": 19}
_SHAPE_VALUES = 64  # the largest constant that can bear on a shape


@dataclass(eq=False)
class Node:
    """A node that depends on the image."""

    graph: "Graph"
    proto: onnx.NodeProto
    attributes: dict[str, Any]
    fault: str | None = None  # why its output's shape could not be inferred

    @property
    def op(self) -> str:
        return (
            self.proto.op_type
            if self.proto.domain in STANDARD_DOMAINS
            else f"{self.proto.domain}.{self.proto.op_type}"
        )

    @property
    def output(self) -> str:
        return self.proto.output[0]

    @property
    def name(self) -> str:
        return self.proto.name or self.output

    @property
    def label(self) -> str:
        return (
            f"{self.op} node {self.name!r}"
            if self.proto.name
            else f"{self.op} node with output {self.name!r}"
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.graph.shapes[self.output]

    @property
    def data_inputs(self) -> list[str]:
        graph = self.graph
        return [
            name
            for name in self.proto.input
            if name and name not in graph.constants and name not in graph.unknown
        ]

    def constant(self, place: int, default: Any = None) -> Any:
        """A constant input, or the default where the node leaves it out."""
        name = self.proto.input[place] if place < len(self.proto.input) else ""
        return self.graph.constants.get(name, default)

    def setting(self, attribute: str, place: int, default: Any = None) -> Any:
        """What older opsets give as an attribute and newer ones as an input."""
        return self.attributes.get(attribute, self.constant(place, default))


@dataclass(eq=False)
class Graph:
    opset: int
    input: str
    output: str
    fixed_batch: int | None  # a symbolic batch is taken as 1 in `shapes`
    nodes: list[Node] = field(default_factory=list)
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


def survey(model: onnx.ModelProto) -> Graph:
    graph = _frame(model)
    for tensor in model.graph.initializer:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            raise SquashError(
                f"the tensor {tensor.name!r} is in a separate file, so load the model by its path"
            )
        try:
            _define(graph, tensor.name, numpy_helper.to_array(tensor))
        except (ValueError, TypeError, KeyError, OSError, onnx.checker.ValidationError) as error:
            raise SquashError(f"the model's tensor {tensor.name!r} is damaged: {error}") from error
    for proto in _live_nodes(model, graph):
        node = Node(graph, proto, {each.name: _attribute(each) for each in proto.attribute})
        if not _is_foldable(node):
            graph.nodes.append(node)
            _infer(node)
        elif not all(name in graph.shapes for name in proto.input if name):
            graph.unknown.update(proto.output)
        elif node.op == "Constant":
            _fold(node)
        else:
            _infer(node)  # so that an oversized result is refused before it is made
            _fold(node)
    if graph.output in graph.constants:
        raise SquashError("the model's output does not depend on its input")
    return graph


def _frame(model: onnx.ModelProto) -> Graph:
    """A graph with only its input and output."""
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
    if tensor.elem_type not in (kinds.FLOAT, kinds.DOUBLE, kinds.FLOAT16, kinds.UINT8):
        raise SquashError(f"the input {name!r} must hold floats or unsigned bytes")
    graph = Graph(opset, name, model.graph.output[0].name, sizes[0] if sizes[0] > 0 else None)
    graph.shapes[name], graph.types[name] = (graph.batch, *sizes[1:]), tensor.elem_type
    limits.require(math.prod(graph.shapes[name]), limits.TENSOR_VALUES, "values in its input")
    return graph


def _live_nodes(model: onnx.ModelProto, graph: Graph) -> list[onnx.NodeProto]:
    """The nodes that the output needs, each after its inputs."""
    nodes = model.graph.node
    makers = {name: number for number, node in enumerate(nodes) for name in node.output if name}
    needs: dict[int, list[int]] = {}
    waiting = [graph.output]
    while waiting:
        name = waiting.pop()
        graph.used.add(name)
        if name not in makers and name not in graph.shapes:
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


def _define(graph: Graph, name: str, value: np.ndarray) -> None:
    graph.constants[name], graph.shapes[name] = value, value.shape
    graph.types[name] = helper.np_dtype_to_tensor_dtype(value.dtype)


def _is_foldable(node: Node) -> bool:
    if not onnx.defs.has(node.op) or node.op.startswith(_UNFOLDABLE):
        return False
    read = [name for place, name in enumerate(node.proto.input) if _READS_TYPE_ONLY.get(node.op) != place]
    return not set(read) & set(node.data_inputs)


def _opset(node: Node) -> int:
    return max(node.graph.opset, _LEAST_OPSET.get(node.op, 0))


def _infer(node: Node) -> None:
    graph, inputs = node.graph, list(filter(None, node.proto.input))
    if not onnx.defs.has(node.op) or not all(name in graph.shapes for name in inputs):
        return
    types = {name: helper.make_tensor_type_proto(graph.types[name], graph.shapes[name]) for name in inputs}
    small = {
        name: numpy_helper.from_array(graph.constants[name])
        for name in inputs
        if name in graph.constants and graph.constants[name].size <= _SHAPE_VALUES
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
            graph.shapes[name] = tuple(each.dim_value for each in dimensions)
            graph.types[name] = kind.tensor_type.elem_type
            limits.require(math.prod(graph.shapes[name]), limits.TENSOR_VALUES, f"values from {node.label}")


def _fold(node: Node) -> None:
    graph, proto = node.graph, node.proto
    feeds = {
        name: graph.constants[name]
        if name in graph.constants
        else np.broadcast_to(np.zeros((), graph.dtype(name)), graph.shapes[name])
        for name in filter(None, proto.input)
    }
    for name, value in zip(proto.output, _evaluate(node, feeds), strict=False):
        _define(graph, name, value)
    if node.op == "DequantizeLinear":
        feeds[proto.input[0]] = np.ones_like(feeds[proto.input[0]])
        feeds |= {name: np.zeros_like(feeds[name]) for name in proto.input[2:] if name}
        graph.steps[node.output] = _evaluate(node, feeds)[0]
    elif node.op in _REARRANGES and proto.input[0] in graph.steps:
        graph.steps[node.output] = _evaluate(node, feeds | {proto.input[0]: graph.steps[proto.input[0]]})[0]


def _evaluate(node: Node, feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
    from onnx.reference import ReferenceEvaluator

    def untyped(names: Any) -> list[onnx.ValueInfoProto]:
        return [helper.make_empty_tensor_value_info(name) for name in names if name]

    alone = helper.make_graph([node.proto], "constant", untyped(feeds), untyped(node.proto.output))
    try:
        with np.errstate(all="ignore"):
            values = ReferenceEvaluator(alone, opsets={node.proto.domain: _opset(node)}).run(None, feeds)
        return [np.asarray(value) for value in values]
    except Exception as error:  # a kernel may raise anything on a malformed node
        raise SquashError(f"cannot work out the constant of {node.label}: {node.fault or error}") from error
