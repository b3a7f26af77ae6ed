"""Writes a graph as the SCHEDULE parameter, whose layout `sq_dot` and `sq_sum_graph` describe."""

from collections.abc import Iterable

import numpy as np

from ..rtl import Bits
from .graph import COUNTER_SLOTS, Adder, Counter, Graph, Node, Term

_END_MARK = 0x5C4ED01E
_BANK = 64
_GROUP = 8
# A counter's even slots come first, since alone they need only half of its LUTs.
_SLOT_ORDER = np.array([*range(0, COUNTER_SLOTS, 2), *range(1, COUNTER_SLOTS, 2)])


def encode(graph: Graph, sizes: Iterable[int], starts: Iterable[int]) -> Bits:
    """`sizes` are sq_dot's INPUTS, DIGIT_W, DIGITS, OUTPUTS and SUM_W; `starts` its accumulators' values."""
    counters = [node for node in graph.sources if isinstance(node, Counter)]
    groups = -(-len(counters) // _GROUP)
    first_adder = ((groups * _GROUP or len(graph.sources) - 1) // _BANK + 1) * _BANK
    numbers: dict[Node, int] = {node: number for number, node in enumerate(graph.sources)}
    numbers |= {node: number for number, node in enumerate(graph.adders, first_adder)}

    def operand(term: Term) -> bytes:
        return _field(numbers[term.node] | term.negative << 19 | term.shift << 20 | term.node.width << 26, 32)

    def adder(node: Adder) -> bytes:
        operands = (*node.operands, *[Term(graph.sources[0], 0, False)] * (3 - len(node.operands)))
        return b"".join(map(operand, operands)) + bytes([node.width, node.level - 1, len(node.operands), 0])

    records = [
        *(_field(word, 32) for word in (*sizes, graph.phases, graph.levels, groups, len(graph.adders))),
        *(_field(start, 64) for start in starts),
        *map(operand, graph.roots),
        *map(adder, graph.adders),
        _counter_table(counters, groups, graph.phases),
        _field(_END_MARK, 32),
    ]
    data = b"".join(records)
    return Bits(int.from_bytes(data, "little"), 8 * len(data))


def _counter_table(counters: list[Counter], groups: int, phases: int) -> bytes:
    picks = np.zeros((groups * _GROUP, phases, COUNTER_SLOTS, 2), "<u2")
    for index, counter in enumerate(counters):
        for phase, chosen in enumerate(counter.picks):
            picks[index, phase, _SLOT_ORDER[: len(chosen)]] = np.reshape(chosen, (-1, 2))
    # [group, counter, phase, part, bit, field] to [field, phase, group, part, counter and bit]
    numbers, inverted = (
        picks.reshape(groups, _GROUP, phases, 3, 4, 2).transpose(5, 2, 0, 3, 1, 4).reshape(2, -1)
    )
    return numbers.tobytes() + np.packbits(inverted, bitorder="little").tobytes()


def _field(value: int, width: int) -> bytes:
    return (value % (1 << width)).to_bytes(width // 8, "little")
