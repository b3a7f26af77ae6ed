"""A pixel shuffle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map
from .move import Move


@dataclass(frozen=True, eq=False)
class DepthToSpace(Move):
    """Each pixel becomes a block of pixels. Its channels run by the block's row, its column, then channel."""

    block: tuple[int, int]  # rows, columns

    def output(self, source: Map) -> Map:
        high, wide = self.block
        return Map(source.rows * high, source.columns * wide, source.channels // (high * wide), source.format)

    def faults(self, source: Map) -> Iterator[str]:
        if min(self.block) < 1 or source.channels % (self.block[0] * self.block[1]):
            yield "its block does not divide the channels"

    def kernel(self, source: Map) -> Kernel:
        shape = self.output(source).shape

        def shuffle(values: np.ndarray) -> np.ndarray:
            parts = values.reshape(len(values), source.rows, source.columns, self.block[0], -1)
            return parts.swapaxes(2, 3).reshape(len(values), *shape)

        return shuffle
