"""The values that the pieces may take at each code, for y to be within a step of the function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ..fixed import QFormat
from ..units.piecewise import EXACT, HIGH, LOW, ONES_COMPLEMENT, UNFOLDED, Form

FAR = 1 << 30  # a bound that is no bound
MARGIN = 1e-6  # Of a step. So a value that y can hold comes out exactly, even if float maths just misses it.


@dataclass(frozen=True, eq=False)
class Corridor:
    """Bounds with `form.ramp_guard` bits below the output's last, by the code that finds the piece."""

    form: Form
    low: np.ndarray  # [sides, codes]. A fold by ones' complement has a second side, for the negative x.
    high: np.ndarray
    ideal: Callable[[np.ndarray], np.ndarray]  # the true values of some codes, in output steps
    between_codes: bool = False  # x may have more fraction bits than the code, so a window cannot be padded
    _runs: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def over(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The bounds that hold over each aligned run of 2**size codes."""
        if size not in self._runs:
            if size:
                low, high = self.over(size - 1)
                low = np.maximum(low[::2], low[1::2])
                high = np.minimum(high[::2], high[1::2])
                self._runs[size] = low, high
            elif len(self.low) == 1:
                self._runs[0] = self.low[0], self.high[0]
            else:
                self._runs[0] = self.low.max(0), self.high.min(0)
        return self._runs[size]

    def guarded(self, low: np.ndarray, high: np.ndarray, guard: int) -> tuple[np.ndarray, np.ndarray]:
        """Some of its bounds, with `guard` bits below the output's last."""
        more = guard - self.form.ramp_guard
        return low.astype(np.int64) << more, (high.astype(np.int64) + 1 << more) - 1


def corridors(true: np.ndarray, source: QFormat, result: QFormat) -> Iterator[Corridor]:
    """One for each form that suits a function. `true` is its value at every input code, in output steps."""
    span = result.max - result.min
    true = np.clip(true, result.min - span, result.max + span)
    held = np.clip(true, result.min, result.max)
    low, high = np.floor(held + MARGIN).astype(np.int32), np.ceil(held - MARGIN).astype(np.int32)
    ends = HIGH * bool(true.max() > result.max) + LOW * bool(true.min() < result.min)
    for form in _forms(held, source, result):
        for saturate in dict.fromkeys([0, ends]):
            lowest = np.where(low == result.min, -FAR, low) if saturate & LOW else low
            highest = np.where(high == result.max, FAR, high) if saturate & HIGH else high
            target = true if saturate else held
            yield _corridor(form._replace(saturate=saturate), lowest, highest, target, source, result)


def _forms(held: np.ndarray, source: QFormat, result: QFormat) -> Iterator[Form]:
    """The forms that the function's symmetry allows, those most likely to be smallest first."""
    plain = Form(max(source.width - source.signed, 1), source.frac)
    zero, drop = -source.min, source.frac - result.frac
    right = held[zero + 1 :]
    ramp = np.arange(1, len(right) + 1) * 2.0**-drop
    inside = (result.min < right) & (right < result.max)  # Saturation may hide a symmetry.
    bases = [(plain, right)]
    if (
        source.max * 2.0**-drop < 1 << 26
        and inside.any()
        and np.ptp((right - ramp)[inside]) < np.ptp(right[inside]) / 2
    ):
        guards = sorted({min(max(drop, 0), guard) for guard in (2, 3)})
        bases = [(plain._replace(ramp=1, ramp_guard=guard), right - ramp) for guard in guards] + bases
    if zero > 1:
        left = held[zero - 1 : 0 : -1]
        inside &= (result.min < left) & (left < result.max)
        mirror = round(float(np.median((left + right)[inside] if inside.any() else left + right)))
        odd = plain._replace(odd=1, mirror=mirror), mirror - right
        for (form, image), fold in product([*bases, odd], [ONES_COMPLEMENT, EXACT]):
            if (np.abs(left - np.clip(image, result.min, result.max))[inside] < 1 / 2).all():
                yield form._replace(fold=fold)
    yield from (form for form, _ in bases)


def _corridor(
    form: Form, low: np.ndarray, high: np.ndarray, target: np.ndarray, source: QFormat, result: QFormat
) -> Corridor:
    """From the bounds on y, and its ideal values, at every input code in order."""
    zero, drop, guard = -source.min, source.frac - result.frac, form.ramp_guard
    if form.ramp:
        ramp = np.arange(source.max + 1) * 2.0 ** (guard - drop)
        offset = np.concatenate([np.zeros(zero, np.int32), ramp.astype(np.int32)])
        low = np.where(low == -FAR, -FAR, (low << guard) - offset)
        high = np.where(high == FAR, FAR, (high + 1 << guard) - 1 - offset)
    negative = low[:zero], high[:zero]
    if form.odd:
        negative = form.mirror - high[:zero], form.mirror - low[:zero]
    bounds = []
    for own, left, free, tighter in zip(
        (low, high), negative, (-FAR, FAR), (np.maximum, np.minimum), strict=True
    ):
        sides = np.full((1 + (form.fold == ONES_COMPLEMENT), 2 << form.width), free, np.int32)
        sides[0, : source.max + 1] = own[zero:]
        if form.fold == UNFOLDED:
            sides[0, sides.shape[1] - zero :] = left
        elif form.fold == ONES_COMPLEMENT:
            sides[1, :zero] = left[::-1]
        else:
            shared, mirrored = sides[0, 1 : zero + 1], left[::-1]
            tighter(shared, mirrored, out=shared)
        bounds.append(sides)

    def ideal(code: np.ndarray) -> np.ndarray:
        if form.fold == UNFOLDED:
            x = np.clip(code - (code >> form.width << form.width + 1), source.min, source.max)
        else:  # The negative side has no ramp, and so no saturation that comes of it.
            x = np.minimum(code, source.max) if not form.ramp else -np.minimum(code, zero)
        return target[x + zero] - form.ramp * np.maximum(x, 0) * 2.0**-drop

    return Corridor(form, bounds[0], bounds[1], ideal)
