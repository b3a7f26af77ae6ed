"""What Add and Mul share."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fixed import ARITHMETIC_BITS, REAL, Format
from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Join(Op):
    """Combines two maps value by value. Either may be one pixel, which meets every pixel of the other."""

    @abstractmethod
    def ends(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The least and the greatest result [2, channels], from those of the inputs."""

    @abstractmethod
    def kernel(self, source: Map, *others: Map) -> Kernel: ...

    def output(self, source: Map, *others: Map) -> Map:
        codes = REAL
        if not source.is_real:
            limits = [np.array([[each.format.min], [each.format.max]], object) for each in (source, *others)]
            codes = Format.holding(*self.ends(*limits)[:, 0])
        return max(source, *others, key=lambda each: each.pixels)._replace(format=codes)

    def range(self, ranges: list[np.ndarray], source: Map, *others: Map) -> np.ndarray:
        return self.ends(*ranges)

    def faults(self, source: Map, *others: Map) -> Iterator[str]:
        if len(others) != 1 or not can_join(source, others[0]):
            yield "it needs two maps of one shape, or a map and a pixel of the same channels"
        elif self.output(source, *others).format.width >= ARITHMETIC_BITS:
            yield f"it needs more than {ARITHMETIC_BITS} bits"

    def working_type(self, source: Map, *others: Map) -> type:
        if source.is_real:
            return np.float32
        widest = max(each.format.width for each in (source, *others, self.output(source, *others)))
        return np.int32 if widest < 31 else np.int64


def can_join(a: Map, b: Map) -> bool:
    return a.shape == b.shape or (a.channels == b.channels and min(a.pixels, b.pixels) == 1)
