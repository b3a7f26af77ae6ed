"""Clipping, in a float network."""

from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Clip(Op):
    """A ReLU has no upper limit."""

    low: float
    high: float

    def for_channels(self, channels: np.ndarray) -> Op:
        return self

    @property
    def rises(self) -> bool:
        return True

    def kernel(self, source: Map) -> Kernel:
        return lambda values: values.clip(float(self.low), float(self.high))
