"""Any function of each value alone, in a float network."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Function(Op):
    """An activation that has no unit of its own."""

    function: Callable[..., np.ndarray]  # of the values [..., channels], and then of the constants
    monotonic: bool = False  # It is known never to fall.
    constants: tuple[np.ndarray, ...] = ()  # each [channels]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.function(values, *self.constants)

    def for_channels(self, channels: np.ndarray) -> Function:
        return replace(self, constants=tuple(each[channels] for each in self.constants))

    @property
    def rises(self) -> bool:
        return self.monotonic

    def kernel(self, source: Map) -> Kernel:
        return lambda values: self(values).astype(np.float32, copy=False)
