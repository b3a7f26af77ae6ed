"""From a matrix of weights to a pipelined graph: sources, then shared sums, then a tree for each output."""

from collections import Counter as Tally

import numpy as np

from .front import build_front
from .graph import Adder, Graph, Node, Term
from .sharing import Use, share
from .style import Style


def build_graph(weights: np.ndarray, style: Style, slots: int) -> Graph:
    """A graph whose roots, summed over the phases, are a constant plus weights [outputs, inputs] @ digits."""
    sources, sums = build_front(weights, style)
    pairs, sums = share(sums, [source.high for source in sources])
    builder = _Builder(sources, pairs, sums, style.phases, slots)
    roots = [builder.tree([builder.term(use) for use in uses]) for uses in sums]
    levels = max(1, *(root.node.level for root in roots))
    roots = [builder.delayed(root, levels) for root in roots]
    return Graph(sources, builder.adders, roots, levels, style.phases, slots)


class _Builder:
    def __init__(
        self, sources: list[Node], pairs: list[tuple[Use, Use]], sums: list[list[Use]], phases: int, slots: int
    ) -> None:
        self.zero = Term(sources[0], 0, False)
        self.phases, self.slots = phases, slots
        self.inverts = slots == 4  # sq_add4 inverts a negative operand, where sq_add3 subtracts it.
        self.adders: list[Adder] = []
        self.delays: dict[Node, Node] = {}
        self.pairs = dict(enumerate(pairs, len(sources)))
        self.values = {value: Term(source, 0, False) for value, source in enumerate(sources)}
        self.uses = Tally(use.value for uses in (*pairs, *sums) for use in uses)

    def term(self, use: Use) -> Term:
        """The node for a use of a source or a shared pair, made when first needed."""
        if use.value not in self.values:
            parts = list(self.pairs[use.value])
            # A pair that only this one needs can be part of the same adder.
            while len(parts) < self.slots and (inner := max(filter(self.private, parts), default=None)):
                parts.remove(inner)
                parts += [
                    Use(part.value, part.shift + inner.shift, part.negative != inner.negative)
                    for part in self.pairs[inner.value]
                ]
            self.values[use.value] = self.add([self.term(part) for part in parts])
        node, shift, negative = self.values[use.value]
        return Term(node, shift + use.shift, negative != use.negative)

    def private(self, use: Use) -> bool:
        return use.value in self.pairs and self.uses[use.value] == 1

    def tree(self, terms: list[Term]) -> Term:
        """The sum of `terms`, not negative. At each level those that are ready are added, the smallest first.

        Only the first adder, which is the narrowest, may be short of operands.
        """
        if all(term.negative for term in terms):
            terms = [self.zero, *terms]
        level, take = self.zero.node.level, (len(terms) - 2) % (self.slots - 1) + 2
        while len(terms) > self.slots:
            ready = sorted((term for term in terms if term.node.level <= level), key=self.likeness)
            terms = [term for term in terms if term.node.level > level]
            while len(ready) >= take:
                terms.append(self.add(ready[:take]))
                ready, take = ready[take:], self.slots
            terms += ready
            level += 1
        return self.add(terms, positive=True) if len(terms) > 1 else terms[0]

    def likeness(self, term: Term) -> tuple[bool, int, int]:
        """Like sizes waste the fewest bits, and like signs spare subtractions, which cost double on iCE40."""
        return term.negative and not self.inverts, term.top, term.shift

    def add(self, terms: list[Term], positive: bool = False) -> Term:
        # The first operand is never negated. If it is the lowest, its low bits pass by the adder.
        terms = sorted(terms, key=lambda term: (positive and term.negative, term.shift, term.top, term.negative))
        first = terms[0]
        others = sorted(terms[1:], key=lambda term: term.shift if self.inverts else term.top)
        base, level = min(term.shift for term in terms), max(term.node.level for term in terms)
        operands = [
            Term(self.delayed(term, level).node, term.shift - base, term.negative != first.negative)
            for term in (first, *others)
        ]
        low = high = rest = 0
        for node, shift, negative in operands:
            whole = (1 << node.width) - self.inverts
            low += (whole - node.high if negative else node.low) << shift
            high += (whole - node.low if negative else node.high) << shift
            rest += (whole * self.phases - node.rest if negative else node.rest) << shift
        self.adders.append(Adder(level + 1, low, high, rest, tuple(operands)))
        return Term(self.adders[-1], base, first.negative)

    def delayed(self, term: Term, level: int) -> Term:
        node = term.node
        while node.level < level and node is not self.zero.node:
            if node not in self.delays:
                self.adders.append(
                    Adder(node.level + 1, node.low, node.high, node.rest, (Term(node, 0, False),))
                )
                self.delays[node] = self.adders[-1]
            node = self.delays[node]
        return term._replace(node=node)
