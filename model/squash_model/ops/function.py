"""Any function of each value alone, in a float network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Function(Op):
    """An activation that has no unit of its own."""

    function: Callable[[np.ndarray], np.ndarray]  # of floats [..., channels]; it may differ between channels
    monotonic: bool = False  # It is known never to fall.

    @property
    def rises(self) -> bool:
        return self.monotonic

    def kernel(self, source: Map) -> Kernel:
        return lambda values: self.function(values).astype(np.float32, copy=False)
