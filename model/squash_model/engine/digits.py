"""Weights as sums of signed powers of two."""

import numpy as np


def signed_digits(weights: np.ndarray) -> np.ndarray:
    """Digits of -1, 0 and 1 on a new first axis, lowest first, as few of them non-zero as can be.

    Where plain binary needs no more digits than the canonical form it is used, since its terms lie closer
    together and so make narrower sums.
    """
    size = np.abs(weights.astype(np.int64))
    half, triple = size >> 1, size + (size >> 1)
    up, down = triple & (triple ^ half), half & (triple ^ half)
    plain = np.bitwise_count(size) <= np.bitwise_count(up | down)
    up, down = np.where(plain, size, up), np.where(plain, 0, down)
    places = range(max(int(up.max(initial=0)).bit_length(), 1))
    digits = [((up >> place & 1) - (down >> place & 1)) * np.sign(weights) for place in places]
    return np.array(digits, np.int8)
