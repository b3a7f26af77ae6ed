"""The bit-exact twins of sq_sigmoid, sq_tanh and sq_sigmoid_derivative."""

import math

import numpy as np

from .align import align, fold
from .pieces import Curve, Table, shipped
from .record import Sizes


def sigmoid(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    tail = _tail(Curve(False, sizes.out_frac), codes, sizes.in_width, sizes.in_frac)
    return np.where(codes < 0, tail, (1 << sizes.out_frac) - np.maximum(tail, 1))


def tanh(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    return sigmoid(codes, sizes.as_sigmoid()) - (1 << sizes.out_frac)


def derivative(codes: np.ndarray, sizes: Sizes) -> np.ndarray:
    return _tail(Curve(True, sizes.out_frac), codes, sizes.in_width, sizes.in_frac)


def clocks(sizes: Sizes, derivative: bool = False) -> int:
    curve = Curve(derivative, sizes.out_frac)
    by_lookup = _lookup(curve, sizes.in_width, sizes.in_frac)
    return (2 if by_lookup else 3 + shipped()[curve].shape.terms // 2) + (not derivative)


def luts(out_frac: int, q: int) -> float:
    return 13 * 1.27**out_frac


def _lookup(curve: Curve, in_width: int, in_frac: int) -> tuple[int, int] | None:
    """The bits and the fraction bits of a plain look-up, where sq_precise.vh chooses one."""
    frac = min(in_frac, curve.out_frac - 2 - curve.derivative)
    whole = min(in_width - 1 - in_frac, (_below_one_step(curve.out_frac + 1) - 1).bit_length())
    width = max(whole + frac, 1)
    most = 7 if curve.out_frac < 13 else 8 if curve.out_frac < 15 else 9
    return None if curve in shipped() and min(width, frac + 3) > most else (width, frac)


def _tail(curve: Curve, codes: np.ndarray, in_width: int, in_frac: int) -> np.ndarray:
    """The curve at |x|, in output steps."""
    lookup = _lookup(curve, in_width, in_frac)
    if not lookup:
        return _by_pieces(shipped()[curve], codes, in_frac)
    width, frac = lookup
    value, beyond = align(codes, in_frac, width, frac)
    magnitude = np.where(beyond, 1 << width, fold(value) if frac < in_frac else np.abs(value))
    points = (np.arange((1 << width) + 1) + (frac < in_frac) / 2) / 2**frac
    return np.floor(curve.steps(points) + 1 / 2).astype(np.int64)[magnitude]


def _by_pieces(table: Table, codes: np.ndarray, in_frac: int) -> np.ndarray:
    curve, shape = table.curve, table.shape
    magnitude = fold(align(codes, in_frac, shape.offset_w + 3, shape.offset_w - 1)[0])
    halves, end = magnitude >> (shape.offset_w - 2), 4 * shape.zones
    skirt = (halves == end) & (_below_one_step(curve.out_frac - 1) > 2 * shape.zones)
    visible = halves < 2 * _below_one_step(curve.out_frac)
    if curve.derivative:
        return np.where(halves < end, table.tail(magnitude), 1 * skirt + visible)
    return np.where(halves < end, table.tail(magnitude), skirt) + visible


def _below_one_step(out_frac: int) -> int:
    """The whole |x| from which either curve is under 2**-out_frac."""
    return math.ceil(out_frac * math.log(2))
