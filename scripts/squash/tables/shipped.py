"""Searches for the tables of sq_shipped: by an estimate of area, and then by synthesis."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squash_model.fit.corridor import MARGIN, Corridor, corridors
from squash_model.fit.search import search
from squash_model.units import truth
from squash_model.units.piecewise import HIGH, ONES_COMPLEMENT, Form, Piecewise
from squash_model.units.shipped import NARROW, RECTIFIERS, SOFTMAX, formats
from squash_tb.dut import Dut

from ..synthesis import area

_FIRST = [*RECTIFIERS.values(), *(first + NARROW for first in RECTIFIERS.values()), SOFTMAX]
LABELS = sorted(first + bits for first in _FIRST for bits in range(1, 17))
_EFFORT = 1.5


def tune(label: int, syntheses: int) -> Piecewise:
    """The smallest on iCE40 of the `syntheses` most promising units, no two of which have the same layout."""
    units = search(list(_corridors(label)), *formats(label), _EFFORT)
    distinct = {(unit.form, unit.shape[:5], unit.zones): unit for unit in reversed(units)}
    best = sorted(distinct.values(), key=units.index)[:syntheses]
    return min(best, key=_luts) if len(best) > 1 else best[0]


def _luts(unit: Piecewise) -> int:
    return area(Dut("sq_piecewise", unit.parameters), "ice40", block_ram=False).luts


def _corridors(label: int) -> Iterator[Corridor]:
    source, result = formats(label)
    if label > SOFTMAX:
        yield from corridors(np.exp2(-np.arange(source.max + 1) * source.step) / result.step, source, result)
        return
    name = next(name for name, first in RECTIFIERS.items() if first == label // 1000 * 1000)
    function = truth.FUNCTIONS[name]
    if label % 1000 < NARROW:
        yield from _for_any_input(function, result.frac)
        return
    true = function(np.arange(source.min, source.max + 1) * source.step) / result.step
    overflows = (
        function(np.ones(1)) > 1
    )  # Then it does so in every narrower format, whether or not in this one.
    for corridor in corridors(true, source, result):
        if overflows:
            corridor = Corridor(
                corridor.form._replace(saturate=HIGH), corridor.low, corridor.high, corridor.ideal
            )
        yield corridor


def _for_any_input(function: truth.Curve, out_frac: int) -> Iterator[Corridor]:
    """For f(x) = max(x, 0) + g(|x|), with any number of bits in x.

    Each code stands for an interval of |x|, and the top half for all beyond. The ramp and y are both floored,
    so whatever x's low bits are, y is within a step if the pieces give from g up to a step more.
    """

    def g(magnitude: np.ndarray) -> np.ndarray:
        return function(-magnitude) * 2**out_frac

    frac = out_frac + 2
    whole = next(bits for bits in range(1, 6) if abs(g(np.array(2.0**bits))) < 1 / 8)
    edges = g(np.arange((1 << whole + frac) + 1) / 2**frac)
    near = sliding_window_view(edges, 2)
    far = np.broadcast_to([edges[-1], 0], near.shape)
    intervals = np.concatenate([near, far])
    greatest, least = intervals.max(1), intervals.min(1)
    for guard in (2, 3, 4, 5):
        low, high = np.ceil(greatest * 2**guard), np.ceil((least + 1 - MARGIN) * 2**guard) - 1
        form = Form(whole + frac, frac, ONES_COMPLEMENT, ramp=1, ramp_guard=guard, saturate=HIGH)
        low, high = (bound.astype(np.int32)[None] for bound in (low, high))
        yield Corridor(form, low, high, lambda code: g((code + 1 / 2) / 2**frac), between_codes=True)
