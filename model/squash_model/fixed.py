"""Integer and fixed-point number formats."""

import re
from dataclasses import dataclass

import numpy as np

from .errors import SquashError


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
    def holding(cls, low: int, high: int, signed: bool = False) -> Format:
        """The narrowest format for low..high. It is signed if `low` is negative, or on request."""
        low, high = int(low), int(high)
        if signed or low < 0:
            return cls(max(max(high, 0).bit_length(), max(~low, 0).bit_length()) + 1, True)
        return cls(max(high.bit_length(), 1), False)


@dataclass(frozen=True)
class QFormat(Format):
    """Qm.n has a sign, m integer bits and n fraction bits; UQm.n has no sign."""

    frac: int

    @classmethod
    def parse(cls, text: str) -> QFormat:
        found = re.fullmatch(r"(U?)Q(-?\d{1,3})\.(\d{1,3})", text.strip().upper())
        if not found:
            raise SquashError(f"{text!r} is not a number format: write Qm.n or UQm.n, such as Q3.12 or UQ0.8")
        signed, whole, frac = not found[1], int(found[2]), int(found[3])
        width = signed + whole + frac
        if not 1 <= width <= 64:
            raise SquashError(f"{text} has {width} bits, and a format must have 1 to 64")
        return cls(width, signed, frac)

    def __str__(self) -> str:
        return f"{'Q' if self.signed else 'UQ'}{self.width - self.signed - self.frac}.{self.frac}"

    @property
    def step(self) -> float:
        return 2.0**-self.frac

    def clip(self, values: np.ndarray) -> np.ndarray:
        """Real values held inside the range, as a saturating output holds them."""
        return np.clip(values, self.min * self.step, self.max * self.step)


PIXEL = Format(8, signed=False)
REAL = Format(0, signed=True)  # stands for floating point, in a network that is not yet quantised
ARITHMETIC_BITS = 63  # the widest signed intermediate value in a network


def integer_type(magnitude: int) -> type:
    """The faster numpy type that holds values up to this size."""
    return np.int32 if magnitude < 1 << 31 else np.int64
