"""Writes a graph as the SCHEDULE parameter, whose layout `sq_dot` and `sq_sum_graph` describe."""

from collections.abc import Iterable

from ..rtl import Bits
from .graph import COUNTER_SLOTS, Adder, Counter, Graph, Node, Term

_END_MARK = 0x5C4ED01E
_BANK = 64
# A counter's even slots come first, since alone they need no carry chain.
_SLOT_ORDER = (*range(0, COUNTER_SLOTS, 2), *range(1, COUNTER_SLOTS, 2))


def encode(graph: Graph, sizes: Iterable[int], starts: Iterable[int]) -> Bits:
    """`sizes` are sq_dot's INPUTS, DIGIT_W, DIGITS, OUTPUTS and SUM_W; `starts` its accumulators' values."""
    first_adder = -(-len(graph.sources) // _BANK) * _BANK
    numbers: dict[Node, int] = {node: number for number, node in enumerate(graph.sources)}
    numbers |= {node: number for number, node in enumerate(graph.adders, first_adder)}
    counters = [node for node in graph.sources if isinstance(node, Counter)]

    def operand(term: Term) -> bytes:
        return _field(numbers[term.node] | term.negative << 19 | term.shift << 20 | term.node.width << 26, 32)

    def adder(node: Adder) -> bytes:
        operands = (*node.operands, *[Term(graph.sources[0], 0, False)] * (3 - len(node.operands)))
        return b"".join(map(operand, operands)) + bytes([node.width, node.level - 1, len(node.operands), 0])

    records = [
        *(
            _field(word, 32)
            for word in (*sizes, graph.phases, graph.levels, len(counters), len(graph.adders))
        ),
        *(_field(start, 64) for start in starts),
        *map(operand, graph.roots),
        *map(adder, graph.adders),
        *(_phase(picks, node.high) for node in counters for picks in node.picks),
        _field(_END_MARK, 32),
    ]
    data = b"".join(records)
    return Bits(int.from_bytes(data, "little"), 8 * len(data))


def _phase(picks: list[tuple[int, bool]], most: int) -> bytes:
    record = most << 252
    for slot, (bit, inverted) in zip(_SLOT_ORDER, picks, strict=False):
        record |= bit << 20 * slot | inverted << 240 + slot
    return _field(record, 256)


def _field(value: int, width: int) -> bytes:
    return (value % (1 << width)).to_bytes(width // 8, "little")
