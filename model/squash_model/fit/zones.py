"""Cuts the codes into zones of equal pieces, each as large as the arithmetic allows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..units.piecewise import Zone
from .candidates import Arithmetic, candidates, jitter
from .corridor import FAR, Corridor

MOST_PIECES, MOST_ZONES = 4096, 1024
_REACH = 2  # Choices further from the best polynomial seldom fit if these do not.
_NO_FIT = (99, 0, 0, 0)


class Recipe(NamedTuple):
    """What the search varies."""

    corridor: int  # which one
    guard: int
    terms: int
    bends: int
    slope_w: int  # at most
    narrowest: int  # window, in bits
    widest: int
    grain: int  # A zone has at least 2**grain pieces: a coarse grain takes more of them, but less to decode.

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.guard, self.terms, self.bends)

    def window(self, size: int) -> int:
        return max(size, self.narrowest) if self.terms else size


class Layout(NamedTuple):
    recipe: Recipe  # with the widths that it really uses
    zones: list[Zone]
    curved: list[Zone]  # those that are not one constant
    constants: dict[
        int, tuple[int, int, float]
    ]  # the other pieces, by number: least, greatest and best value
    table: np.ndarray  # [pieces, 3]: a first choice of value, slope and bend


@dataclass
class Cutter:
    """Remembers every piece that it has tried, and counts the work."""

    corridors: list[Corridor]
    work: int = 0  # in about nanoseconds, but the same on any machine
    _tried: dict[tuple, dict[int, tuple[int, int, int, int]]] = field(default_factory=dict)

    def layout(self, recipe: Recipe, most_pieces: int) -> Layout | None:
        """Halve each run of codes until it is constant, or its pieces fit. None if that takes too many."""
        corridor = self.corridors[recipe.corridor]
        least, greatest = jitter(recipe.arithmetic)
        flat: list[tuple[int, int, Zone]] = []
        curved: list[tuple[Zone, np.ndarray]] = []
        runs, pieces = np.arange(2), 0
        for size in range(corridor.form.width, -1, -1):
            low, high = (bound[runs] for bound in corridor.over(size))
            used = (low > -FAR) | (high < FAR)
            low, high = corridor.guarded(low, high, recipe.guard)
            level = low - least <= high - greatest
            for run, bottom, top in zip(
                *(each[level & used].tolist() for each in (runs, low, high)), strict=True
            ):
                flat.append((top - greatest, bottom - least, Zone(run << size, size, size, 0)))
            runs, piece_size = runs[~level], max(size - recipe.grain, 0)
            count = 1 << size - piece_size
            if pieces + count * len(runs) > most_pieces or len(flat) > MOST_ZONES:
                return None
            self.work += 60_000 + 2_000 * len(runs)
            if len(runs) and (piece_size <= recipe.widest or not recipe.terms):
                rows = self._fit(recipe, piece_size, (runs[:, None] * count + np.arange(count)).ravel())
                rows = rows.reshape(len(runs), count, -1)
                fits = rows[..., 0].max(1) <= recipe.slope_w
                if piece_size == 0 and not fits.all():
                    return None
                for run, fitted in zip(runs[fits].tolist(), rows[fits], strict=True):
                    curved.append((Zone(run << size, size, piece_size, 0), fitted))
                runs, pieces = runs[~fits], pieces + count * int(fits.sum())
            if not len(runs):
                return _number(corridor, recipe, _merge(curved), flat)
            runs = (2 * runs[:, None] + np.arange(2)).ravel()
        return None

    def _fit(self, recipe: Recipe, size: int, pieces: np.ndarray) -> np.ndarray:
        """[pieces, 4]: the least SLOPE_W with which each fits, and a value, slope and bend that do."""
        window = recipe.window(size)
        tried = self._tried.setdefault((recipe.corridor, recipe.arithmetic, window, size), {})
        if new := [piece for piece in pieces.tolist() if piece not in tried]:
            tried.update(dict.fromkeys(new, _NO_FIT))
            self.work += 200_000
            corridor = self.corridors[recipe.corridor]
            for found in candidates(corridor, recipe.arithmetic, window, size, np.array(new), _REACH):
                self.work += 500_000 + found.slope.size * (200 + (12 << recipe.terms))
                slope_w = np.where(found.low <= found.high, found.slope_w, _NO_FIT[0])
                choice = np.lexsort((found.spread, slope_w))[:, :1]
                value = np.clip(np.rint(found.best).astype(np.int64), found.low, found.high)
                columns = (
                    np.take_along_axis(each, choice, 1) for each in (slope_w, value, found.slope, found.bend)
                )
                for index, row in zip(found.pieces, np.hstack(list(columns)).tolist(), strict=True):
                    tried[new[index]] = tuple(row)
        self.work += 1_000 * len(pieces)
        return np.array([tried[piece] for piece in pieces.tolist()])


def _merge(curved: list[tuple[Zone, np.ndarray]]) -> list[tuple[Zone, np.ndarray]]:
    """Join every two halves whose pieces are equal in size."""
    merged: list[tuple[Zone, np.ndarray]] = []
    for zone, rows in sorted(curved, key=lambda each: each[0]):
        while merged and merged[-1][0] == zone._replace(first=zone.first ^ 1 << zone.size):
            left, left_rows = merged.pop()
            zone, rows = left._replace(size=left.size + 1), np.concatenate([left_rows, rows])
        merged.append((zone, rows))
    return merged


def _number(
    corridor: Corridor,
    recipe: Recipe,
    curved: list[tuple[Zone, np.ndarray]],
    flat: list[tuple[int, int, Zone]],
) -> Layout | None:
    """Number the pieces: the longest zones first, so that each is aligned, and then the fewest constants."""
    numbered, rows = [], [np.zeros((0, 4), np.int64)]
    for zone, fitted in sorted(curved, key=lambda each: -len(each[1])):
        numbered.append(zone._replace(piece=sum(map(len, rows))))
        rows.append(fitted)
    zones, piece = list(numbered), sum(map(len, rows)) - 1
    constants: dict[int, tuple[int, int, float]] = {}
    for high, low, zone in sorted(flat):
        if piece in constants and low <= constants[piece][1]:
            constants[piece] = max(low, constants[piece][0]), *constants[piece][1:]
        else:
            piece += 1
            middle = corridor.ideal(np.array(zone.first + (1 << zone.size) // 2))
            constants[piece] = low, high, (float(middle) + 1 / 2) * 2**recipe.guard - 1 / 2
        zones.append(zone._replace(piece=piece))
    if piece >= MOST_PIECES or len(zones) > MOST_ZONES or (recipe.terms and not curved):
        return None
    for low, high, best in constants.values():
        rows.append(np.array([[0, min(max(round(best), low), high), 0, 0]]))
    table = np.concatenate(rows)
    windows = [recipe.window(zone.piece_size) for zone in numbered if recipe.terms] or [0]
    used = recipe._replace(
        slope_w=max(int(table[:, 0].max()), 1), narrowest=min(windows), widest=max(windows)
    )
    return Layout(used, sorted(zones), numbered, constants, table[:, 1:])
