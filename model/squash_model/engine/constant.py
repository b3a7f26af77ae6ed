"""Parameters for the constant-weight engines, `sq_dot` and `sq_conv`."""

from dataclasses import dataclass

import numpy as np

from ..errors import SquashError
from ..fixed import Format
from ..network.stages import Conv, Map
from ..rtl import Bits, Parameter, window_parameters
from .build import build_graph
from .graph import Graph
from .schedule import encode
from .style import Style, choose_style

FAMILIES = ("portable", "xc7")
MAX_WEIGHTS = 1 << 18
MAX_BITS = 16


@dataclass(frozen=True)
class Engine:
    module: str
    parameters: dict[str, Parameter]
    style: Style
    graph: Graph

    @property
    def beats(self) -> int:
        """Clocks for each result."""
        return self.style.beats

    @property
    def latency(self) -> int:
        """Clocks from the first in which a whole window is offered to the one in which its result is."""
        return self.beats + self.graph.levels + 1


def dot_engine(
    weights: np.ndarray, codes: Format, sum_width: int, beats: int, family: str = "portable"
) -> Engine:
    """`sq_dot` for weights [outputs, inputs] @ x. It takes the digits of x - codes.min, which is unsigned."""
    outputs, inputs = weights.shape
    style = choose_style(inputs, codes.width, beats)
    graph = build_graph(weights, style.digit_width, style.phases, style.counted, least_uses=2)
    # Each clock adds 1 and its share of the graph's constant, at the place of its digit.
    places = sum(1 << digit * style.digit_width for digit in range(style.digits))
    starts = [
        codes.min * int(row.sum(dtype=np.int64)) - ((root.node.rest << root.shift) + style.phases) * places
        for row, root in zip(weights, graph.roots, strict=True)
    ]
    sizes = {
        "INPUTS": inputs,
        "DIGIT_W": style.digit_width,
        "DIGITS": style.digits,
        "OUTPUTS": outputs,
        "SUM_W": sum_width,
    }
    schedule = encode(graph, sizes.values(), starts)
    return Engine("sq_dot", {**sizes, "FAMILY": family, "SCHEDULE": schedule}, style, graph)


def constant_engine(conv: Conv, source: Map, beats: int, family: str = "portable") -> Engine:
    """`sq_conv` for `conv` on `source`, at no more than `beats` clocks a pixel."""
    weights = conv.weights.reshape(len(conv.weights), -1)
    dot = dot_engine(weights, source.format, conv.output(source).format.width, beats, family)
    parameters: dict[str, Parameter] = {
        **window_parameters(conv.window, source),
        "CHANNELS": source.channels,
        "IN_W": source.format.width,
        "IN_SIGNED": int(source.format.signed),
        "PAD_VALUE": Bits.pack(conv.pad_value, source.format.width),
        **{name: dot.parameters[name] for name in ("OUTPUTS", "SUM_W", "FAMILY", "DIGIT_W", "SCHEDULE")},
    }
    return Engine("sq_conv", parameters, dot.style, dot.graph)
