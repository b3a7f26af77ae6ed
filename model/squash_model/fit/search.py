"""Searches the recipes, the most promising first, and then the words of the best ones' tables."""

import heapq
import itertools
import random
from collections.abc import Iterator

import numpy as np

from ..fixed import QFormat
from ..units.piecewise import Piecewise, Shape
from . import area
from .candidates import candidates, signed_width
from .columns import Choices, simplest
from .corridor import Corridor
from .zones import MOST_PIECES, Cutter, Layout, Recipe

MOST_TABLE_BITS = 65_536  # the longest vector that every Verilog tool must take
_WIDEST_SLOPE = 28


def search(corridors: list[Corridor], source: QFormat, result: QFormat, effort: float = 1) -> list[Piecewise]:
    """Some units that keep to one of the corridors, the smallest by estimate first; none if it is too rough.

    The result depends only on the arguments. An effort of 1 takes a few seconds.
    """
    units = []
    for layout in _layouts(corridors, result, effort)[: round(5 * effort) + 1]:
        corridor = corridors[layout.recipe.corridor]
        choices = _choices(corridor, layout)
        for seed in range(max(round(effort * 128 / max(len(layout.table), 16)), 1)):
            table = _words(choices, layout, random.Random(seed))
            shape = _shape(layout.recipe, table)
            units.append(Piecewise(source, result, corridor.form, shape, tuple(layout.zones), table))
    return sorted(units, key=area.luts)


def _layouts(corridors: list[Corridor], result: QFormat, effort: float) -> list[Layout]:
    cutter, budget = Cutter(corridors), 4e9 * effort
    found: dict[tuple, tuple[float, Layout]] = {}
    tried: set[Recipe] = set()
    queue: list[tuple[float, Recipe]] = []
    best = float(MOST_PIECES)

    def attempt(recipe: Recipe) -> None:
        nonlocal best
        corridor = corridors[recipe.corridor]
        if recipe in tried or not _is_legal(recipe, corridor):
            return
        tried.add(recipe)
        layout = cutter.layout(recipe, min(round(best * (0.75 if recipe.terms else 6)) + 16, MOST_PIECES))
        if not layout:
            return
        shape = _shape(layout.recipe, layout.table)
        if max(shape.value_w, shape.slope_w) << (len(layout.table) - 1).bit_length() > MOST_TABLE_BITS:
            return
        cost = area.logic(corridor.form, shape, layout.zones, result) + area.rough_tables(layout.table, shape)
        cutter.work += 300_000 + 20_000 * len(layout.zones)
        best = min(best, cost)
        heapq.heappush(queue, (cost, layout.recipe))
        found.setdefault((layout.recipe._replace(grain=0), tuple(layout.zones)), (cost, layout))

    for recipe in _seeds(corridors, result):
        if cutter.work < budget or not found:
            attempt(recipe)
    budget += cutter.work / 2
    while queue and cutter.work < budget:
        cost, recipe = heapq.heappop(queue)
        if cost > 1.3 * best + 10:
            break
        for neighbour in _neighbours(recipe, len(corridors)):
            attempt(neighbour)
    return [layout for _, layout in sorted(found.values(), key=lambda each: each[0])]


