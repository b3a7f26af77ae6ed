"""A classifier's choice."""

from dataclasses import dataclass

import numpy as np

from ..fixed import REAL, Format
from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class ArgMax(Op):
    """The number of each pixel's greatest channel."""

    last: bool = False  # Of equal ones it takes the last, not the first.

    def output(self, source: Map) -> Map:
        codes = REAL if source.is_real else Format.holding(0, source.channels - 1)
        return source._replace(channels=1, format=codes)

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        return np.array([[0], [source.channels - 1]])

    def kernel(self, source: Map) -> Kernel:
        if self.last:
            return lambda values: source.channels - 1 - values[..., ::-1].argmax(-1, keepdims=True)
        return lambda values: values.argmax(-1, keepdims=True)
