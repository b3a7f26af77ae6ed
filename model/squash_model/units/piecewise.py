"""The twin of sq_piecewise: any function, from a table of constant, linear or quadratic pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..fixed import QFormat
from ..rtl import Bits, Parameter
from .align import align

UNFOLDED, ONES_COMPLEMENT, EXACT = range(3)  # FOLD
HIGH, LOW = 1, 2  # the bits of SATURATE


class Form(NamedTuple):
    """What sq_piecewise does before and after its pieces, under its parameters' names."""

    width: int
    frac: int
    fold: int = UNFOLDED
    ramp: int = 0
    ramp_guard: int = 0
    odd: int = 0
    mirror: int = 0
    saturate: int = 0


class Shape(NamedTuple):
    """The sizes of its arithmetic, likewise."""

    guard: int
    terms: int
    bends: int
    window: int
    shifts: int
    value_w: int
    slope_w: int
    bend_w: int


class Zone(NamedTuple):
    """2**size codes from `first` on, in pieces of 2**piece_size codes that are numbered from `piece` on."""

    first: int
    size: int
    piece_size: int
    piece: int


def terms(slope: np.ndarray, bend: np.ndarray, flips: Sequence[np.ndarray], bends: int) -> list[np.ndarray]:
    """The first term of sq_piecewise_product, and those that the bend changes. A flip is 0 or -1."""
    found, turn = [slope], bend ^ flips[0]
    for i in range(bends):
        carry = turn >> 2 * i - 1 if i else slope
        found.append(((found[i] >> 1) + (turn >> 2 * i) + (carry & 1)) ^ flips[i + 1])
    return found


def product(slope: np.ndarray, bend: np.ndarray, flips: Sequence[np.ndarray], bends: int) -> np.ndarray:
    """The twin of sq_piecewise_product. `flips` has one for each digit, from the top."""
    bent, last = terms(slope, bend, flips, bends), len(flips) - 1
    total = bent[-1] >> last - bends
    for i in reversed(range(last)):
        if i >= bends:
            total = total ^ flips[i + 1]
        total = total + (((bent[-1] >> i - bends - 1) + 1) >> 1 if i > bends else bent[i] + i % 2)
    return total ^ flips[0]


def gray(position: np.ndarray, digits: int) -> np.ndarray:
    """The flips for a position, as the bits of a number. The top one is set in the window's left half."""
    return position ^ position >> 1 ^ 1 << digits - 1


@dataclass(frozen=True, eq=False)
class Piecewise:
    """One function in one pair of formats."""

    source: QFormat
    result: QFormat
    form: Form
    shape: Shape
    zones: tuple[Zone, ...]  # in order of their codes
    table: np.ndarray  # [pieces, 3]: the value, the slope and the bend

    def __str__(self) -> str:
        count = max(zone.piece + (1 << zone.size - zone.piece_size) for zone in self.zones)
        kind = "quadratic" if self.shape.bends else "linear" if self.shape.terms else "constant"
        pieces = f"{count} {kind} piece{'s' if count > 1 else ''} of {'|x|' if self.form.fold else 'x'}"
        return f"max(x, 0) and {pieces}" if self.form.ramp else pieces

    @property
    def latency(self) -> int:
        """Enabled clocks from x to y, when it is pipelined."""
        return 6 + max((self.shape.bends + 1) // 2 + self.shape.terms // 2, 1)

    @property
    def sizes(self) -> dict[str, int]:
        """The parameters of sq_piecewise that say how to read its tables."""
        counts = {"zones": len(self.zones), "piece_w": len(self.table).bit_length() - 1}
        return {name.upper(): n for name, n in (self.form._asdict() | self.shape._asdict() | counts).items()}

    @property
    def tables(self) -> dict[str, Bits]:
        zones = [z.first << 32 | z.size << 24 | z.piece_size << 16 | z.piece for z in self.zones]
        return {
            "ZONE_TABLE": Bits.pack(zones, 64),
            "VALUE_TABLE": Bits.pack(self.table[:, 0], self.shape.value_w),
            "SLOPE_TABLE": Bits.pack(self.table[:, 1], self.shape.slope_w),
            "BEND_TABLE": Bits.pack(self.table[:, 2], self.shape.bend_w),
        }

    @property
    def parameters(self) -> dict[str, Parameter]:
        """All but PIPELINE. An unsigned x needs a 0 on top."""
        source, result = self.source, self.result
        formats = {"IN_W": source.width + (not source.signed), "IN_FRAC": source.frac}
        formats |= {"OUT_W": result.width, "OUT_FRAC": result.frac, "OUT_SIGNED": int(result.signed)}
        return {**formats, **self.sizes, **self.tables}

    def twin(self, codes: np.ndarray) -> np.ndarray:
        """The codes that the RTL gives."""
        form, guard, codes = self.form, self.shape.guard, np.asarray(codes, np.int64)
        negative = codes < 0
        finer, top = self.source.frac - form.frac, 1 << form.width
        bits = (codes >> min(finer, 63) if finer > 0 else codes << -finer) & top - 1
        if form.fold == UNFOLDED:
            code = bits | top * negative
        else:
            beyond = align(codes, self.source.frac, form.width, form.frac)[1]
            code = np.where(negative, top - (form.fold == ONES_COMPLEMENT) - bits, bits) | top * beyond
        total = self._pieces(code, negative & (form.fold == ONES_COMPLEMENT))
        if form.odd:
            total = np.where(negative, (form.mirror + 1 << guard) - 1 - total, total)
        whole = np.zeros_like(codes)  # kept apart, because the ramp with guard bits may not fit in 64 bits
        if form.ramp:
            ramp, drop = np.maximum(codes, 0), self.source.frac - self.result.frac
            whole = ramp >> min(drop, 63) if drop > 0 else ramp << -drop
            if drop > 0:
                fraction = align(ramp - (whole << drop), drop, form.ramp_guard, form.ramp_guard)[0]
                total = total + (fraction << guard - form.ramp_guard)
        return np.maximum(whole + np.minimum(total >> guard, self.result.max - whole), self.result.min)

    def _pieces(self, code: np.ndarray, below: np.ndarray) -> np.ndarray:
        """The piece's polynomial at each code, with its guard bits."""
        shape, zones = self.shape, np.array(self.zones)
        first, _, piece_size, piece = zones.T[:, np.searchsorted(zones[:, 0], code, "right") - 1]
        value, slope, bend = self.table.T[:, piece + (code - first >> piece_size)]
        if not shape.terms:
            return value
        window = np.clip(piece_size, shape.window, shape.window + shape.shifts)
        position = ((code + below << shape.terms) - below) >> window & (1 << shape.terms) - 1
        flips = gray(position, shape.terms)
        digits = [-(flips >> i & 1) for i in reversed(range(shape.terms))]
        return value + product(slope, bend, digits, shape.bends)
