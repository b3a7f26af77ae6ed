"""Picks one candidate for each piece, so that the table's columns are simple functions of the address."""

import random

import numpy as np

from squash_model.errors import SquashError
from squash_model.fit.columns import Choices, simplest, table_luts, trailing_zeros
from squash_model.units.pieces import Curve, Shape, Table

from .candidates import Candidates, candidates, monotonic


def search(curve: Curve, shape: Shape, pieces: list[Candidates], seed: int) -> Table | None:
    """A monotonic table from the `candidates` of this curve and shape, if there is one."""
    rng = random.Random(seed)
    kept = monotonic(pieces, rng)
    if kept is None:
        return None
    owner = np.concatenate([np.full(len(rows), p.piece) for p, rows in zip(pieces, kept, strict=True)])
    fields = np.concatenate([p.fields[rows] for p, rows in zip(pieces, kept, strict=True)])
    error = np.concatenate([p.error[rows] for p, rows in zip(pieces, kept, strict=True)])
    choices = Choices(owner, fields, error)

    # Low bits have the most freedom, so they go first, more or less.
    spread, slope_lead = 1 + 9 * rng.random() ** 2, 6 * rng.random() - 2
    columns = [(bit + spread * rng.random(), bit, [0]) for bit in range(curve.out_frac - 1 + shape.guard)]
    columns += [(bit - slope_lead + spread * rng.random(), bit, [1, 2]) for bit in range(shape.slope_w)]
    for _, bit, parts in sorted(columns):
        votes = np.stack([choices.votes(part, bit, len(pieces)) for part in parts], 2)  # [bit, piece, part]
        if len(parts) == 2:
            wanted = shape.by_piece(simplest(np.stack([shape.by_address(side) for side in votes]), rng)).T
        else:
            wanted = simplest(votes, rng)[None]
        for part, want in zip(parts, wanted, strict=True):
            choices = choices.agreeing(part, bit, want)
    chosen = choices.most_accurate()
    return Table(curve, shape, seed, chosen[:, 0], chosen[:, 1:])


def repeat(table: Table) -> Table:
    """What the search finds from this table's shape and seed alone."""
    pieces = candidates(table.curve, table.shape)
    if found := pieces and search(table.curve, table.shape, pieces, table.seed):
        return found
    raise SquashError(f"table {table.curve.key} cannot be built in the shape {tuple(table.shape)}: tune it")


def cost(table: Table) -> float:
    """About how many LUT4 the table takes."""
    slopes = table.shape.by_address(table.slopes)
    luts = table_luts((table.values, table.value_w), (slopes, table.shape.slope_w))
    return luts - trailing_zeros(table.values) - trailing_zeros(slopes)
