"""A quantised model's own rounding, in a float network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


def _half_ceil(x: np.ndarray) -> np.ndarray:
    return np.floor(x + 0.5)


def _half_floor(x: np.ndarray) -> np.ndarray:
    return np.ceil(x - 0.5)


def _of_magnitude(rounding: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    return lambda x: np.copysign(rounding(abs(x)), x)


MODES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "half_even": np.rint,
    "half_odd": lambda x: np.rint(x - 1) + 1,  # which is what an odd zero point makes of half_even
    "half_ceil": _half_ceil,
    "half_floor": _half_floor,
    "half_away": _of_magnitude(_half_ceil),
    "half_to_zero": _of_magnitude(_half_floor),
    "floor": np.floor,
    "ceil": np.ceil,
    "away": _of_magnitude(np.ceil),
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
