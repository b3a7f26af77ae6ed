"""Follow the image through the graph, and write down what happens to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SquashError
from ..layout import INTERLEAVED, PLANAR, Layout
from . import elementwise, operators
from .graph import Graph, Node
from .ops import Op, Padding, Softmax, Tap
from .tensor import Refusal, Tensor

_ONE_BEAT_FEATURES = 63  # a flat input this short is a single pixel of that many channels


@dataclass(frozen=True)
class Chain:
    input: Layout
    ops: tuple[Op, ...]
    output: Layout
    softmax: Softmax | None
    result: Tap  # what the operations make, before any softmax


def read_chain(graph: Graph) -> Chain:
    """ONNX does not say which axis of the input holds the channels, so try each reading until one works."""
    plain_faults = {node: "; ".join(found) for node in graph.nodes if (found := list(operators.faults(node)))}
    attempts = []
    for layout in dict.fromkeys(_input_layouts(graph)):
        tensors, refused = _follow(graph, layout, plain_faults)
        if not refused:
            result = [tensor for tensor in tensors.values() if not tensor.softmax][-1]
            return _finish(layout, result, tensors[graph.output])
        attempts.append((len(tensors), refused))
    refused = max(attempts, key=lambda attempt: attempt[0])[1]
    lines = [f"\n  {node.label}: {refused[node]}" for node in graph.nodes if node in refused]
    raise SquashError(f"cannot compile {len(lines)} of the model's nodes:{''.join(lines)}")


def _follow(
    graph: Graph, layout: Layout, faults: dict[Node, str]
) -> tuple[dict[str, Tensor], dict[Node, str]]:
    tensors = {graph.input: replace(Tensor.laid_out(graph.batch, layout), name=graph.input)}
    refused = dict(faults)
    for node in graph.nodes:
        if node not in refused and all(name in tensors for name in node.data_inputs):
            try:
                with np.errstate(all="ignore"):
                    result = _read(node, *(tensors[name] for name in node.data_inputs))
                tensors[node.output] = replace(result, name=node.output)
            except Refusal as refusal:
                refused[node] = str(refusal)
            except (ValueError, IndexError, TypeError) as error:  # constants of a shape that ONNX forbids
                refused[node] = f"it is malformed: {error}"
    return tensors, refused


def _read(node: Node, x: Tensor, other: Tensor | None = None) -> Tensor:
    if node.output not in node.graph.shapes or min(node.shape, default=1) < 1:
        raise Refusal("its output is empty, or has no fixed shape")
    if other:
        return elementwise.shift_tanh(node, x, other)
    if x.softmax and node.op in operators.QUANTISING:
        return x  # the host's probabilities need no rounding
    if x.scaling and node.op not in operators.REARRANGING | operators.SCALING | operators.DENSE:
        raise Refusal(_uneven(x.scaling.name))
    return operators.OPERATORS[node.op].read(node, x)


def _uneven(label: str) -> str:
    return f"the constant of {label} differs within a channel, which only a dense layer after it can absorb"


def _finish(layout: Layout, result: Tensor, output: Tensor) -> Chain:
    if output.scaling:
        raise SquashError(f"cannot compile the model: {_uneven(output.scaling.name)}")
    for op in output.ops:
        if isinstance(op, Padding) and not math.isfinite(op.value):
            raise SquashError(
                f"cannot compile Pad node {op.name!r}: only a MaxPool can follow infinite padding"
            )
    try:
        return Chain(layout, output.ops, output.layout(), output.softmax, result.tap())
    except Refusal as refusal:
        raise SquashError(f"cannot compile the model: {refusal}") from refusal


def _input_layouts(graph: Graph) -> Iterator[Layout]:
    """The maps that the input may hold, likeliest first, from the shapes that it takes before any layer."""
    tensor_shape = graph.shapes[graph.input][1:]
    size, shapes = math.prod(tensor_shape), [tensor_shape]
    for node in graph.nodes:
        if node.op in operators.SLIDING | operators.DENSE:
            break
        shapes.append(graph.shapes.get(node.output, ())[1:])
    shapes = [shape for shape in shapes if math.prod(shape) == size]
    for first, second, third in (shape for shape in shapes if len(shape) == 3):
        both = [
            Layout((second, third, first), PLANAR, tensor_shape),
            Layout((first, second, third), INTERLEAVED, tensor_shape),
        ]
        yield from reversed(both) if third <= 4 < first else both
    for first, second in (shape for shape in shapes if len(shape) == 2):
        yield Layout((first, second, 1), PLANAR, tensor_shape)
        yield Layout((1, second, first), PLANAR, tensor_shape)
        yield Layout((1, first, second), INTERLEAVED, tensor_shape)
    if len(tensor_shape) == 1:
        if size <= _ONE_BEAT_FEATURES:
            yield Layout((1, 1, size), PLANAR, tensor_shape)
        for channels in (1, 3):
            side = math.isqrt(size // channels)
            if side * side * channels == size:
                yield Layout((side, side, channels), PLANAR, tensor_shape)
        yield Layout((1, size, 1), PLANAR, tensor_shape)
