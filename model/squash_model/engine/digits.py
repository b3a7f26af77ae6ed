"""Weights as sums of signed powers of two."""

import numpy as np


def signed_digits(weights: np.ndarray) -> np.ndarray:
    """Digits of -1, 0 and 1 on a new first axis, lowest first, as few of them non-zero as can be.

    Where plain binary needs no more digits than the canonical form it is used, since its terms lie closer
    together and so make narrower sums.
    """
    used = weights != 0  # A grouped layer's are mostly zeros.
    size = np.abs(weights[used].astype(np.int64))
    half, triple = size >> 1, size + (size >> 1)
    up, down = triple & (triple ^ half), half & (triple ^ half)
    canonical, binary = up | down, size
    while (both := (canonical != 0) & (binary != 0)).any():  # Strike out a digit of each at a time.
        canonical, binary = canonical & (canonical - both), binary & (binary - both)
    plain = binary == 0
    up, down = np.where(plain, size, up), np.where(plain, 0, down)
    places = range(max(int(up.max(initial=0)).bit_length(), 1))
    digits = np.zeros((len(places), *weights.shape), np.int8)
    for place in places:
        digits[place][used] = ((up >> place & 1) - (down >> place & 1)) * np.sign(weights[used])
    return digits
