"""From a matrix of weights to a pipelined graph: sources, then shared sums, then a tree for each output."""

from collections import Counter as Tally

import numpy as np

from .front import build_front
from .graph import Adder, Graph, Node, Term
from .sharing import Use, share
from .style import Style


def build_graph(weights: np.ndarray, style: Style) -> Graph:
    """A graph whose roots, summed over the phases, are a constant plus weights [outputs, inputs] @ digits."""
    sources, sums = build_front(weights, style)
    pairs, sums = share(sums, [source.high for source in sources])
    builder = _Builder(sources, pairs, sums, style.phases)
    roots = [builder.tree([builder.term(use) for use in uses]) for uses in sums]
    levels = max(1, *(root.node.level for root in roots))
    roots = [builder.delayed(root, levels) for root in roots]
    return Graph(sources, builder.adders, roots, levels, style.phases)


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
            ready = sorted((term for term in terms if term.node.level <= level), key=_likeness)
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


def _likeness(term: Term) -> tuple[bool, int]:
    """Like sizes waste the fewest bits, and like signs spare subtractions, which cost double on iCE40."""
    return term.negative, term.node.high << term.shift
