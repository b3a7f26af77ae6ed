"""The input codes that a core is scored on."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from squash_model.errors import SquashError
from squash_model.fixed import QFormat

PLAYED_IN_FULL = 1 << 24
SAMPLE = 1 << 20
_EDGE = 4  # codes on each side of an end, of zero and of each power of two


@dataclass(frozen=True)
class Span:
    """The codes from `low` to `high`, both included."""

    low: int
    high: int

    @classmethod
    def of(cls, form: QFormat, between: tuple[float, float] | None = None) -> Span:
        if between is None:
            return cls(form.min, form.max)
        if not between[0] <= between[1]:
            raise SquashError(f"--between needs LOW and then HIGH, not {between[0]:g} and {between[1]:g}")
        low, high = (Fraction(min(max(end, -(2.0**65)), 2.0**65)) * 2**form.frac for end in between)
        span = cls(max(math.ceil(low), form.min), min(math.floor(high), form.max))
        if span.size < 1:
            raise SquashError(f"{form} has no value from {between[0]:g} to {between[1]:g}")
        return span

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    def codes(self, seed: int) -> range | np.ndarray:
        """In rising order: all of them, or if there are too many, the edges and a sample."""
        if self.size <= PLAYED_IN_FULL:
            return range(self.low, self.high + 1)
        marks = [self.low, self.high, 0, *(sign << bit for bit in range(64) for sign in (1, -1))]
        edges = [mark + step for mark in marks for step in range(-_EDGE, _EDGE + 1)]
        inside = np.array([code for code in edges if self.low <= code <= self.high], np.int64)
        return np.union1d(inside, self.draw(SAMPLE, seed))

    def draw(self, count: int, seed: int) -> np.ndarray:
        """Random codes: half spread evenly, and half evenly over the octaves, to reach the small ones."""
        rng = np.random.default_rng(seed)
        codes = rng.integers(self.low, self.high, count, endpoint=True)
        smaller = codes >> rng.integers(0, max(-self.low, self.high, 1).bit_length(), count)
        usable = (np.arange(count) % 2 == 1) & (self.low <= smaller) & (smaller <= self.high)
        return np.where(usable, smaller, codes)