def _seeds(corridors: list[Corridor], result: QFormat) -> Iterator[Recipe]:
    """A spread of arithmetic for each corridor, with windows of any width. The likeliest come first."""
    bits = min(result.width, corridors[0].form.width + 1)
    likeliest = sorted(range(2, min(bits + 2, 17)), key=lambda terms: abs(terms - 0.6 * bits))
    for terms in [*likeliest[:2], 0, *likeliest[2:]]:
        for number, corridor in enumerate(corridors):
            form = corridor.form
            if not terms:
                for grain in range(min(form.width, 12) + 1):
                    yield Recipe(number, form.ramp_guard, 0, 0, 1, 0, 0, grain)
                continue
            guard = max(terms.bit_length() + (terms > 10), form.ramp_guard)
            for bends in sorted({0, terms // 3}, reverse=True):
                for narrowest in (terms - 1 + corridor.between_codes, 1):
                    yield Recipe(number, guard, terms, bends, _WIDEST_SLOPE, narrowest, form.width, 0)


def _neighbours(recipe: Recipe, corridors: int) -> Iterator[Recipe]:
    for number in range(corridors):
        yield recipe._replace(corridor=number)
    moves = ["guard slope_w", "terms", "terms slope_w", "bends", "slope_w", "narrowest", "widest", "grain"]
    moves += ["narrowest slope_w", "narrowest widest terms slope_w", "narrowest widest terms slope_w bends"]
    moves += ["narrowest terms slope_w", "grain grain"]
    for move, step in itertools.product(moves, (-1, 1)):
        yield Recipe(*(n + step * move.split().count(name) for name, n in recipe._asdict().items()))


def _is_legal(recipe: Recipe, corridor: Corridor) -> bool:
    if min(recipe) < 0 or not corridor.form.ramp_guard <= recipe.guard <= 6:
        return False
    if not recipe.terms:
        return recipe[2:7] == (0, 0, 1, 0, 0)
    return (
        max(2, recipe.bends + 1) <= recipe.terms <= min(recipe.slope_w, 16)
        and max(recipe.terms * corridor.between_codes, 1)
        <= recipe.narrowest
        <= recipe.widest
        <= corridor.form.width
    )


def _shape(recipe: Recipe, table: np.ndarray) -> Shape:
    value_w, _, bend_w = signed_width(table).max(0).tolist()
    shifts = recipe.widest - recipe.narrowest
    return Shape(*recipe.arithmetic, recipe.narrowest, shifts, value_w, recipe.slope_w, bend_w)


def _choices(corridor: Corridor, layout: Layout) -> Choices:
    """Every value, slope and bend that each piece may have, within the widths of the first choice."""
    recipe, step = layout.recipe, 1 << layout.recipe.guard
    reach = max(min(step // 2, 6 if recipe.bends else 12, 2048 // len(layout.table)), 2)
    # Each row: piece, slope, bend, the least and the greatest value, the best value, the error's variance.
    rows = [np.array([[piece, 0, 0, *values, 0]]) for piece, values in layout.constants.items()]
    for first, size, piece_size, piece in layout.curved:
        pieces = (first >> piece_size) + np.arange(1 << size - piece_size)
        for found in candidates(
            corridor, recipe.arithmetic, recipe.window(piece_size), piece_size, pieces, reach
        ):
            columns = piece + found.pieces[:, None], *found[1:3], *found[4:]
            fits = (found.low <= found.high) & (found.slope_w <= recipe.slope_w)
            rows.append(np.stack(np.broadcast_arrays(*columns), -1)[fits])
    *whole, best, spread = np.concatenate(rows).T
    word, slope, bend, low, high = np.array(whole, np.int64)
    limit = 1 << _shape(recipe, layout.table).value_w - 1
    value = np.clip(np.rint(best).astype(np.int64), low, high)[:, None] + np.arange(-step, step + 1)
    row, column = np.nonzero(
        (low.clip(-limit)[:, None] <= value) & (value <= high.clip(None, limit - 1)[:, None])
    )
    value = value[row, column]
    return Choices(
        word[row], np.stack([value, slope[row], bend[row]], 1), spread[row] + (value - best[row]) ** 2
    )


def _words(choices: Choices, layout: Layout, rng: random.Random) -> np.ndarray:
    """The whole table. Low bits have the most freedom, so they are settled first, more or less."""
    used, widths = len(layout.table), signed_width(choices.fields).max(0)
    table = np.zeros((max(1 << (used - 1).bit_length(), 2), 3), np.int64)
    spread, leads = 1 + 5 * rng.random() ** 2, [0, 4 * rng.random() - 2, 4 * rng.random() - 2]
    order = [
        (bit - leads[field] + spread * rng.random(), field, bit)
        for field in range(3)
        for bit in range(widths[field])
    ]
    for _, field, bit in sorted(order):
        votes = choices.votes(field, bit, len(table))
        votes[:, used:] = 0
        wanted = simplest(votes, rng)
        choices = choices.agreeing(field, bit, wanted)
        table[:, field] |= (wanted == 1).astype(np.int64) << bit
    table[:used] = choices.most_accurate()
    spare = 64 - signed_width(table[:used]).max(0)
    return table << spare >> spare
