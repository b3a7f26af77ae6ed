"""A model that is already an integer graph needs only the host's work on either side of it."""

from ..errors import SquashError
from ..fixed import Format
from ..graph import Graph
from ..model import InputCodes
from ..ops.conv import Conv
from .coding import InputCoding
from .input_grid import Scaling
from .report import Layer


def kept_coding(
    graph: Graph, codes: InputCodes, integer_input: bool, scaling: Scaling | None, input_bits: int | None
) -> InputCoding:
    """Integers are the model's own codes if its file takes those, and no scaling says otherwise."""
    channels, held = graph.input.channels, graph.input.format
    if input_bits not in (None, held.width):
        raise SquashError(f"the model's input codes have {held.width} bits, not {input_bits}")
    steps, means = [codes.step] * channels, [codes.step * codes.zero_point] * channels
    if integer_input and not scaling:
        scaling = {"scale": steps, "mean": means, "std": [1.0] * channels}
    origins = [-mean for mean in means]
    return InputCoding(steps, origins, scaling, held.width, held.signed, codes.rounding, -codes.zero_point)


def kept_layers(graph: Graph) -> list[Layer]:
    layers = []
    for value, node in enumerate(graph.nodes, 1):
        if isinstance(node.op, Conv):
            weights = Format.holding(node.op.weights.min(), node.op.weights.max(), signed=True)
            source, sums, result = (graph.maps[each] for each in (node.inputs[0], value, value + 1))
            widths = (each.width for each in (source.format, weights, sums.format, result.format))
            layers.append(Layer(node.op.name, "x".join(map(str, sums.shape)), *widths))
    return layers
