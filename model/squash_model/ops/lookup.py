"""Any function of a narrow code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fixed import Format, integer_type
from ..graph import Kernel, Map, Op


@dataclass(frozen=True, eq=False)
class Lookup(Op):
    """The table's entry for each code. Entry 0 is for the least code of the input's format."""

    table: np.ndarray  # integers [codes] for all channels, or [channels, codes]

    def output(self, source: Map) -> Map:
        return source._replace(format=Format.holding(self.table.min(), self.table.max()))

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        ends = np.array([self.table.min(-1), self.table.max(-1)], np.int64)
        return np.broadcast_to(ends.reshape(2, -1), (2, source.channels))

    def faults(self, source: Map) -> Iterator[str]:
        codes = 1 << source.format.width
        if self.table.shape not in ((codes,), (source.channels, codes)):
            yield "it needs an entry for each input code, in one table or in one for each channel"

    def kernel(self, source: Map) -> Kernel:
        table: np.ndarray = self.table.astype(integer_type(int(np.abs(self.table).max())))
        starts = np.arange(table.size // table.shape[-1]) * table.shape[-1] - source.format.min
        return lambda values: table.take(values.astype(np.intp) + starts)
