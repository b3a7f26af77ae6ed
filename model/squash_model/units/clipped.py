"""The bit-exact twins of the units that only clip and shift: sq_shift_tanh and sq_relu."""

import numpy as np

from .align import align
from .record import Sizes


def shift_tanh(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    _, in_frac, out_frac, _ = sizes
    frac = out_frac + 2
    x, _ = align(codes, in_frac, frac + 1, frac)
    if in_frac > frac:  # One bit stands for all the dropped ones, which can only break a tie.
        x |= (codes << max(64 - (in_frac - frac), 0)) != 0
    half = 1 << (frac - 1)
    eighths = np.clip(x, -half, half) + np.clip(x, -3 * half, 3 * half)
    largest = (1 << out_frac) - 1
    return np.clip((eighths + 3 + ((eighths >> 3) & 1)) >> 3, -largest, largest)


def relu(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    return np.maximum(align(codes, sizes.in_frac, sizes.out_frac, sizes.out_frac)[0], 0)


def luts(out_frac: int, q: int) -> float:
    return 4.0 * out_frac + 6
