"""The precise units' tables of linear pieces: their layout, their arithmetic and their files."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from .. import paths
from ..rtl import Bits
from . import truth

SHAPES_FILE, TABLES_FILE = "sq_precise_shapes.vh", "sq_precise_tables.vh"


class Curve(NamedTuple):
    """What a table approximates: sigmoid(-|x|) or the derivative, to `out_frac` bits."""

    derivative: bool
    out_frac: int

    @property
    def key(self) -> int:
        """Its label in the Verilog."""
        return 100 * self.derivative + self.out_frac

    def steps(self, magnitude: np.ndarray) -> np.ndarray:
        """Its true value, in output steps."""
        return (truth.sigmoid_derivative if self.derivative else truth.sigmoid)(-magnitude) * 2**self.out_frac


class Shape(NamedTuple):
    """The sizes of sq_precise_pieces, under the same names."""

    zones: int
    piece_w: int
    terms: int
    guard: int
    slope_w: int

    @property
    def offset_w(self) -> int:
        """Bits of |x| inside a zone, which is 2 wide."""
        return self.piece_w - 1 + self.terms

    def by_address(self, halves: np.ndarray) -> np.ndarray:
        """[pieces, halves] in the slope table's order: the half's bit lies above the piece's low four."""
        return halves.reshape(-1, min(16, 1 << self.piece_w), 2).swapaxes(1, 2).ravel()

    def by_piece(self, words: np.ndarray) -> np.ndarray:
        """The inverse of `by_address`."""
        return words.reshape(-1, 2, min(16, 1 << self.piece_w)).swapaxes(1, 2).reshape(-1, 2)

    def locate(self, magnitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The piece's number and the position inside it, for |x| with `offset_w` - 1 fraction bits."""
        zone = np.minimum(magnitude >> self.offset_w, self.zones - 1)
        shift = np.minimum(zone, self.zones - 2)
        piece = ((1 << zone) - 1) << (self.piece_w - zone)
        for i in range(self.piece_w - 1):
            piece |= ((magnitude >> (self.offset_w - 1 - i)) & (i < self.piece_w - 1 - shift)) << i
        return piece, (magnitude >> shift) & ((1 << self.terms) - 1)

    def product(self, slope: np.ndarray, position: np.ndarray) -> np.ndarray:
        """The twin of sq_reflect_multiply."""
        total = np.zeros(np.broadcast_shapes(slope.shape, position.shape), np.int64)
        flips = position ^ (position >> 1)
        for i in range(self.terms):
            flip = (flips >> i) & 1
            total = (((slope >> (self.terms - 1 - i)) + total) ^ -flip) + flip * (i < self.terms - 2)
        return total


@dataclass(frozen=True, eq=False)
class Table:
    curve: Curve
    shape: Shape
    seed: int  # with which the search finds it
    values: np.ndarray  # at each piece's centre, with `shape.guard` bits below the output's last
    slopes: np.ndarray  # [pieces, halves]: half the fall over each half

    @property
    def value_w(self) -> int:
        return self.curve.out_frac - 1 + self.shape.guard

    def tail(self, magnitude: np.ndarray) -> np.ndarray:
        """The result for an |x| inside the zones, in the format of `Shape.locate`."""
        piece, position = self.shape.locate(magnitude)
        slope = self.slopes[piece, position >> (self.shape.terms - 1)]
        total = self.values[piece] + self.shape.product(slope, position)
        return total >> self.shape.guard

    def bits(self) -> Bits:
        slopes, values = (
            Bits.pack(self.shape.by_address(self.slopes), self.shape.slope_w),
            Bits.pack(self.values, self.value_w),
        )
        return Bits(values.value << slopes.width | slopes.value, values.width + slopes.width)


@cache
def shipped() -> dict[Curve, Table]:
    """The tables in rtl/, so that the twin and the hardware read the same data."""
    shapes, contents = ((paths.RTL / "activation" / name).read_text() for name in (SHAPES_FILE, TABLES_FILE))
    literals = dict(re.findall(r"^ +(\d+):.*?= (.*?);", contents, re.M | re.DOTALL))
    tables = {}
    for key, sizes, seed in re.findall(r"^ +(\d+):.*?\{(.*)\};.*seed (\d+)", shapes, re.M):
        curve = Curve(int(key) >= 100, int(key) % 100)
        shape = Shape(*map(int, re.findall(r"'d(\d+)", sizes)))
        number = int("".join(re.findall(r"'h(\w+)", literals[key])), 16)
        count = 1 << shape.piece_w
        values = _fields(number >> 2 * count * shape.slope_w, count, curve.out_frac - 1 + shape.guard)
        slopes = shape.by_piece(_fields(number, 2 * count, shape.slope_w))
        tables[curve] = Table(curve, shape, int(seed), values, slopes)
    return tables


def _fields(number: int, count: int, width: int) -> np.ndarray:
    return np.array([number >> i * width & ((1 << width) - 1) for i in range(count)])
