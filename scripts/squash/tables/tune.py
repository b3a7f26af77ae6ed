"""Chooses each table's shape and seed: by an estimate of area, and then by synthesis."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from squash_model.units.pieces import Curve, Shape, Table
from squash_tb.dut import Dut

from ..synthesis import area
from .candidates import Candidates, candidates
from .search import cost, search
from .writer import files

CURVES = [Curve(False, bits) for bits in range(7, 18)] + [Curve(True, bits) for bits in range(8, 17)]
_TRIAL_SEEDS = 4  # for a shape to show its promise
_CLOSE = 1.06  # Shapes within this factor of the best get the whole search.


def tune(curve: Curve, seeds: int, syntheses: int) -> Table:
    """The smallest on iCE40 of the `syntheses` most promising tables from `seeds` seeds a shape."""
    trials = []
    for shape, pieces in _shapes(curve):
        trials.append((min(map(_estimate, _tables(curve, shape, pieces, _TRIAL_SEEDS))), shape, pieces))
    limit = _CLOSE * min(trial[0] for trial in trials)
    close = [(shape, pieces) for luts, shape, pieces in trials if luts <= limit]
    tables = [table for shape, pieces in close for table in _tables(curve, shape, pieces, seeds)]
    distinct = {table.bits(): table for table in reversed(tables)}.values()
    best = sorted(distinct, key=_estimate)[:syntheses]
    return min(best, key=_luts) if len(best) > 1 else best[0]


def _tables(curve: Curve, shape: Shape, pieces: list[Candidates], seeds: int) -> list[Table]:
    return [table for seed in range(seeds) if (table := search(curve, shape, pieces, seed))]


def _shapes(curve: Curve) -> Iterator[tuple[Shape, list[Candidates]]]:
    """For the two fewest numbers of pieces that can work, the smallest multiplier that does."""
    zones = next(count for count in itertools.count(2) if curve.steps(np.array(2.0 * count)) < 3)
    steepest = 1 / (6 * math.sqrt(3)) if curve.derivative else 1 / 4
    found = 0
    for piece_w in itertools.count(max(zones - 1, 2, (curve.out_frac - 3) // 2)):
        shapes = []
        for guard, frac in itertools.product(range(2, 7), range(curve.out_frac - 3, curve.out_frac + 1)):
            # A slope is a quarter of the fall over a piece. The derivative falls most in its second zone.
            largest = steepest * (1 + 0.7 * curve.derivative) * 2 ** (curve.out_frac + guard - piece_w)
            shapes.append(Shape(zones, piece_w, frac + 2 - piece_w, guard, math.ceil(math.log2(largest)) + 1))
        for shape in sorted(shapes, key=_datapath):
            if not 2 <= shape.terms <= shape.slope_w < curve.out_frac + shape.guard:
                continue
            if (pieces := candidates(curve, shape)) and search(curve, shape, pieces, 0):
                yield shape, pieces
                found += 1
                break
        if found == 2:
            return


def _datapath(shape: Shape) -> int:
    """About how many LUT4 the multiplier and its shifter take."""
    return sum(shape.slope_w - row + shape.zones // 2 for row in range(shape.terms))


def _estimate(table: Table) -> float:
    return cost(table) + _datapath(table.shape)


def _luts(table: Table) -> int:
    parameters = {"DERIVATIVE": int(table.curve.derivative), "OUT_FRAC": table.curve.out_frac}
    return area(Dut("sq_precise", parameters, texts=files([table])), "ice40").luts
