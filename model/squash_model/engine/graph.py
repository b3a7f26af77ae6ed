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
    """The sum of a few terms of the level before.

    A negative term adds (2**width - value) << shift. In a graph of four slots it adds ~value << shift.
    """

    operands: tuple[Term, ...]

    def luts(self, slots: int) -> int:
        """The columns of its carry chains, each of which is a LUT on xc7."""
        first, *others = self.operands
        addends = [(term.shift, term.top) for term in others]
        if slots == 4 and len(others) > 1:  # the columns of sq_add4's `first` and `second`
            low, turns = others[0].shift, others[1].shift
            *_, meet, top = sorted(term.top for term in others)
            addends = [(low, meet + ((meet - turns) % 2 == 1 or top > meet)), (turns + 1, max(top, meet + 1))]
        columns, reached = 0, first.top
        for low, top in addends:
            reached = max(reached, top)
            columns += max(min(reached, self.width) - low, 0)
            reached += 1
        return columns


@dataclass(frozen=True)
class Graph:
    sources: list[Node]  # the constant zero, then the input digits or else the counters
    adders: list[Adder]
    roots: list[Term]  # for each output; never negative
    levels: int
    phases: int
    slots: int  # the most operands that an adder may have

    @property
    def luts(self) -> int:
        """Of its adders, on xc7."""
        return sum(adder.luts(self.slots) for adder in self.adders)
