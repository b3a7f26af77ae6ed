"""The bit-exact twins of the CRI units: the paper's loop in the difference form of sq_cri_pass."""

import numpy as np

from . import paper
from .align import align, fold
from .record import Sizes


def _fixed(constant: float, frac: int) -> int:
    return ((round(constant * 10**6) << frac) + 500_000) // 10**6


def _passes(gap: np.ndarray, above: np.ndarray, live: np.ndarray, depths: list) -> np.ndarray:
    """The sum of max(h - g, 0) over the start and every pass. `gap` is |h - g|, doubled in each pass."""
    total = np.where(live & above, gap, 0)
    for depth in depths:
        gap, above = fold(gap - depth), gap < depth
        total = 2 * total + 1 + np.where(live & above, gap, 0)
    return total >> len(depths)


def sigmoid(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    _, in_frac, out_frac, q = sizes
    frac = max(out_frac + 1, 6)
    quarter_x, beyond = align(codes, in_frac, frac, frac - 2)
    excess = fold(quarter_x) - (1 << (frac - 1))
    depths = [_fixed(paper.SIGMOID_DEPTH[q], frac - i) for i in range(q)]
    g = _passes(fold(excess), excess < 0, ~beyond, depths)
    return np.where(codes < 0, g, (1 << frac) - 1 - g) >> (frac - out_frac)


def tanh(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    return sigmoid(codes, sizes.as_sigmoid()) - (1 << sizes.out_frac)


def derivative(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    _, in_frac, out_frac, q = sizes
    frac = max(out_frac + 2, 8)
    eighth_x, beyond = align(codes, in_frac, frac, frac - 3)
    magnitude = fold(eighth_x)
    peak = magnitude < 1 << (frac - 3)
    overshoot = paper.N - 1 / 4
    product = (magnitude * _fixed(paper.M, frac + 2)) >> (frac - 1)
    excess = product - np.where(peak, _fixed(overshoot, frac), _fixed(paper.N, frac))
    depths = [
        np.where(peak, _fixed(overshoot, frac - i - 1) * (i < q - 1), _fixed(paper.DEPTH_B[q], frac - i))
        for i in range(q)
    ]
    total = _passes(fold(excess), (excess < 0) != peak, ~beyond, depths)
    dropped = frac - out_frac
    return (np.where(peak, (1 << (frac - 2)) - 1 - total, total) + (1 << (dropped - 1))) >> dropped


def clocks(sizes: Sizes) -> int:
    return sizes.q + 2


def derivative_clocks(sizes: Sizes) -> int:
    """Its multiplier takes a clock for each 1 in the tangents' slope."""
    return _fixed(paper.M, max(sizes.out_frac + 2, 8) + 2).bit_count() + sizes.q + 3


def luts(out_frac: int, q: int) -> float:
    return (q + 2) * (2.0 * out_frac + 6)
