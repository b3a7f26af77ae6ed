"""The clocks that a family's PLL can make."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

_MOST_IN, _MOST_MULTIPLY, _MOST_RATIO = 16, 128, 64  # within the dividers of all families


class Clock(NamedTuple):
    """oscillator / divide_in * multiply / divide_out"""

    mhz: float
    divide_in: int
    multiply: int
    divide_out: int


@dataclass(frozen=True)
class Pll:
    """The limits in a data sheet, in MHz."""

    detector: tuple[float, float]  # the phase detector's input
    vco: tuple[float, float]
    out_dividers: tuple[int, ...]
    lowest: float  # of the output
    feeds_output_back: bool = False  # so that the output, not the VCO, is a multiple of the detector's input

    def clocks(self, oscillator_mhz: float) -> list[Clock]:
        """One setting for each output frequency, fastest first. Of equals, that with the fastest detector."""
        found: dict[Fraction, Clock] = {}
        for divide_in in range(1, _MOST_IN + 1):
            detector = Fraction(str(oscillator_mhz)) / divide_in
            if not self.detector[0] <= detector <= self.detector[1]:
                continue
            for multiply in range(ceil(self.vco[0] / detector), floor(self.vco[1] / detector) + 1):
                for divide_out in self.out_dividers:
                    mhz = detector * multiply / divide_out
                    if mhz >= self.lowest and self._divides(multiply, divide_out):
                        found.setdefault(mhz, Clock(float(mhz), divide_in, multiply, divide_out))
        return sorted(found.values(), reverse=True)

    def _divides(self, multiply: int, divide_out: int) -> bool:
        if self.feeds_output_back:
            return multiply % divide_out == 0 and multiply // divide_out <= _MOST_RATIO
        return multiply <= _MOST_MULTIPLY
