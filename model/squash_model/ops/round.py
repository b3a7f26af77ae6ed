"""A quantised model's own rounding, in a float network."""

from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Round(Op):
    """The nearest integer in low..high: what remains of a quantiser once its scaling is an Affine."""

    low: int
    high: int
    ties_to_even: bool  # otherwise they round up

    def for_channels(self, channels: np.ndarray) -> Op:
        return self

    @property
    def rises(self) -> bool:
        return True

    def kernel(self, source: Map) -> Kernel:
        if self.ties_to_even:
            return lambda values: np.rint(values).clip(self.low, self.high)
        return lambda values: np.floor(values + 0.5).clip(self.low, self.high)
