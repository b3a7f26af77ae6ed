"""Max and average pools, and totals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..fixed import Format, integer_type
from ..graph import Kernel, Map, Op, Window


@dataclass(frozen=True, eq=False)
class Pool(Op):
    """The maximum or the mean of those cells of each window that lie inside the map.

    The mean of codes is floor(sum x 2**extra_bits / cells + 1/2). Each pad is smaller than the kernel.
    A total, which has no padding, is the sum of each code less the least code of its format.
    """

    kind: Literal["max", "average", "total"]
    window: Window
    extra_bits: int = 0  # fraction bits that a mean gains

    @property
    def cells(self) -> int:
        return self.window.kernel[0] * self.window.kernel[1]

    def output(self, source: Map) -> Map:
        codes = Format(source.format.width + self.extra_bits, source.format.signed)
        if self.kind == "total":
            codes = Format(source.format.width + (self.cells - 1).bit_length(), signed=False)
        return Map(*self.window.positions(source), source.channels, codes)

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        if self.kind == "total":
            return (ranges[0] - source.format.min) * self.cells
        return ranges[0] << self.extra_bits

    def faults(self, source: Map) -> Iterator[str]:
        yield from self.window.faults(source)
        if self.window.dilation != (1, 1):
            yield "a pool cannot be dilated"
        if self.kind == "total" and any(self.window.pads):
            yield "a total cannot be padded"

    def kernel(self, source: Map) -> Kernel:
        if self.kind == "max":
            return partial(_slide, np.maximum, self.window, source)
        total = partial(_slide, np.add, self.window, source)
        cells = total(np.ones((1, source.rows, source.columns, 1), np.int32))
        if source.is_real:
            return lambda values: (total(values) / cells).astype(np.float32)
        dtype = integer_type(int(cells.max()) << (source.format.width + self.extra_bits + 2))
        if self.kind == "total":
            return lambda values: total(values.astype(dtype) - source.format.min)

        def mean(values: np.ndarray) -> np.ndarray:
            sums = total(values.astype(dtype, copy=False))
            return ((sums << (self.extra_bits + 1)) + cells) // (2 * cells)

        return mean


def _slide(combine: np.ufunc, window: Window, source: Map, values: np.ndarray) -> np.ndarray:
    """Combine the cells of each window that lie inside the map: down the rows, then along the columns."""
    for axis, count in enumerate(window.positions(source)):
        stride, pad, size = window.stride[axis], window.pads[axis], source.shape[axis]
        first = np.maximum(np.arange(count) * stride - pad, 0)
        result = values.take(first, axis + 1)
        cells, results = values.swapaxes(0, axis + 1), result.swapaxes(0, axis + 1)
        for tap in range(1, window.kernel[axis]):
            # The windows in which this tap is inside the map, and is not the first cell that is.
            start, stop = max(0, (pad - tap) // stride + 1), min(count, (size - 1 + pad - tap) // stride + 1)
            if start < stop:
                taken = cells[start * stride + tap - pad :: stride][: stop - start]
                combine(results[start:stop], taken, out=results[start:stop])
        values = result
    return values
