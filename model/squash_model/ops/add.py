"""The sum or the difference of two maps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map
from .join import Join


@dataclass(frozen=True, eq=False)
class Add(Join):
    """a * weights[0] + b * weights[1], exactly."""

    weights: tuple[int, int] = (1, 1)

    def ends(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.sort(a * self.weights[0], 0) + np.sort(b * self.weights[1], 0)

    def faults(self, source: Map, *others: Map) -> Iterator[str]:
        if not all(self.weights):
            yield "a weight is zero"
        yield from super().faults(source, *others)

    def kernel(self, source: Map, *others: Map) -> Kernel:
        dtype, (first, second) = self.working_type(source, *others), self.weights
        return lambda a, b: a.astype(dtype, copy=False) * first + b.astype(dtype, copy=False) * second
