"""The last step of a classifier, which the host takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Softmax:
    axes: tuple[int, ...]  # of the map
    log: bool
    codes: tuple[float, int, int, int] | None = None  # a quantised output's step, zero point and limits

    def apply(self, maps: np.ndarray) -> np.ndarray:
        axes = tuple(axis + 1 for axis in self.axes)
        values = maps - maps.max(axes, keepdims=True)
        values -= np.log(np.exp(values).sum(axes, keepdims=True))
        if not self.log:
            values = np.exp(values)
        if self.codes:
            step, zero_point, low, high = self.codes
            values = (np.rint(values / step) + zero_point).clip(low, high)
        return values

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Softmax:
        """The inverse of dataclasses.asdict."""
        return cls(tuple(data["axes"]), data["log"], tuple(data.get("codes") or ()) or None)
