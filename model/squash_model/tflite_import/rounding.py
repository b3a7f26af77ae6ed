"""How LiteRT's reference kernels scale an integer. Every ratio of scales is worked out in doubles."""

import numpy as np
from numpy.typing import ArrayLike

_ADD_BITS = 20  # the fraction bits that ADD and SUB give their inputs


def fixed_point(ratio: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """A 31-bit multiplier and an exponent: ratio = multiplier x 2**(exponent - 31). A tiny ratio is zero."""
    fraction, power = np.frexp(np.asarray(ratio, np.float64))
    multiplier = np.floor(fraction * 2**31 + 0.5).astype(np.int64)
    carry = multiplier >> 31
    multiplier, exponent = multiplier >> carry, power + carry
    return np.where(exponent < -31, 0, multiplier), np.where(exponent < -31, 0, exponent)


def round_twice(x: np.ndarray, multiplier: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """Convolutions, MUL and MEAN: drop 31 bits with ties upward, then the rest with ties away from zero."""
    left, right = np.maximum(exponent, 0), np.maximum(-exponent, 0)
    high = ((x << left) * multiplier + 2**30) >> 31
    return (high + ((1 << right) >> 1) - ((high < 0) & (right > 0))) >> right


def round_away(x: np.ndarray) -> np.ndarray:
    """The nearest integer, with ties away from zero. FULLY_CONNECTED rounds its product in doubles so."""
    return (np.trunc(x) + np.trunc(2 * np.fmod(x, 1))).astype(np.int64)


def mean_fixed_point(ratio: float, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """MEAN divides the multiplier by the count of cells, and truncates it."""
    multiplier, exponent = fixed_point(ratio)
    shift = np.minimum(cells.bit_length() - 1, 31 + exponent)
    return (multiplier << shift) // cells, exponent - shift


def add_term(x: np.ndarray, scale: float, largest: float) -> np.ndarray:
    """ADD and SUB first bring each input, less its zero point, to a fine step that both share."""
    return round_twice(x << _ADD_BITS, *fixed_point(scale / (2 * largest)))


def add_ratio(largest: float, output_scale: float) -> float:
    """That shared step, in the output's steps."""
    return 2 * largest / (2**_ADD_BITS * output_scale)
