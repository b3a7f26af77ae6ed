"""Follow the image through the ONNX nodes, and write down what happens to it."""

import math
from collections.abc import Iterator

import numpy as np

from ..graph import Map
from ..layout import INTERLEAVED, PLANAR, Layout
from ..reading.refusal import Fault, Refusal, refusal
from ..reading.tensor import Tensor
from ..value import Value
from . import elementwise, operators
from .survey import OnnxNode, Survey

_ONE_BEAT_FEATURES = 63  # a flat input this short is a single pixel of that many channels


def read_graph(survey: Survey) -> tuple[Layout, Tensor]:
    """The input's layout, and the output.

    ONNX does not say which axis of the input holds the channels, so try each reading until one works.
    """
    plain_faults = {
        node: "; ".join(found) for node in survey.nodes if (found := list(operators.faults(node)))
    }
    attempts = []
    for layout in dict.fromkeys(_input_layouts(survey)):
        tensors, refused = _follow(survey, layout, plain_faults)
        if not refused:
            return layout, tensors[survey.output]
        attempts.append((len(tensors), refused))
    refused = max(attempts, key=lambda attempt: attempt[0])[1]
    raise refusal([Fault(node.op, node.reference, refused[node]) for node in survey.nodes if node in refused])


def _follow(
    survey: Survey, layout: Layout, faults: dict[OnnxNode, str]
) -> tuple[dict[str, Tensor], dict[OnnxNode, str]]:
    source = Value(Map(*layout.map_shape))
    tensors = {survey.input: Tensor.laid_out(source, survey.batch, layout.order, survey.shapes[survey.input])}
    refused = dict(faults)
    for node in survey.nodes:
        if node not in refused and all(name in tensors for name in node.data_inputs):
            try:
                with np.errstate(all="ignore"):
                    tensors[node.output] = _read(node, *(tensors[name] for name in node.data_inputs))
            except Refusal as cause:
                refused[node] = str(cause)
            except (ValueError, IndexError, TypeError) as error:  # constants of a shape that ONNX forbids
                refused[node] = f"it is malformed: {error}"
    return tensors, refused


def _read(node: OnnxNode, x: Tensor, other: Tensor | None = None) -> Tensor:
    if node.output not in node.survey.shapes or min(node.shape, default=1) < 1:
        raise Refusal("its output is empty, or has no fixed shape")
    if other:
        return elementwise.shift_tanh(node, x, other)
    return operators.OPERATORS[node.op].read(node, x)


def _input_layouts(survey: Survey) -> Iterator[Layout]:
    """The maps that the input may hold, likeliest first, from the shapes that it takes before any layer."""
    tensor_shape = survey.shapes[survey.input][1:]
    size, shapes = math.prod(tensor_shape), [tensor_shape]
    for node in survey.nodes:
        if node.op in operators.SLIDING | operators.DENSE:
            break
        shapes.append(survey.shapes.get(node.output, ())[1:])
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
        yield Layout((1, 1, size), PLANAR, tensor_shape)
