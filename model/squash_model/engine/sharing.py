"""Finds pairs of terms that occur in several places, so that each pair is added only once."""

import heapq
from collections import defaultdict
from typing import NamedTuple

# The search is quadratic in an output's terms, so long sums are cut into blocks, shorter in a large layer.
_BLOCK_TERMS = (32, 160)
_PAIRS_TO_TRY = 1_500_000
_MAX_DEPTH = 4  # Deeper chains of pairs save few LUTs, and cost a level of registers each.


class Use(NamedTuple):
    """A numbered value, shifted left and perhaps negated."""

    value: int
    shift: int
    negative: bool


def share(sums: list[list[Use]], spans: list[int]) -> tuple[list[tuple[Use, Use]], list[list[Use]]]:
    """Pairs, which become values len(spans) onwards, and the same sums written with them.

    Value v runs from 0 to spans[v].
    """
    search = _Search(spans)
    uses = [0] * len(spans)
    for terms in sums:
        for term in terms:
            uses[term.value] += 1
    result = [[term for term in terms if uses[term.value] == 1] for terms in sums]
    shared = [[term for term in terms if uses[term.value] > 1] for terms in sums]
    total = max(sum(map(len, shared)), 1)
    block = min(max(_PAIRS_TO_TRY // total, _BLOCK_TERMS[0]), _BLOCK_TERMS[1])
    blocks = -(-total // (len(sums) * block))
    parts: list[list[list[Use]]] = [[[] for _ in sums] for _ in range(blocks)]
    for output, terms in enumerate(shared):
        for term in terms:
            parts[term.value * blocks // len(spans)][output].append(term)
    for part in parts:
        for terms, found in zip(result, search.run(part), strict=True):
            terms += found
    return search.pairs, result


_Pair = tuple[
    int, int, int, bool
]  # two values, the second's shift less the first's, and if their signs differ


class _Search:
    """Greedy: always takes the pair that saves the most bits of adder."""

    def __init__(self, spans: list[int]) -> None:
        self.spans = list(spans)
        self.widths = [span.bit_length() for span in spans]
        self.depths = [0] * len(spans)
        self.pairs: list[tuple[Use, Use]] = []

    def run(self, sums: list[list[Use]]) -> list[list[Use]]:
        self.terms: list[dict[tuple[int, int], bool]] = [{} for _ in sums]
        self.places: dict[int, dict[tuple[int, int], None]] = defaultdict(dict)
        self.counts: dict[_Pair, int] = defaultdict(int)
        for output, terms in enumerate(sums):
            for term in terms:
                self._insert(output, *term)
        queue = [self._entry(pair, n) for pair, n in self.counts.items() if n > 1]
        heapq.heapify(queue)
        while queue and queue[0][0] < 0:
            _, count, pair = heapq.heappop(queue)
            # Counts only fall, so a stale entry is too hopeful, and goes back in its right place.
            fresh = self._replace(pair) if self.counts[pair] == count else {pair}
            for other in fresh:
                if self.counts[other] > 1:
                    heapq.heappush(queue, self._entry(other, self.counts[other]))
        return [[Use(*place, negative) for place, negative in terms.items()] for terms in self.terms]

    def _entry(self, pair: _Pair, count: int) -> tuple[int, int, _Pair]:
        a, b, shift, _ = pair
        if max(self.depths[a], self.depths[b]) >= _MAX_DEPTH:
            return 0, count, pair
        top_a, top_b = self.widths[a], self.widths[b] + shift
        overlap = min(top_a, top_b) - max(shift, 0)
        return (1 - count) * overlap, count, pair

    def _pairs_with(self, output: int, value: int, shift: int, negative: bool) -> list[_Pair]:
        here = (value, shift)
        return [
            (place[0], value, shift - place[1], sign != negative)
            if place < here
            else (value, place[0], place[1] - shift, sign != negative)
            for place, sign in self.terms[output].items()
        ]

    def _insert(self, output: int, value: int, shift: int, negative: bool) -> list[_Pair]:
        counts, pairs = self.counts, self._pairs_with(output, value, shift, negative)
        for pair in pairs:
            counts[pair] += 1
        self.terms[output][value, shift] = negative
        self.places[value][output, shift] = None
        return pairs

    def _remove(self, output: int, value: int, shift: int) -> bool:
        counts, negative = self.counts, self.terms[output].pop((value, shift))
        del self.places[value][output, shift]
        for pair in self._pairs_with(output, value, shift, negative):
            counts[pair] -= 1
        return negative

    def _replace(self, pair: _Pair) -> set[_Pair]:
        """Makes `pair` a new value wherever it occurs, and returns the pairs that the new value is in."""
        a, b, gap, differ = pair
        value, base = len(self.spans), min(gap, 0)
        self.pairs.append((Use(a, -base, False), Use(b, gap - base, differ)))
        self.spans.append((self.spans[a] << -base) + (self.spans[b] << gap - base))
        self.widths.append(self.spans[-1].bit_length())
        self.depths.append(max(self.depths[a], self.depths[b]) + 1)
        fresh: set[_Pair] = set()
        for output, shift in list(self.places[a]):
            terms = self.terms[output]
            if (a, shift) in terms and terms.get((b, shift + gap)) == (terms[a, shift] != differ):
                negative = self._remove(output, a, shift)
                self._remove(output, b, shift + gap)
                fresh.update(self._insert(output, value, shift + base, negative))
        return fresh
