"""Nearest-neighbour enlargement."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map
from .move import Move


@dataclass(frozen=True, eq=False)
class Resize(Move):
    """Each pixel becomes a block of copies."""

    factors: tuple[int, int]  # rows, columns

    def output(self, source: Map) -> Map:
        return source._replace(rows=source.rows * self.factors[0], columns=source.columns * self.factors[1])

    def faults(self, source: Map) -> Iterator[str]:
        if min(self.factors) < 1:
            yield "a factor is under 1"

    def kernel(self, source: Map) -> Kernel:
        return lambda values: np.repeat(values.repeat(self.factors[1], 2), self.factors[0], 1)
