"""The requantiser's constants, and their words as sq_overlay_requantise.v reads them."""

from typing import NamedTuple

import numpy as np

ENTRY_WORDS = 4
SUM_W, TOTAL_W, NUDGE_W, MOST_SHIFT = 26, 50, 30, 63
_DIGITS = 15
_ONES = (4**_DIGITS - 1) // 3  # a 1 in every digit
MULTIPLIERS = -_ONES, 2 * _ONES  # the least and the greatest
_FLAGS = TOTAL_W + MOST_SHIFT.bit_length()


class Entries(NamedTuple):
    """Each field has a value for each entry."""

    multiplier: np.ndarray
    offset: np.ndarray  # modulo 2^TOTAL_W
    nudge: np.ndarray
    shift: np.ndarray
    joins: np.ndarray  # Its total goes on from the one before.
    gives: np.ndarray  # Its total makes a byte.
    high_byte: np.ndarray

    def words(self) -> np.ndarray:
        """Little-endian [entries, ENTRY_WORDS]."""
        digits = self.multiplier + _ONES
        offset = (self.offset - _excess(digits)) % (1 << TOTAL_W)
        flags = self.joins | self.gives << 1 | self.high_byte << 2
        rest = offset | self.shift << TOTAL_W | flags << _FLAGS
        return np.stack([digits, self.nudge, rest & 0xFFFF_FFFF, rest >> 32], 1).astype("<u4")


def _excess(digits: np.ndarray) -> np.ndarray:
    """What sq_overlay_multiply adds: each row's inverted sign bit, less 1 where ~x stands for -x."""
    places = 4 ** np.arange(_DIGITS)
    return ((1 << SUM_W) - (digits[:, None] // places % 4 == 0)) @ places
