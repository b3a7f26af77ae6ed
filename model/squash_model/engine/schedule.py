"""Writes a graph as the SCHEDULE parameter, whose layout `sq_dot` and `sq_sum_graph` describe."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..errors import SquashError
from ..rtl import MAX_VECTOR_BITS, Bits, Parameter
from .graph import COUNTER_SLOTS, Adder, Counter, Graph, Node, Term

MAX_PAGES = 16
_END_MARK = 0x5C4ED01E
_BANK = 64
_GROUP = 8
# A counter's even slots come first, since alone they need only half of its LUTs.
_SLOT_ORDER = np.array([*range(0, COUNTER_SLOTS, 2), *range(1, COUNTER_SLOTS, 2)])


def encode(graph: Graph, sizes: Iterable[int], starts: Sequence[int]) -> dict[str, Parameter]:
    """SCHEDULE, and its later pages if it needs any.

    `sizes` are sq_dot's INPUTS, DIGIT_W, DIGITS, OUTPUTS and SUM_W; `starts` its accumulators' values.
    """
    counters = [node for node in graph.sources if isinstance(node, Counter)]
    pages, groups, nodes = _paging(graph, -(-len(counters) // _GROUP))
    word_banks = (pages * groups * _GROUP or len(graph.sources) - 1) // _BANK + 1
    page_numbers = -(-nodes // _BANK) * _BANK
    numbers: dict[Node, int] = {node: number for number, node in enumerate(graph.sources)}
    for index, node in enumerate(graph.adders):
        numbers[node] = index // nodes * page_numbers + word_banks * _BANK + index % nodes
    zero = Term(graph.sources[0], 0, False)
    adders = graph.adders + [Adder(1, 0, 0, 0, (zero,))] * (pages * nodes - len(graph.adders))

    def operand(term: Term) -> bytes:
        return _field(numbers[term.node] | term.negative << 19 | term.shift << 20 | term.node.width << 26, 32)

    def adder(node: Adder) -> bytes:
        # sq_add4 wants its last operands in rising order of shift.
        spare = zero._replace(shift=node.operands[-1].shift) if graph.slots == 4 else zero
        a, b, c, *more = map(operand, (*node.operands, spare, spare, spare)[: graph.slots])
        return b"".join([a, b, c, bytes([node.width, node.level - 1, len(node.operands), 0]), *more])

    def tables(page: int) -> bytes:
        records = b"".join(map(adder, adders[page * nodes : (page + 1) * nodes]))
        own_counters = counters[page * groups * _GROUP : (page + 1) * groups * _GROUP]
        return records + _counter_table(own_counters, groups, graph.phases) + _field(_END_MARK, 32)

    header = (*sizes, graph.phases | pages - 1 << 16, graph.levels | graph.slots - 3 << 16, groups, nodes)
    front = [
        *(_field(word, 32) for word in header),
        *(_field(start, 64) for start in starts),
        *map(operand, graph.roots),
    ]
    later = {f"PAGE_{page}": _bits(tables(page)) for page in range(1, pages)}
    return {"SCHEDULE": _bits(b"".join(front) + tables(0)), "PAGES": pages, **later}


def _paging(graph: Graph, all_groups: int) -> tuple[int, int, int]:
    """The fewest pages that hold the graph, and the groups of counters and the adders in each."""
    front = 9 * 32 + (64 + 32) * len(graph.roots)
    for pages in range(1, MAX_PAGES + 1):
        groups, nodes = -(-all_groups // pages), -(-len(graph.adders) // pages)
        picks = groups * _GROUP * COUNTER_SLOTS * graph.phases
        if front + 32 * (graph.slots + 1) * nodes + (16 + 1) * picks + 32 <= MAX_VECTOR_BITS:
            return pages, groups, nodes
    raise SquashError(f"the schedule needs over {MAX_PAGES} pages of {MAX_VECTOR_BITS:,} bits")


def _bits(data: bytes) -> Bits:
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
