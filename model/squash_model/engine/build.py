"""From a matrix of weights to a pipelined graph: sources, then shared sums, then a tree for each output."""

from collections import Counter as Tally
from collections.abc import Sequence
from itertools import chain

import numpy as np

from .front import build_front
from .graph import Adder, Graph, Node, Term
from .sharing import Use, share
from .style import Style

_TERMS_TO_SEARCH = 1500  # A layer with fewer is searched again, with its ties broken in other ways.
_MOST_SEARCHES = 8


def build_graph(weights: np.ndarray, style: Style, slots: int) -> Graph:
    """A graph whose roots, summed over the phases, are a constant plus weights [outputs, inputs] @ digits."""
    sources, sums = build_front(weights, style)
    searches = min(_TERMS_TO_SEARCH // max(sum(map(len, sums)), 1), _MOST_SEARCHES)
    rng = np.random.default_rng(0)
    orders = [range(len(sources)), *(rng.permutation(len(sources)).tolist() for _ in range(searches - 1))]
    return min(
        (_search(sources, sums, order, style, slots) for order in orders), key=lambda graph: graph.luts
    )


def _search(
    sources: list[Node], sums: list[list[Use]], order: Sequence[int], style: Style, slots: int
) -> Graph:
    """The search for shared sums sees source order[n] as its nth value."""
    number = {old: new for new, old in enumerate(order)}
    values = [sources[old] for old in order]
    sums = [[use._replace(value=number[use.value]) for use in uses] for uses in sums]
    pairs, sums = share(sums, [value.high for value in values])
    builder = _Builder(sources[0], values, pairs, sums, style.phases, slots)
    roots = [builder.tree([builder.term(use) for use in uses]) for uses in sums]
    levels = max(1, *(root.node.level for root in roots))
    roots = [builder.delayed(root, levels) for root in roots]
    return Graph(sources, builder.adders, roots, levels, style.phases, slots)


class _Builder:
    def __init__(
        self,
        zero: Node,
        sources: list[Node],
        pairs: list[tuple[Use, Use]],
        sums: list[list[Use]],
        phases: int,
        slots: int,
    ) -> None:
        self.zero = Term(zero, 0, False)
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
                taken, ready, take = ready[:take], ready[take:], self.slots
                terms.append(self.add(taken, positive=all(term.negative for term in chain(terms, ready))))
            terms += ready
            level += 1
        return self.add(terms, positive=True) if len(terms) > 1 else terms[0]

    def likeness(self, term: Term) -> tuple[bool, int, int]:
        """Like sizes waste the fewest bits, and like signs spare subtractions, which cost double on iCE40."""
        return term.negative and not self.inverts, term.top, term.shift

    def add(self, terms: list[Term], positive: bool = False) -> Term:
        """An adder's first operand is never negated, so the sum has that one's sign."""
        firsts = [term for term in terms if not (positive and term.negative)]
        firsts.sort(key=lambda term: (term.shift, term.negative, term.top))  # Its low bits pass by the adder.
        ways = [self.adder(first, terms) for first in (firsts if self.inverts else firsts[:1])]
        adder, total = min(ways, key=lambda way: way[0].luts(self.slots) + way[0].width)
        adder.operands = tuple(self.delayed(term, adder.level - 1) for term in adder.operands)
        self.adders.append(adder)
        return total

    def adder(self, first: Term, terms: list[Term]) -> tuple[Adder, Term]:
        others = [term for term in terms if term is not first]
        others.sort(key=lambda term: term.shift if self.inverts else term.top)
        base, level = min(term.shift for term in terms), max(term.node.level for term in terms)
        operands = [
            Term(node, shift - base, sign != first.negative) for node, shift, sign in (first, *others)
        ]
        low = high = rest = 0
        for node, shift, negative in operands:
            whole = (1 << node.width) - self.inverts
            low += (whole - node.high if negative else node.low) << shift
            high += (whole - node.low if negative else node.high) << shift
            rest += (whole * self.phases - node.rest if negative else node.rest) << shift
        adder = Adder(level + 1, low, high, rest, tuple(operands))
        return adder, Term(adder, base, first.negative)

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
