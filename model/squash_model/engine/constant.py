"""Parameters for the constant-weight engines, `sq_dot` and `sq_conv`."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import targets
from ..errors import SquashError
from ..fixed import Format
from ..graph import Map, Window
from ..ops.conv import Conv
from ..rtl import MAX_LOOP, Bits, Parameter, window_parameters
from ..targets import LEAVES
from .build import build_graph
from .digits import signed_digits
from .graph import Graph
from .schedule import encode
from .style import MAX_INPUTS, Style, choose_style

DEFAULT_TARGET = targets.DEFAULT_FAMILY.name
MAX_TERMS = 1 << 19  # non-zero signed binary digits, over all the weights, at a bit a clock; otherwise half
MAX_WINDOW = 1 << 14  # inputs, over all the groups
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
        return self.beats + self.graph.levels + (self.beats > 1)


def dot_engine(
    weights: np.ndarray,
    codes: Format,
    beats: int,
    family: str = "portable",
    target: str | None = DEFAULT_TARGET,
) -> Engine:
    """`sq_dot` for weights [outputs, inputs] @ x. It takes the digits of x - codes.min, which is unsigned.

    `family` names its leaf modules. A portable engine runs anywhere, and is smallest on the family `target`.
    None favours no family.
    """
    return _dot_engine(weights, codes, _checked_style(weights, codes, beats, family), family, target)


def adder_slots(target: str | None) -> int:
    """The most operands in one portable adder."""
    return targets.family(target).engine.slots if target else 3


def _dot_engine(weights: np.ndarray, codes: Format, style: Style, family: str, target: str | None) -> Engine:
    outputs, inputs = weights.shape
    graph = build_graph(weights, style, adder_slots(target if family == "portable" else None))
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
    return Engine("sq_dot", {**sizes, "FAMILY": family, **schedule}, style, graph)


def constant_engine(
    conv: Conv, source: Map, beats: int, family: str = "portable", target: str | None = DEFAULT_TARGET
) -> Engine:
    """`sq_conv` for `conv` on `source`, at no more than `beats` clocks a pixel."""
    weights = conv.weights.reshape(len(conv.weights), -1)
    try:
        style = _checked_style(weights, source.format, beats, family, conv.groups)
        dot = _dot_engine(_over_all_channels(conv), source.format, style, family, target)
    except SquashError as error:
        raise SquashError(f"layer {conv.name!r}: {error}") from None
    parameters: dict[str, Parameter] = {
        **window_parameters(conv.window, source),
        "CHANNELS": source.channels,
        "IN_W": source.format.width,
        "IN_SIGNED": int(source.format.signed),
        "PAD_VALUE": Bits.pack(conv.pad_value, source.format.width),
        **{name: dot.parameters[name] for name in dot.parameters if name not in ("INPUTS", "DIGITS")},
    }
    return Engine("sq_conv", parameters, dot.style, dot.graph)


def _over_all_channels(conv: Conv) -> np.ndarray:
    """The weights [outputs, inputs], with zeros on the channels of other groups. A zero costs no logic."""
    outputs, channels = len(conv.weights), conv.weights.shape[-1]
    own = conv.weights.reshape(outputs, -1, channels)
    spread = np.zeros((*own.shape[:2], conv.groups, channels), own.dtype)
    spread[np.arange(outputs), :, np.arange(outputs) // (outputs // conv.groups)] = own
    return spread.reshape(outputs, -1)


def sum_format(weights: np.ndarray, codes: Format) -> Format:
    """The format of weights [outputs, inputs] @ x."""
    inputs = weights.shape[1]
    dense = Conv("", weights[:, None, None], Window((1, 1)), np.zeros(inputs, np.int64))
    return dense.output(Map(1, 1, inputs, codes)).format


def can_build(conv: Conv, codes: Format, style: Style) -> bool:
    """Whether the layer is within the limits of `constant_engine`."""
    return not _excess(_measured(conv), codes, style, conv.groups) and max(conv.window.kernel) <= MAX_LOOP


class _Size(NamedTuple):
    outputs: int
    inputs: int
    weight_bits: int
    terms: int  # non-zero signed binary digits

    @classmethod
    def of(cls, weights: np.ndarray) -> _Size:
        largest = max(int(weights.max()), -int(weights.min()))
        outputs, inputs = weights.shape
        return cls(outputs, inputs, largest.bit_length(), int(np.count_nonzero(signed_digits(weights))))


@lru_cache(maxsize=256)
def _measured(conv: Conv) -> _Size:
    return _Size.of(conv.weights.reshape(len(conv.weights), -1))


def _excess(size: _Size, codes: Format, style: Style, groups: int) -> str:
    """The limit that is passed, if any is."""
    one_bit = style.counted and style.digit_width == 1
    sizes = {
        "inputs to each sum": (size.inputs, MAX_INPUTS),
        "inputs in all": (size.inputs * groups, MAX_WINDOW),
        "outputs": (size.outputs, MAX_LOOP),
        "bits in a sum": (codes.width + size.weight_bits + size.inputs.bit_length(), MAX_SUM_BITS),
        "non-zero binary digits in the weights": (size.terms, MAX_TERMS if one_bit else MAX_TERMS // 2),
    }
    passed = (f"{limit:,} {what}, not {count:,}" for what, (count, limit) in sizes.items() if count > limit)
    return next(passed, "")


def _checked_style(weights: np.ndarray, codes: Format, beats: int, family: str, groups: int = 1) -> Style:
    if family not in LEAVES:
        raise SquashError(f"the engines' leaf modules are {' or '.join(LEAVES)}, not {family!r}")
    if beats < 1:
        raise SquashError(f"a result needs at least one clock, not {beats}")
    if weights.dtype.kind not in "iu" or weights.ndim != 2 or not weights.size:
        raise SquashError(f"weights must be integers [outputs, inputs], not {weights.dtype} {weights.shape}")
    style = choose_style(weights.shape[1], codes.width, beats)
    if excess := _excess(_Size.of(weights), codes, style, groups):
        raise SquashError(f"a constant-weight engine takes at most {excess}")
    return style
