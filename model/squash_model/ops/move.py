"""What the operators that only move values share."""

from dataclasses import dataclass
from math import gcd

import numpy as np

from ..graph import Map, Op


@dataclass(frozen=True, eq=False)
class Move(Op):
    """Values keep their codes. A value in channel c goes to a channel that equals c modulo the `period`."""

    def period(self, source: Map) -> int:
        return gcd(source.channels, self.output(source).channels)

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        low, high = ranges[0].reshape(2, -1, self.period(source))
        return np.tile([low.min(0), high.max(0)], self.output(source).channels // self.period(source))
