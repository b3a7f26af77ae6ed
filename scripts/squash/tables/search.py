"""Picks one candidate for each piece, so that the table's columns are simple functions of the address.

Column by column, in a seeded order, it drops every address bit that the remaining choices allow, and keeps
only the choices that agree. What freedom is left at the end goes to accuracy.
"""

import random

import numpy as np

from squash_model.errors import SquashError
from squash_model.units.pieces import Curve, Shape, Table

from .candidates import Candidates, candidates, monotonic

LUT_INPUTS = 4
ZERO_BONUS = 1000  # A column of zeros also removes adder bits, which a column of ones does not.
FREE = -1  # either bit will do


def search(curve: Curve, shape: Shape, pieces: list[Candidates], seed: int) -> Table | None:
    """A monotonic table from the `candidates` of this curve and shape, if there is one."""
    rng = random.Random(seed)
    kept = monotonic(pieces, rng)
    if kept is None:
        return None
    owner = np.concatenate([np.full(len(rows), p.piece) for p, rows in zip(pieces, kept, strict=True)])
    fields = np.concatenate([p.fields[rows] for p, rows in zip(pieces, kept, strict=True)])
    error = np.concatenate([p.error[rows] for p, rows in zip(pieces, kept, strict=True)])

    # Low bits have the most freedom, so they go first, more or less.
    spread, slope_lead = 1 + 9 * rng.random() ** 2, 6 * rng.random() - 2
    columns = [(bit + spread * rng.random(), bit, [0]) for bit in range(curve.out_frac - 1 + shape.guard)]
    columns += [(bit - slope_lead + spread * rng.random(), bit, [1, 2]) for bit in range(shape.slope_w)]
    for _, bit, parts in sorted(columns):
        bits = fields[:, parts] >> bit & 1
        counts = [np.bincount(2 * owner + column, minlength=2 * len(pieces)) for column in bits.T]
        votes = np.stack(counts, 1).reshape(-1, 2, len(parts)).swapaxes(0, 1)  # [bit, piece, part]
        if len(parts) == 2:
            votes = np.stack([shape.by_address(side) for side in votes])
        votes = np.where(votes > 0, np.frexp(votes)[1], -np.inf)
        wanted = _simplest(votes.reshape(2, *[2] * (shape.piece_w + len(parts) - 1)), rng).ravel()
        for column, want in zip(
            bits.T, shape.by_piece(wanted).T if len(parts) == 2 else [wanted], strict=True
        ):
            agrees = np.isfinite(error) & (column == want[owner])
            possible = np.bincount(owner[agrees], minlength=len(pieces)) > 0
            error = np.where(agrees | ~possible[owner], error, np.inf)
        left = np.isfinite(error)
        owner, fields, error = owner[left], fields[left], error[left]

    order = np.lexsort((np.round(error, 3), owner))
    chosen = fields[order[np.unique(owner[order], return_index=True)[1]]]
    return Table(curve, shape, seed, chosen[:, 0], chosen[:, 1:])


def repeat(table: Table) -> Table:
    """What the search finds from this table's shape and seed alone."""
    pieces = candidates(table.curve, table.shape)
    if found := pieces and search(table.curve, table.shape, pieces, table.seed):
        return found
    raise SquashError(f"table {table.curve.key} cannot be built in the shape {tuple(table.shape)}: tune it")


def _simplest(votes: np.ndarray, rng: random.Random, free: bool = True) -> np.ndarray:
    """A column of few address bits. votes[bit, address bits...] is -inf where `bit` is not possible."""
    full = votes.shape[1:]
    shuffled = rng.random() < 0.5
    for axis in sorted(range(1, votes.ndim), key=lambda axis: rng.random() if shuffled else axis):
        merged = votes.sum(axis, keepdims=True)
        if np.isfinite(merged.max(0)).all():
            votes = merged
    free = free and votes.shape[1:] == full
    support = [axis for axis in range(1, votes.ndim) if votes.shape[axis] > 1]
    if len(support) <= LUT_INPUTS:
        return np.broadcast_to(
            FREE if free else (votes[1] > votes[0] + ZERO_BONUS * (not support)).astype(int), full
        )
    halves = [_simplest(half, rng, free) for half in np.split(votes, 2, support[0])]
    return np.broadcast_to(np.concatenate(halves, support[0] - 1), full)


def cost(table: Table) -> float:
    """About how many LUT4 the table takes."""
    seen: set[tuple[tuple[int, ...], bytes]] = set()

    def luts(column: np.ndarray) -> float:
        for axis in range(column.ndim):
            if column.shape[axis] > 1 and not np.diff(column, axis=axis).any():
                column = np.split(column, 2, axis)[0]
        support = [axis for axis in range(column.ndim) if column.shape[axis] > 1]
        key = column.shape, (column ^ column.flat[0]).tobytes()
        if len(support) < 2 or key in seen:
            return 0.3 * len(support)
        seen.add(key)
        if len(support) <= LUT_INPUTS:
            return 0.6 if len(support) == 2 else 1
        return 1 + sum(map(luts, np.split(column, 2, support[0])))

    total = 0.0
    for words, width in (
        (table.values, table.value_w),
        (table.shape.by_address(table.slopes), table.shape.slope_w),
    ):
        cube = words.reshape([2] * (words.size.bit_length() - 1))
        total += sum(luts(cube >> bit & 1) for bit in range(width))
        used = int(np.bitwise_or.reduce(words.ravel()))
        total -= (used & -used).bit_length()
    return total
