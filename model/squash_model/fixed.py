"""Integer number formats."""

from dataclasses import dataclass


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
