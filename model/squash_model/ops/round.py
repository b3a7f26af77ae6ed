"""A quantised model's own rounding, in a float network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op

MODES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "half_even": np.rint,
    "half_odd": lambda x: np.rint(x - 1) + 1,  # which is what an odd zero point makes of half_even
    "half_ceil": lambda x: np.floor(x + 0.5),
    "half_floor": lambda x: np.ceil(x - 0.5),
    "half_away": lambda x: np.copysign(np.floor(np.abs(x) + 0.5), x),
    "half_to_zero": lambda x: np.copysign(np.ceil(np.abs(x) - 0.5), x),
    "floor": np.floor,
    "ceil": np.ceil,
    "away": lambda x: np.copysign(np.ceil(np.abs(x)), x),
    "to_zero": np.trunc,
}


@dataclass(frozen=True, eq=False)
class Round(Op):
    """An integer in low..high: what remains of a quantiser once its scaling is an Affine."""

    low: int
    high: int
    mode: str = "half_even"
    exact: bool = False  # Every threshold must be kept, however wide that makes the multipliers.

    def for_channels(self, channels: np.ndarray) -> Op:
        return self

    @property
    def rises(self) -> bool:
        return True

    def kernel(self, source: Map) -> Kernel:
        return lambda values: MODES[self.mode](values).clip(self.low, self.high)
