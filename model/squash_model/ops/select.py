"""A choice of channels. An integer network has a convolution in its place."""

from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Select(Op):
    """These of the channels, in this order. A convolution nearby can usually absorb it."""

    channels: np.ndarray

    def output(self, source: Map) -> Map:
        return source._replace(channels=len(self.channels))

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        return ranges[0][:, self.channels]

    def kernel(self, source: Map) -> Kernel:
        return lambda values: values.take(self.channels, axis=-1)
