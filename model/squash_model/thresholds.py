"""The shortest multipliers that give the same codes as a longer calculation, for every sum that can occur.

A rising function to 8-bit codes is fixed by its thresholds: the least sum that reaches each code. For a given
multiplier each threshold bounds the offset, so the multiplier will do if the bounds leave room for one.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from .fixed import ARITHMETIC_BITS
from .ops.requantise import Requantise

_FREE = 1 << (ARITHMETIC_BITS - 1)  # stands for no bound
_ROOM = 2.0 ** (ARITHMETIC_BITS - 3)
WEIGHT_BITS = 30  # of the two multipliers of a sum


class Codes(NamedTuple):
    """An output's limits, and its zero point, on either side of which ties may round differently."""

    low: int
    high: int
    zero_point: int


def shortest_requantise(
    name: str,
    function: Callable[[np.ndarray], np.ndarray],
    slopes: np.ndarray,
    sums: np.ndarray,
    codes: Codes,
) -> Requantise | None:
    """A Requantise that equals clip(function(x)) for all x from sums[0] to sums[1], in each channel.

    `function` takes [n, channels], and rises by about `slopes` codes for each step of x.
    """
    levels = np.arange(codes.low + 1, codes.high + 1)[:, None]
    first = _thresholds(function, levels, sums)
    reached, missed = first <= sums[1], first > sums[0]
    slopes = np.where((reached & missed).any(0), slopes, 0)  # A channel with one code needs no product.
    largest = max(float((np.abs(sums) * slopes).max()), 256)
    # One offset saves an adder, which is worth two more bits of multiplier.
    found, last = None, int(np.log2(_ROOM / largest))
    for shift in range(last + 1):
        exact = np.ldexp(slopes, shift)
        nearest = np.rint(exact).astype(np.int64)
        toward = np.where(exact > nearest, 1, -1)
        other = nearest + toward
        fits = [
            _Offsets.of(levels, first * m, reached, (first - 1) * m, missed, shift, codes)
            for m in (nearest, other.clip(min=0))
        ]
        takes_nearest = fits[0].misfit <= fits[1].misfit
        fit = _Offsets(*np.where(takes_nearest, *fits))
        if fit.misfit.max() == 0 or (fit.misfit.max() == 1 and not found):
            found = fit.requantise(name, np.where(takes_nearest, nearest, other.clip(min=0)), shift, codes)
            last = shift if found.nudge is None else min(shift + 2, last)
        if shift == last:
            break
    return found


def shortest_sum(
    name: str, a: np.ndarray, b: np.ndarray, table: np.ndarray, slopes: tuple[float, float], codes: Codes
) -> tuple[tuple[int, int], Requantise] | None:
    """Two weights, and a Requantise of one channel for their sum, that give table[i, j] for a[i], b[j].

    The table is monotonic along both axes, so only the cells beside a step need to be tried.
    """
    padded = np.pad(table, 1, constant_values=codes.low - 1)
    around = [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    rows, columns = np.nonzero((table != around).any(0))
    levels = table[rows, columns][:, None]
    steps = np.array(list(product((0, -1, 1, -2, 2), repeat=2)))
    for shift in range(WEIGHT_BITS - max(int(np.log2(np.abs(slopes).max())) + 2, 0)):
        weights = np.rint(np.ldexp(slopes, shift)).astype(np.int64) + steps
        sums = np.stack([a[rows], b[columns]], 1) @ weights.T
        lower = _Offsets.of(levels, sums, levels > codes.low, sums, np.False_, shift, codes)
        upper = _Offsets.of(levels + 1, sums, np.False_, sums, levels < codes.high, shift, codes)
        fit = _Offsets(*np.maximum(lower[:2], upper[:2]), *np.minimum(lower[2:], upper[2:]))
        misfit = np.where((weights * slopes >= 0).all(1), fit.misfit, 2)
        if misfit[best := int(misfit.argmin())] < 2:
            chosen = _Offsets(*(bound[best : best + 1] for bound in fit))
            return tuple(weights[best].tolist()), chosen.requantise(name, np.ones(1, np.int64), shift, codes)
    return None


def _thresholds(
    function: Callable[[np.ndarray], np.ndarray], levels: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """The least sum that reaches each level, or one more than the greatest if none does."""
    low, high = (np.tile(ends, (len(levels), 1)) for ends in (sums[0], sums[1] + 1))
    while (is_open := low < high).any():
        middle = (low + high) >> 1
        reaches = function(middle) >= levels
        low, high = np.where(is_open & ~reaches, middle + 1, low), np.where(reaches, middle, high)
    return low


def _roundest(values: np.ndarray, least: np.ndarray, most: np.ndarray, bits: int) -> np.ndarray:
    """Values within the bounds that all end in up to `bits` zeros, which need no table and no adder."""
    for zeros in range(bits, 0, -1):
        down = values >> zeros << zeros
        rounded = np.where(down >= least, down, down + (1 << zeros))
        if (rounded <= most).all():
            return rounded
    return values


class _Offsets(NamedTuple):
    """Bounds on each channel's offset: for the levels up to the zero point, and for those above it."""

    least_below: np.ndarray
    least_above: np.ndarray
    most_below: np.ndarray
    most_above: np.ndarray

    @classmethod
    def of(
        cls,
        levels: np.ndarray,
        reaching: np.ndarray,
        reaches: np.ndarray | np.bool_,
        missing: np.ndarray,
        misses: np.ndarray | np.bool_,
        shift: int,
        codes: Codes,
    ) -> _Offsets:
        """From the products that must reach each level and those that must miss it, where there are such."""
        least, most = (levels << shift) - reaching, (levels << shift) - 1 - missing
        sides = levels <= codes.zero_point, levels > codes.zero_point
        return cls(
            *(least.max(0, initial=-_FREE, where=reaches & side) for side in sides),
            *(most.min(0, initial=_FREE, where=misses & side) for side in sides),
        )

    @property
    def misfit(self) -> np.ndarray:
        """0 where one offset will do, 1 where it takes a nudge, and 2 where nothing will."""
        most = np.minimum(self.most_below, self.most_above)
        is_possible = (self.least_below <= most) & (self.least_above <= self.most_above)
        return np.where(is_possible, self.least_above > most, 2)

    def requantise(self, name: str, multiplier: np.ndarray, shift: int, codes: Codes) -> Requantise:
        most = np.minimum(self.most_below, self.most_above)
        least = np.maximum(self.least_below, self.least_above)
        offset = np.clip(least, 0, most)
        nudge = (self.least_above - offset).clip(min=0)
        if not nudge.any():
            return Requantise(
                name, multiplier, _roundest(offset, least, most, shift), shift, codes.low, codes.high
            )
        return Requantise(
            name, multiplier, offset, shift, codes.low, codes.high, False, nudge, codes.zero_point
        )
