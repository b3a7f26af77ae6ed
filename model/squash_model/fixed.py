"""Integer number formats."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Format:
    """The codes that `width` bits hold: two's complement if `signed`."""

    width: int
    signed: bool

    @property
    def min(self) -> int:
        return -(1 << (self.width - 1)) if self.signed else 0

    @property
    def max(self) -> int:
        return (1 << (self.width - self.signed)) - 1

    @classmethod
    def holding(cls, low: int, high: int, signed: bool = False) -> "Format":
        """The narrowest format for low..high. It is signed if `low` is negative, or on request."""
        low, high = int(low), int(high)
        if signed or low < 0:
            return cls(max(max(high, 0).bit_length(), max(~low, 0).bit_length()) + 1, True)
        return cls(max(high.bit_length(), 1), False)


PIXEL = Format(8, signed=False)
REAL = Format(0, signed=True)  # stands for floating point, in a network that is not yet quantised
ARITHMETIC_BITS = 63  # the widest signed intermediate value in a network


def integer_type(magnitude: int) -> type:
    """The faster numpy type that holds values up to this size."""
    return np.int32 if magnitude < 1 << 31 else np.int64
