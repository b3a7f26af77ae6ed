"""The product of two maps."""

from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map
from .join import Join


@dataclass(frozen=True, eq=False)
class Mul(Join):
    """(a - zero_points[0]) * (b - zero_points[1]), exactly."""

    zero_points: tuple[int, int] = (0, 0)

    def ends(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        corners = (a - self.zero_points[0])[:, None] * (b - self.zero_points[1])
        return np.array([corners.min((0, 1)), corners.max((0, 1))])

    def kernel(self, source: Map, *others: Map) -> Kernel:
        dtype, (first, second) = self.working_type(source, *others), self.zero_points
        return lambda a, b: (a.astype(dtype, copy=False) - first) * (b.astype(dtype, copy=False) - second)
