"""The twin of sq_align."""

import numpy as np


def align(codes: np.ndarray, in_frac: int, width: int, frac: int) -> tuple[np.ndarray, np.ndarray]:
    """floor(x * 2**frac) held within a sign and `width` bits, and where it had to be held."""
    limit = 1 << width
    if frac <= in_frac:
        value = codes >> min(in_frac - frac, 63)
    else:
        up = min(frac - in_frac, width + 1)
        value = np.clip(codes, (-limit >> up) - 1, (limit >> up) + 1) << up
    return np.clip(value, -limit, limit - 1), (value < -limit) | (value >= limit)


def fold(value: np.ndarray) -> np.ndarray:
    """The magnitude by ones' complement."""
    return value ^ (value >> 63)
