"""The integer form of every scaling, bias, rounding and clipping."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fixed import ARITHMETIC_BITS, Format, integer_type
from ..graph import Kernel, Map, Op

_CACHED_VALUES = 1 << 14  # worked on at a time


@dataclass(frozen=True, eq=False)
class Requantise(Op):
    """clip((x * multiplier + offset) >> shift, low, high). The offset holds the bias and the rounding.

    With low = the code of zero, this is also the ReLU. No intermediate value needs more than 63 bits.
    With `ties_to_even`, a shift that drops only zeros also clears the lowest bit that it keeps.
    Where the result would be `pivot` or more, the offset grows by `nudge`: ties can then leave a zero point.
    """

    multiplier: np.ndarray  # integers of either sign [channels]
    offset: np.ndarray  # integers [channels]
    shift: int  # not negative
    low: int
    high: int
    ties_to_even: bool = False  # needs a shift
    nudge: np.ndarray | None = None  # integers, not negative [channels]
    pivot: int = 0  # from low to high, if there is a nudge

    def output(self, source: Map) -> Map:
        return source._replace(format=Format.holding(self.low, self.high))

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        ends = self.kernel(source._replace(columns=1))(ranges[0])
        return np.sort(ends, axis=0).astype(np.int64)

    def faults(self, source: Map) -> Iterator[str]:
        if not self.multiplier.shape == self.offset.shape == (source.channels,):
            yield "it needs one multiplier and one offset for each channel"
        if not self.ties_to_even <= self.shift < ARITHMETIC_BITS or self.low > self.high:
            yield "its shift or its limits are out of range"
        if self.nudge is not None and (
            self.nudge.shape != self.offset.shape
            or self.nudge.min() < 0
            or not self.low <= self.pivot <= self.high
        ):
            yield "its nudges or their pivot are out of range"
        if self._largest(max(-source.format.min, source.format.max)) >= 1 << (ARITHMETIC_BITS - 1):
            yield f"it needs more than {ARITHMETIC_BITS} bits"

    def _largest(self, code: int) -> int:
        """A bound on the value before the shift, for codes up to this size."""
        nudge = 0 if self.nudge is None else int(self.nudge.max())
        return int(np.abs(self.multiplier).max(initial=1)) * code + int(np.abs(self.offset).max()) + nudge

    def kernel(self, source: Map) -> Kernel:
        largest = self._largest(1 << source.format.width)
        dtype = integer_type(max(largest, -self.low, self.high, 1 << self.shift))
        fits_floats = largest < 1 << 53 and max(-self.low, self.high) < 1 << 24
        if dtype is np.int64 and fits_floats and not self.ties_to_even:
            return self._in_doubles(source)
        # A whole row of constants gives numpy a long inner loop.
        multiplier: np.ndarray = np.tile(self.multiplier.astype(dtype), (source.columns, 1))
        offset: np.ndarray = np.tile(self.offset.astype(dtype), (source.columns, 1))
        nudge: np.ndarray | None = (
            None if self.nudge is None else np.tile(self.nudge.astype(dtype), (source.columns, 1))
        )

        def requantise(values: np.ndarray) -> np.ndarray:
            result: np.ndarray = values.astype(dtype)
            result *= multiplier
            result += offset
            if nudge is not None:
                result += nudge * (result >> self.shift >= self.pivot)
            if self.ties_to_even:
                result[result & ((1 << self.shift) - 1) == 0] &= ~(1 << self.shift)
            result >>= self.shift
            return result.clip(self.low, self.high, out=result)

        return requantise

    def _in_doubles(self, source: Map) -> Kernel:
        """Twice as fast as in int64, and as exact: a double holds every value, and a shift only scales it."""
        pixels = max(1, _CACHED_VALUES // source.channels)
        multiplier, offset, nudge = (
            np.tile(np.ldexp(each.astype(np.float64), -self.shift), (pixels, 1))
            for each in (self.multiplier, self.offset, np.zeros(1) if self.nudge is None else self.nudge)
        )

        def requantise(values: np.ndarray) -> np.ndarray:
            rows = values.reshape(-1, source.channels)
            codes = np.empty(rows.shape, np.float32)
            for start in range(0, len(rows), pixels):
                part = rows[start : start + pixels].astype(np.float64)
                part *= multiplier[: len(part)]
                part += offset[: len(part)]
                if self.nudge is not None:
                    part += nudge[: len(part)] * (part >= self.pivot)
                codes[start : start + pixels] = np.floor(part, out=part)
            return codes.clip(float(self.low), float(self.high), out=codes).reshape(values.shape)

        return requantise
