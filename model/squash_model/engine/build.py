"""From a matrix of weights to a pipelined graph: sources, then shared sums, then a tree for each output."""

from collections import Counter as Tally

import numpy as np

from .counters import find_groups
from .digits import signed_digits
from .graph import COUNTER_LEVELS, Adder, Counter, Graph, Node, Term
from .sharing import Use, share


def build_graph(weights: np.ndarray, digit_width: int, phases: int, counted: bool, least_uses: int) -> Graph:
    """A graph whose roots, summed over the phases, are a constant plus weights [outputs, inputs] @ digits."""
    digits = signed_digits(weights)
    sources, sums = _counters(digits, digit_width, phases) if counted else _words(digits, digit_width)
    pairs, sums = share(sums, [source.high for source in sources], least_uses)
    builder = _Builder(sources, pairs, sums, phases)
    roots = [builder.tree([builder.term(use) for use in uses]) for uses in sums]
    levels = max(1, sources[0].level, *(root.node.level for root in roots))
    roots = [builder.delayed(root, levels) for root in roots]
    return Graph(sources, builder.adders, roots, levels, phases)


def _words(digits: np.ndarray, width: int) -> tuple[list[Node], list[list[Use]]]:
    _, outputs, inputs = digits.shape
    sources: list[Node] = [Node(0, 0, 0, 0), *(Node(0, 0, (1 << width) - 1, 0) for _ in range(inputs))]
    sums: list[list[Use]] = [[] for _ in range(outputs)]
    for place, output, index in np.argwhere(digits).tolist():
        sums[output].append(Use(index + 1, place, bool(digits[place, output, index] < 0)))
    return sources, sums


def _counters(digits: np.ndarray, width: int, phases: int) -> tuple[list[Node], list[list[Use]]]:
    places, outputs, inputs = digits.shape
    sources: list[Node] = [Node(COUNTER_LEVELS, 0, 0, 0)]
    sums: list[list[Use]] = [[] for _ in range(outputs)]
    for group in find_groups(digits.transpose(1, 0, 2).reshape(-1, inputs), phases):
        # The last slot feeds a carry chain, where no LUT can invert it. So it takes an input that is not
        # inverted, after turning the whole group over if there is none.
        turn = all(group.inverted)
        members = sorted(zip(group.inputs, group.inverted, strict=True), key=lambda member: not member[1])
        for bit in range(width):
            bits = [(index * width + bit + 1, inverted != turn) for index, inverted in members]
            picks = [bits[phase::phases] for phase in range(phases)]
            for row, negative in zip(group.rows, group.negative, strict=True):
                sums[row // places].append(Use(len(sources), row % places + bit, negative != turn))
            rest = sum(inverted for _, inverted in bits)
            sources.append(Counter(COUNTER_LEVELS, 0, len(picks[0]), rest, picks))
    return sources, sums


class _Builder:
    def __init__(
        self, sources: list[Node], pairs: list[tuple[Use, Use]], sums: list[list[Use]], phases: int
    ) -> None:
        self.zero = sources[0]
        self.phases = phases
        self.adders: list[Adder] = []
        self.delays: dict[Node, Node] = {}
        self.pairs = dict(enumerate(pairs, len(sources)))
        self.values = {value: Term(source, 0, False) for value, source in enumerate(sources)}
        self.uses = Tally(use.value for uses in (*pairs, *sums) for use in uses)

    def term(self, use: Use) -> Term:
        """The node for a use of a source or a shared pair, made when first needed."""
        if use.value not in self.values:
            parts = list(self.pairs[use.value])
            # A pair that only this one needs can be part of the same three-input adder.
            private = [part for part in parts if part.value in self.pairs and self.uses[part.value] == 1]
            if private:
                inner = max(private)
                parts.remove(inner)
                parts += [
                    Use(part.value, part.shift + inner.shift, part.negative != inner.negative)
                    for part in self.pairs[inner.value]
                ]
            self.values[use.value] = self.add([self.term(part) for part in parts])
        node, shift, negative = self.values[use.value]
        return Term(node, shift + use.shift, negative != use.negative)

    def tree(self, terms: list[Term]) -> Term:
        """The sum of `terms`, not negative. At each level those that are ready are added in threes."""
        level = self.zero.level
        while len(terms) > 3:
            ready = sorted((term for term in terms if term.node.level <= level), key=_size)
            whole = len(ready) - len(ready) % 3
            terms = [term for term in terms if term.node.level > level] + ready[whole:]
            terms += [self.add(ready[start : start + 3]) for start in range(0, whole, 3)]
            level += 1
        if all(term.negative for term in terms):
            terms = [Term(self.zero, 0, False), *([self.add(terms)] if len(terms) == 3 else terms)]
        return self.add(terms, positive=True) if len(terms) > 1 else terms[0]

    def add(self, terms: list[Term], positive: bool = False) -> Term:
        # The first operand is never negated. If it is the lowest, its low bits pass by the adder.
        first = min(terms, key=lambda term: (positive and term.negative, term.shift, term.negative, term.top))
        others = sorted((term for term in terms if term is not first), key=lambda term: term.top)
        base, level = min(term.shift for term in terms), max(term.node.level for term in terms)
        operands = [
            Term(self.delayed(term, level).node, term.shift - base, term.negative != first.negative)
            for term in (first, *others)
        ]
        low = high = rest = 0
        for node, shift, negative in operands:
            whole = 1 << node.width
            low += (whole - node.high if negative else node.low) << shift
            high += (whole - node.low if negative else node.high) << shift
            rest += (whole * self.phases - node.rest if negative else node.rest) << shift
        self.adders.append(Adder(level + 1, low, high, rest, tuple(operands)))
        return Term(self.adders[-1], base, first.negative)

    def delayed(self, term: Term, level: int) -> Term:
        node = term.node
        while node.level < level and node is not self.zero:
            if node not in self.delays:
                self.adders.append(
                    Adder(node.level + 1, node.low, node.high, node.rest, (Term(node, 0, False),))
                )
                self.delays[node] = self.adders[-1]
            node = self.delays[node]
        return term._replace(node=node)


def _size(term: Term) -> tuple[int, ...]:
    return term.top, term.shift, term.negative, term.node.high
