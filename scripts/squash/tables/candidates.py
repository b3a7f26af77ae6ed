"""Every centre value and pair of slopes with which a linear piece stays within one step of its curve."""

import random
from dataclasses import dataclass

import numpy as np

from squash_model.units.pieces import Curve, Shape


@dataclass(frozen=True)
class Candidates:
    """One piece's choices, one a row."""

    piece: int
    fields: np.ndarray  # [choices, 3]: the value and the two slopes
    first: np.ndarray  # the result at the piece's near end
    last: np.ndarray  # and at its far end
    error: np.ndarray  # the distance from the best straight lines, in no particular unit


def candidates(curve: Curve, shape: Shape) -> list[Candidates] | None:
    """The choices of each piece, in order of |x|, or None if some piece has none.

    The hardware ignores the low bits of x, so each position must suit the whole interval that it stands for.
    """
    found = []
    positions = np.arange(1 << shape.terms).reshape(2, -1)
    start = 0
    while (zone := start >> shape.offset_w) < shape.zones:
        stride = 1 << min(zone, shape.zones - 2)
        edges = start + stride * np.arange(positions.size + 1)
        piece = int(shape.locate(edges[:1])[0][0])
        choices = _for_piece(curve, shape, piece, edges / 2 ** (shape.offset_w - 1), positions)
        if not len(choices.fields):
            return None
        found.append(choices)
        start = int(edges[-1])
    return found


def _for_piece(
    curve: Curve, shape: Shape, piece: int, edges: np.ndarray, positions: np.ndarray
) -> Candidates:
    true = curve.steps(edges)
    lowest, highest = np.floor(true[:-1]).astype(int), np.ceil(true[1:]).astype(int)  # so exact at x = 0
    if not curve.derivative:  # The table holds one step less: see sq_precise.
        true, lowest, highest = true - 1, np.maximum(lowest, 1) - 1, highest - 1
    step = 1 << shape.guard
    lowest, highest = lowest.reshape(2, -1) * step, (highest.reshape(2, -1) + 1) * step - 1
    knots = true[:: positions.shape[1]] * step
    ideal = (knots[:-1] - knots[1:]) / 2

    slopes, products, least, most = [], [], [], []
    for half in (0, 1):
        near, reach = int(ideal[half]), step // 2 + shape.terms // 2
        slopes.append(np.arange(max(near - reach, 1), min(near + reach, 1 << (shape.slope_w - 1)) + 1))
        products.append(shape.product(slopes[half][:, None], positions[half]))
        least.append((lowest[half] - products[half]).max(1))
        most.append((highest[half] - products[half]).min(1))
    low, high = np.maximum.outer(*least), np.minimum.outer(*most)
    near_half, far_half, offset = np.nonzero((high - low)[..., None] >= np.arange(2 * step))
    value = low[near_half, far_half] + offset
    fields = np.stack([value, slopes[0][near_half], slopes[1][far_half]], 1)
    ends = np.stack([value + products[0][near_half, 0], value, value + products[1][far_half, -1]], 1)
    error = np.square(ends - step / 2 - knots).sum(1)
    return Candidates(piece, fields, ends[:, 0] >> shape.guard, ends[:, 2] >> shape.guard, error)


def monotonic(pieces: list[Candidates], rng: random.Random) -> list[np.ndarray] | None:
    """For each piece, the rows that cannot step backwards from any row kept for its neighbours.

    A level is fixed at each joint, which the piece before must end at or above and the piece after must
    start at or below. Dynamic programming finds the levels that keep about the most choices.
    """
    best: dict[int, tuple[float, list[np.ndarray]]] = {1 << 30: (0.0, [])}
    for choices in pieces:
        paths, best = best, {}
        for level in range(choices.last.min(), choices.last.max() + 1):
            for before, (score, kept) in paths.items():
                rows = np.flatnonzero((choices.first <= before) & (choices.last >= level))
                total = score + len(rows).bit_length() + rng.random()
                if len(rows) and (level not in best or total > best[level][0]):
                    best[level] = total, [*kept, rows]
    return max(best.values(), key=lambda path: path[0])[1] if best else None
