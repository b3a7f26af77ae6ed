"""Follow the image through the ONNX nodes, and write down what happens to it."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from ..graph import Map
from ..layout import PLANAR, Layout
from ..reading.layouts import input_layouts
from ..reading.refusal import Fault, Refusal, refusal
from ..reading.remap import relaid
from ..reading.tensor import Tensor
from ..value import Value
from . import operators
from .integer_ends import Grid
from .survey import OnnxNode, Survey


def readings(survey: Survey, input_grid: Grid | None) -> Iterator[tuple[Layout, Tensor]]:
    """The input's layout and the output, for each reading of the input that works. There is at least one.

    ONNX does not say which axis of the input holds the channels, so each reading is tried.
    """
    plain_faults = {
        node: "; ".join(found) for node in survey.nodes if (found := list(operators.faults(node)))
    }
    attempts = []
    for layout in dict.fromkeys(_input_layouts(survey)):
        source = Value(Map(*layout.map_shape))
        source = input_grid.quantised(source) if input_grid else source
        x = Tensor.laid_out(source, survey.batch, layout.order, survey.shapes[survey.input])
        tensors, refused = _follow(survey, x, plain_faults)
        if not refused:
            yield layout, tensors[survey.output]
        attempts.append((len(tensors), refused))
    if refused := max(attempts, key=lambda attempt: attempt[0])[1]:
        raise refusal(
            [Fault(node.op, node.reference, refused[node]) for node in survey.nodes if node in refused]
        )


def _follow(
    survey: Survey, x: Tensor, faults: dict[OnnxNode, str]
) -> tuple[dict[str, Tensor], dict[OnnxNode, str]]:
    tensors, refused = {survey.input: x}, dict(faults)
    for node in survey.nodes:
        is_known = survey.unknown.isdisjoint(node.proto.input) and tensors.keys() >= set(node.data_inputs)
        if node not in refused and is_known:
            try:
                with np.errstate(all="ignore"):
                    tensors[node.output] = _read(node, *(tensors[name] for name in node.data_inputs))
            except Refusal as cause:
                refused[node] = str(cause)
            except (ValueError, IndexError, TypeError) as error:  # constants of a shape that ONNX forbids
                refused[node] = f"it is malformed: {error}"
    return tensors, refused


def _read(node: OnnxNode, *inputs: Tensor) -> Tensor:
    if node.output not in node.survey.shapes or min(node.shape, default=1) < 1:
        raise Refusal("its output is empty, or has no fixed shape")
    if node.op not in operators.ARITHMETIC and any(x.has_copies for x in inputs):
        raise Refusal("its input comes from an Expand, which only arithmetic with a whole map can follow")
    result = operators.OPERATORS[node.op].read(node, *inputs)
    if node.output == node.survey.output:
        if result.has_copies:
            raise Refusal("an Expand must be followed by arithmetic with a whole map")
        if result.rank > 2 and not result.softmax and not result.has_an_order:
            return relaid(node.name, result, PLANAR)
    return result


def _input_layouts(survey: Survey) -> Iterator[Layout]:
    early = takewhile(lambda node: node.op not in operators.LAYERS, survey.nodes)
    shapes = [survey.shapes.get(node.output, ())[1:] for node in early]
    return input_layouts(survey.shapes[survey.input][1:], shapes)
