"""Maps side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fixed import REAL, Format
from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Concat(Op):
    """The channels of each input in turn. Codes are kept, in a format that holds them all."""

    def output(self, source: Map, *others: Map) -> Map:
        formats = [each.format for each in (source, *others)]
        codes = REAL
        if not source.is_real:
            codes = Format.holding(min(each.min for each in formats), max(each.max for each in formats))
        return source._replace(channels=sum(each.channels for each in (source, *others)), format=codes)

    def range(self, ranges: list[np.ndarray], source: Map, *others: Map) -> np.ndarray:
        return np.concatenate(ranges, axis=1)

    def faults(self, source: Map, *others: Map) -> Iterator[str]:
        if not others or any(each.shape[:2] != source.shape[:2] for each in others):
            yield "it needs two or more maps with the same rows and columns"

    def kernel(self, source: Map, *others: Map) -> Kernel:
        width = self.output(source, *others).format.width
        dtype = np.float32 if source.is_real else np.int32 if width < 32 else np.int64
        return lambda *inputs: np.concatenate(inputs, axis=-1, dtype=dtype, casting="unsafe")
