"""The narrowest Requantise that follows a real straight line closely enough."""

from dataclasses import replace

import numpy as np

from ..fixed import ARITHMETIC_BITS
from ..ops.requantise import Requantise


def fit_line(
    name: str,
    slope: np.ndarray,
    intercept: np.ndarray,
    domain: np.ndarray,
    limits: tuple[int, int],
    tolerance: float,
    centre: np.ndarray | None = None,
) -> Requantise:
    """round(x * slope + intercept), clipped to the limits, for x within `domain` [2, channels].

    Before rounding, the result is within `tolerance` of the line wherever it is not clipped, and on the line
    at `centre`, by default the middle of that stretch. A slope that is a small integer times a power of two
    is found exactly. Halves round up.
    """
    low, high = limits
    ends = np.clip(np.floor(domain * slope + intercept + 0.5), low, high)
    constant = ends[0] == ends[1]
    crossings = (np.array([[low - 0.5], [high + 0.5]]) - intercept) / np.where(constant, 1, slope)
    stretch = np.clip(crossings, *domain)
    centre = np.where(constant, domain[0], np.rint(stretch.mean(0) if centre is None else centre))
    height = np.clip(centre * slope + intercept, low - 1, high + 1) + 0.5
    steepest = 2.0 * (high - low + 2)  # this already leaps from one limit to the other
    slope = np.where(constant, 0, slope.clip(-steepest, steepest))
    lever = np.abs(stretch - centre).max(0)
    largest = max(np.abs(slope).max() * (np.abs(domain).max() + 1) * 4, np.abs(height).max(), 1)
    most = max(0, ARITHMETIC_BITS - 3 - int(np.ceil(np.log2(largest))))
    for shift in range(most + 1):
        multiplier = np.rint(np.ldexp(slope, shift))
        if (np.abs(np.ldexp(multiplier, -shift) - slope) * lever <= tolerance).all():
            break
    whole = multiplier.astype(np.int64)
    offset = np.floor(np.ldexp(height, shift)).astype(np.int64) - centre.astype(np.int64) * whole
    return Requantise(name, whole, offset, shift, low, high)


def settle_ties(op: Requantise, slope: np.ndarray, intercept: np.ndarray) -> Requantise:
    """The op that fit_line gave, rounding ties to even if its line is exact and can have any."""
    offset = np.ldexp(intercept + 0.5, op.shift)
    is_exact = (np.abs(np.ldexp(slope, op.shift) - op.multiplier) < 1e-9) & (
        np.abs(offset - np.rint(offset)) < 1e-6
    )
    has_ties = is_exact & (op.multiplier != 0) & (np.rint(offset) % np.gcd(op.multiplier, 1 << op.shift) == 0)
    if not has_ties.any():
        return op
    # An odd offset under an even multiplier keeps the other channels from seeming to tie.
    more = int(op.shift == 0 or not has_ties.all())
    offset = np.where(has_ties, np.rint(offset).astype(np.int64) << more, (op.offset << more) + more)
    return replace(
        op, multiplier=op.multiplier << more, offset=offset, shift=op.shift + more, ties_to_even=True
    )


def round_down(slopes: np.ndarray, bits: int) -> np.ndarray:
    """Slightly gentler slopes that are exact as narrow multipliers with one shift.

    Where the next layer can take any scale, this makes the multipliers' width cost no accuracy.
    """
    least, most = np.log2([slopes.min(), slopes.max()])
    shift = int(max(min(np.ceil(4 - least), np.floor(bits + 4 - most)), np.ceil(1 - least), 0))
    return np.ldexp(np.floor(np.ldexp(slopes, shift)), -shift)
