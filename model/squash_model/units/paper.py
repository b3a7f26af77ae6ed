"""The two papers' functions in floating point, as they write them, and the figures that they print."""

import numpy as np

LEVELS = (1, 2, 3, 4)
SIGMOID_DEPTH = {1: 0.30895, 2: 0.28094, 3: 0.26588, 4: 0.26380}
DEPTH_B = {1: 0.11266, 2: 0.10150, 3: 0.09634, 4: 0.09547}
M, N = 0.096225, 0.293391  # The derivative's tangents are n - m|x|.
DEPTH_A = 2 * (N - 1 / 4)

# The CRI paper's tables 1 and 2, as (average, max) by level.
ERRORS = {
    "cri_sigmoid": {
        1: (1.20e-2, 3.78e-2),
        2: (9.21e-3, 2.45e-2),
        3: (8.48e-3, 2.06e-2),
        4: (8.41e-3, 1.97e-2),
    },
    "cri_derivative": {
        1: (4.91e-3, 1.43e-2),
        2: (3.67e-3, 9.56e-3),
        3: (3.40e-3, 8.09e-3),
        4: (3.31e-3, 7.79e-3),
    },
}


def grid(points: int = 10**6) -> np.ndarray:
    """The inputs over which the CRI paper measures its errors."""
    return np.linspace(-8, 8, points)


def cri_sigmoid(x: np.ndarray, q: int, depth: float | None = None) -> np.ndarray:
    """The loop runs on the negative half axis; the other half is its mirror image."""
    depth = SIGMOID_DEPTH[q] if depth is None else depth
    g, h = np.zeros_like(x), (1 - np.abs(x) / 2) / 2
    for _ in range(q):
        g, h = np.maximum(g, h), (g + h + depth) / 2
        depth /= 4
    g = np.maximum(g, h)
    return np.where(x < 0, g, 1 - g)


def cri_derivative(x: np.ndarray, q: int, depth_b: float | None = None) -> np.ndarray:
    """`h` rounds the two lower corners and `h_top`, the paper's h', the peak."""
    depth_a, depth_b = DEPTH_A, DEPTH_B[q] if depth_b is None else depth_b
    x = np.clip(x, -64, 64)  # Flat out here, where the tangents' sum would lose its digits.
    h, dg, h_top = np.zeros_like(x), M * x + N, -M * x + N
    for _ in range(q):
        lower = np.minimum(dg, h_top)
        h_top = (dg + h_top - depth_a) / 2
        dg, h = np.maximum(lower, h), (lower + h + depth_b) / 2
        depth_a, depth_b = depth_a / 4, depth_b / 4
    return np.maximum(np.minimum(dg, h_top), h)


def cri_tanh(x: np.ndarray, q: int) -> np.ndarray:
    return 2 * cri_sigmoid(2 * x, q) - 1


def shift_tanh(x: np.ndarray) -> np.ndarray:
    """x up to 1/2, then x/2 + 1/4 up to 3/2, then 1; odd."""
    return (np.clip(x, -1 / 2, 1 / 2) + np.clip(x, -3 / 2, 3 / 2)) / 2
