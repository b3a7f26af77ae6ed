"""The nodes that `sq_sum_graph` is made of. Each holds an unsigned number in a register."""

from dataclasses import dataclass
from typing import NamedTuple

COUNTER_SLOTS = 12
COUNTER_LUTS = (0, 0, 2, 2, 3, 3, 3, 6, 6, 6, 6, 6, 6)  # of six inputs, by the slots in use
COUNTER_LEVELS = 2  # one to pick the bits and one to count them


@dataclass(eq=False, slots=True)
class Node:
    level: int  # registers between the graph's input and this value
    low: int
    high: int
    rest: int  # the value when every input is zero, summed over a beat's phases

    @property
    def width(self) -> int:
        return max(self.high.bit_length(), 1)


class Term(NamedTuple):
    """A node's value, shifted left and perhaps negated."""

    node: Node
    shift: int
    negative: bool

    @property
    def top(self) -> int:
        return self.node.width + self.shift


@dataclass(eq=False, slots=True)
class Counter(Node):
    """The number of ones among some input bits, which are spread over the phases."""

    picks: list[list[tuple[int, bool]]]  # for each phase, bit numbers and whether they are inverted


@dataclass(eq=False, slots=True)
class Adder(Node):
    """The sum of up to three terms of the level before. A negative term adds (2**width - value) << shift."""

    operands: tuple[Term, ...]


@dataclass(frozen=True)
class Graph:
    sources: list[Node]  # the constant zero, then the input digits or else the counters
    adders: list[Adder]
    roots: list[Term]  # for each output; never negative
    levels: int
    phases: int
    slots: int  # the most operands that an adder may have
