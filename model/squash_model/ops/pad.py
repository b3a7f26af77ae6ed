"""Padding."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fixed import integer_type
from ..graph import Kernel, Map, Op, Pads


@dataclass(frozen=True, eq=False)
class Pad(Op):
    """Real cells around the map, for padding that the next operator's window cannot supply."""

    pads: Pads
    value: np.ndarray  # [channels]

    def output(self, source: Map) -> Map:
        top, left, bottom, right = self.pads
        return source._replace(rows=source.rows + top + bottom, columns=source.columns + left + right)

    def kernel(self, source: Map) -> Kernel:
        dtype = np.float32 if source.is_real else integer_type(source.format.max)
        return lambda values: padded(values, self.pads, self.value, dtype)

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        low, high = ranges[0]
        return np.array([np.minimum(low, self.value), np.maximum(high, self.value)])

    def faults(self, source: Map) -> Iterator[str]:
        if min(self.pads) < 0:
            yield "a pad is negative"
        yield from pad_value_faults(self.value, source)


def padded(values: np.ndarray, pads: Pads, fill: np.ndarray, dtype: type) -> np.ndarray:
    """The frames as `dtype`, inside a border of each channel's `fill`."""
    if not any(pads):
        return np.ascontiguousarray(values, dtype)
    top, left, bottom, right = pads
    frames, rows, columns, channels = values.shape
    result: np.ndarray = np.empty((frames, top + rows + bottom, left + columns + right, channels), dtype)
    line: np.ndarray = np.tile(fill.astype(dtype), (result.shape[2], 1))
    result[:, :top] = result[:, top + rows :] = line
    result[:, :, :left], result[:, :, left + columns :] = line[:left], line[:right]
    result[:, top : top + rows, left : left + columns] = values
    return result


def pad_value_faults(codes: np.ndarray, source: Map) -> Iterator[str]:
    if codes.shape != (source.channels,):
        yield "it needs one pad value for each channel"
    elif codes.min() < source.format.min or codes.max() > source.format.max:
        yield "a pad value is not a code of its input"
