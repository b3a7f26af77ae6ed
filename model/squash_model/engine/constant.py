"""Parameters for the constant-weight engines, `sq_dot` and `sq_conv`."""

from dataclasses import dataclass, field

import numpy as np

from ..errors import SquashError
from ..fixed import Format
from ..graph import Map, Window
from ..ops.conv import Conv
from ..rtl import Bits, Parameter, window_parameters
from ..targets import LEAVES
from .build import build_graph
from .digits import signed_digits
from .graph import Graph
from .schedule import encode
from .style import MAX_INPUTS, Style, choose_style

MAX_TERMS = 1 << 19  # non-zero signed binary digits, over all the weights
MAX_SUM_BITS = 60  # input bits + weight bits + log2(inputs)


@dataclass(frozen=True)
class Engine:
    """A module, its parameters, and what the search made of the weights."""

    module: str
    parameters: dict[str, Parameter] = field(repr=False)
    style: Style
    graph: Graph = field(repr=False)

    @property
    def beats(self) -> int:
        """Clocks for each result."""
        return self.style.beats

    @property
    def latency(self) -> int:
        """Clocks from the first in which a whole window is offered to the one in which its result is."""
        return self.beats + self.graph.levels + 1


def dot_engine(weights: np.ndarray, codes: Format, beats: int, family: str = "portable") -> Engine:
    """`sq_dot` for weights [outputs, inputs] @ x. It takes the digits of x - codes.min, which is unsigned."""
    check_limits(weights, codes, beats, family)
    outputs, inputs = weights.shape
    style = choose_style(inputs, codes.width, beats)
    graph = build_graph(weights, style)
    # Each clock adds 1 and its share of the graph's constant, at the place of its digit.
    places = sum(1 << digit * style.digit_width for digit in range(style.digits))
    starts = [
        codes.min * int(row.sum(dtype=np.int64)) - ((root.node.rest << root.shift) + style.phases) * places
        for row, root in zip(weights, graph.roots, strict=True)
    ]
    sums = sum_format(weights, codes)
    sizes = {
        "INPUTS": inputs,
        "DIGIT_W": style.digit_width,
        "DIGITS": style.digits,
        "OUTPUTS": outputs,
        "SUM_W": sums.width,
    }
    schedule = encode(graph, sizes.values(), starts)
    return Engine("sq_dot", {**sizes, "FAMILY": family, "SCHEDULE": schedule}, style, graph)


def constant_engine(conv: Conv, source: Map, beats: int, family: str = "portable") -> Engine:
    """`sq_conv` for `conv` on `source`, at no more than `beats` clocks a pixel."""
    weights = conv.weights.reshape(len(conv.weights), -1)
    try:
        dot = dot_engine(weights, source.format, beats, family)
    except SquashError as error:
        raise SquashError(f"layer {conv.name!r}: {error}") from None
    parameters: dict[str, Parameter] = {
        **window_parameters(conv.window, source),
        "CHANNELS": source.channels,
        "IN_W": source.format.width,
        "IN_SIGNED": int(source.format.signed),
        "PAD_VALUE": Bits.pack(conv.pad_value, source.format.width),
        **{name: dot.parameters[name] for name in ("OUTPUTS", "SUM_W", "FAMILY", "DIGIT_W", "SCHEDULE")},
    }
    return Engine("sq_conv", parameters, dot.style, dot.graph)


def sum_format(weights: np.ndarray, codes: Format) -> Format:
    """The format of weights [outputs, inputs] @ x."""
    inputs = weights.shape[1]
    dense = Conv("", weights[:, None, None], Window((1, 1)), np.zeros(inputs, np.int64))
    return dense.output(Map(1, 1, inputs, codes)).format


def check_limits(weights: np.ndarray, codes: Format, beats: int, family: str) -> None:
    if family not in LEAVES:
        raise SquashError(f"the engines' leaf modules are {' or '.join(LEAVES)}, not {family!r}")
    if beats < 1:
        raise SquashError(f"a result needs at least one clock, not {beats}")
    if weights.dtype.kind not in "iu" or weights.ndim != 2 or not weights.size:
        raise SquashError(f"weights must be integers [outputs, inputs], not {weights.dtype} {weights.shape}")
    inputs, largest = weights.shape[1], max(int(weights.max()), -int(weights.min()))
    sizes = {
        "inputs to each sum": (inputs, MAX_INPUTS),
        "bits in a sum": (codes.width + largest.bit_length() + inputs.bit_length(), MAX_SUM_BITS),
        "non-zero binary digits in the weights": (np.count_nonzero(signed_digits(weights)), MAX_TERMS),
    }
    for what, (size, limit) in sizes.items():
        if size > limit:
            raise SquashError(f"a constant-weight engine takes at most {limit:,} {what}, not {size:,}")
