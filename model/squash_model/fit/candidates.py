"""The slopes, bends and values with which a piece stays inside its corridor, bit-exactly."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ..units import piecewise
from .corridor import Corridor

_SAMPLES = 16  # codes of a piece to which its polynomial is fitted
_AT_ONCE = 1 << 20  # products
_LARGEST = 1 << 27  # slope or bend, so that products fit in 32 bits


class Arithmetic(NamedTuple):
    guard: int
    terms: int
    bends: int


class Candidates(NamedTuple):
    """Some pieces' choices. Each array but `pieces` is [pieces, choices]."""

    pieces: np.ndarray  # which of those asked for
    slope: np.ndarray
    bend: np.ndarray
    slope_w: np.ndarray  # the SLOPE_W that the choice needs
    low: np.ndarray  # the least and the greatest value that go with it: none if low > high
    high: np.ndarray
    best: np.ndarray  # the value that would centre the error
    spread: np.ndarray  # the error's variance


def candidates(
    corridor: Corridor, arithmetic: Arithmetic, window: int, size: int, pieces: np.ndarray, reach: int
) -> Iterator[Candidates]:
    """The choices up to `reach` from the best polynomial, for pieces of 2**size codes.

    A piece is known by its first code >> size. Hopeless ones are left out.
    """
    guard, terms, bends = arithmetic
    points, projection = _basis(size, quadratic=bends > 0 and size >= max(window - 2, 2))
    codes = (pieces << size)[:, None] + points
    ideal = corridor.ideal(codes)
    _, linear, square = projection @ ideal.T
    u = (2 * points + 1) / 2**size - 1
    misfit = np.ptp(ideal - linear[:, None] * u - square[:, None] * u**2, axis=1)
    # From the piece's own coordinate u to the window's t = middle + u / zoom.
    zoom, unused = 2.0 ** (window - size), (1 - 2.0 ** min(window - terms, 0)) / 2**window
    middle = (2 * (pieces % (1 << window - size)) + 1) / zoom - 1 - unused
    slope = np.floor((linear - 2 * square * zoom * middle) * zoom * 2**guard / 2).astype(np.int64)
    bend = np.floor(square * zoom**2 * 2**guard / 4).astype(np.int64)
    hopeful = np.flatnonzero((misfit < 2) & (np.abs(slope) + 4 * np.abs(bend) < _LARGEST))

    near = np.arange(-reach, reach + 1)
    slope_steps, bend_steps = (each.ravel() for each in np.meshgrid(near, near if bends else 0))
    if not terms:
        slope, slope_steps = 0 * slope, np.zeros(1, int)
        bend_steps = slope_steps
    count = max(_AT_ONCE // (len(slope_steps) << terms), 1)
    for start in range(0, len(hopeful), count):
        some = hopeful[start : start + count]
        positions, low, high = _cells(corridor, terms, window, size, pieces[some])
        possible = (low <= high).all(0)
        if not possible.any():
            continue
        some, positions = some[possible], positions[:, possible]
        low, high = corridor.guarded(low[:, possible], high[:, possible], guard)
        slopes, bent = (
            (slope[some, None] + slope_steps).astype(np.int32),
            (bend[some, None] + bend_steps).astype(np.int32),
        )
        products, slope_w = _products(slopes, bent, arithmetic)
        column = np.arange(len(some))
        sampled = products[_position(codes[some].T, terms, window), column]
        products = products[positions, column]
        # About the first sample, the bounds fit in 32 bits too.
        origin = (ideal[some, 0] * 2**guard).astype(np.int64)
        low, high = (
            (bound - origin).clip(-1 << 30, 1 << 30).astype(np.int32)[..., None] for bound in (low, high)
        )
        residue = (ideal[some].T[..., None] + 1 / 2) * 2**guard - 1 / 2 - sampled
        yield Candidates(
            some,
            slopes,
            bent,
            slope_w,
            (low - products).max(0) + origin[:, None],
            (high - products).min(0) + origin[:, None],
            residue.mean(0),
            residue.var(0),
        )


@cache
def jitter(arithmetic: Arithmetic) -> tuple[int, int]:
    """The least and the greatest product of a piece with no slope and no bend."""
    zero = np.zeros((1, 1), np.int32)
    products = _products(zero, zero, arithmetic)[0]
    return int(products.min()), int(products.max())


def signed_width(numbers: np.ndarray) -> np.ndarray:
    return np.frexp(np.maximum(numbers, ~numbers))[1] + 1


@cache
def _basis(size: int, quadratic: bool) -> tuple[np.ndarray, np.ndarray]:
    """Chebyshev's points in a piece, and the matrix that fits a nearly minimax polynomial to them."""
    angles = (np.arange(_SAMPLES) + 1 / 2) * np.pi / _SAMPLES
    points = np.rint((1 - np.cos(angles)) / 2 * (2**size - 1)).astype(np.int64)
    degree = min(1 + quadratic, 2**size - 1)
    projection = np.zeros((3, _SAMPLES))
    projection[: degree + 1] = np.linalg.pinv(
        np.vander((2 * points + 1) / 2**size - 1, degree + 1, increasing=True)
    )
    return points, projection


def _position(codes: np.ndarray, terms: int, window: int, below: int = 0) -> np.ndarray:
    """Where the products of these codes lie, among those that `_products` gives."""
    if not terms:
        return np.zeros_like(codes)
    return piecewise.gray(((codes + below << terms) - below) >> window & (1 << terms) - 1, terms)


def _cells(
    corridor: Corridor, terms: int, window: int, size: int, pieces: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[cells, pieces]: each position that a piece has, and the bounds over the codes that share it."""
    cell = min(max(window - terms, 0), size)
    index = (pieces << size - cell) + np.arange(1 << size - cell)[:, None]
    if window >= terms:
        low, high = corridor.over(cell)
        return _position(index << cell, terms, window), low[index], high[index]
    positions = np.concatenate([_position(index, terms, window, side) for side in range(len(corridor.low))])
    return positions, np.concatenate(corridor.low[:, index]), np.concatenate(corridor.high[:, index])


def _products(slope: np.ndarray, bend: np.ndarray, arithmetic: Arithmetic) -> tuple[np.ndarray, np.ndarray]:
    """[positions, pieces, choices] in the order of the Gray code, and the SLOPE_W that each choice needs.

    Each digit has an axis of its own, so the rows below it are worked out only once.
    """
    _, terms, bends = arithmetic
    if not terms:
        return np.zeros((1, *slope.shape), np.int32), np.ones(slope.shape, int)
    flips = [np.array([0, -1], np.int32).reshape(2, *[1] * (terms - digit)) for digit in range(terms)]
    slopes, bent = slope.ravel(), bend.ravel()
    widths = [
        signed_width(term).reshape(-1, slope.size).max(0) + i
        for i, term in enumerate(piecewise.terms(slopes, bent, flips, bends))
    ]
    slope_w = np.max([*widths, signed_width(bent) + 1], 0).clip(terms)
    products = piecewise.product(slopes, bent, flips, bends)
    return products.reshape(-1, *slope.shape), slope_w.reshape(slope.shape)
