"""About how many iCE40 LUT4 a combinational sq_piecewise takes. It only guides the search."""

from collections.abc import Sequence

import numpy as np

from ..fixed import QFormat
from ..units.piecewise import EXACT, HIGH, LOW, ONES_COMPLEMENT, Form, Piecewise, Shape, Zone
from .columns import table_luts, trailing_zeros


def luts(unit: Piecewise) -> float:
    shape = unit.shape
    tables = table_luts(*zip(unit.table.T, (shape.value_w, shape.slope_w, shape.bend_w), strict=True))
    unused = min(trailing_zeros(unit.table[:, 0]), shape.guard)
    return logic(unit.form, shape, unit.zones, unit.result) + tables - unused


def rough_tables(table: np.ndarray, shape: Shape) -> float:
    """Before the words are chosen: a LUT for each column that varies in each 16 words, and multiplexers."""
    banks = np.pad(table, ((0, -len(table) % 16), (0, 0)), "edge").reshape(-1, 16, 3)
    varying = np.bitwise_or.reduce(banks ^ banks[:, :1], 1)
    free = max(shape.guard - 2, 0)  # The choice of words makes about this many low columns simple.
    per_field = [
        (varying[:, field, None] >> np.arange(free * (field == 0), width) & 1).sum(1)
        for field, width in enumerate((shape.value_w, shape.slope_w, shape.bend_w))
    ]
    counts = np.sum(per_field, 0)
    fill = np.minimum(len(table) - 16 * np.arange(len(banks)), 4) / 4
    return float(counts @ fill + 0.55 * (len(banks) - 1) * np.mean(counts[: max(len(banks) - 1, 1)]))


def logic(form: Form, shape: Shape, zones: Sequence[Zone], result: QFormat) -> float:
    """All but the tables."""
    terms, slope_w = shape.terms, shape.slope_w
    piece_w = max(zone.piece + (1 << zone.size - zone.piece_size) - 1 for zone in zones).bit_length()
    depth = form.width - min(zone.size for zone in zones)
    total = 1.6 * (len(zones) - 1) * (1 + piece_w / 8) + depth / 2
    total += (
        0.4 * (len({zone.piece_size for zone in zones if zone.size > zone.piece_size} or {0}) - 1) * piece_w
    )
    total += {ONES_COMPLEMENT: piece_w, EXACT: 1.8 * form.width}.get(form.fold, 0)
    sum_w = max(shape.value_w, slope_w + 1) - shape.guard
    if form.ramp or form.odd:
        sum_w = max(sum_w, result.width if form.ramp else abs(form.mirror).bit_length() + 1)
        total += sum_w + (form.ramp_guard if form.ramp else shape.guard)
    if form.saturate:
        total += 3 + result.width * (form.saturate == HIGH + LOW or not terms)
    if terms:
        rows = sum(slope_w - i + 1 for i in range(terms)) - 1
        bent = sum(slope_w - i for i in range(1, shape.bends + 1)) + (shape.bend_w if shape.bends else 0)
        shifter = max(shape.shifts.bit_length(), 1) * (terms + shape.shifts / 3)
        total += rows + bent + shifter + sum_w
    return total
