"""The parameters and data for rectifier.v."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from squash_model import rtl
from squash_model.fixed import Format, QFormat
from squash_model.units.truth import Truth
from squash_tb.dut import Dut
from squash_tb.harness import Bus, stream
from squash_tb.options import Options

_VERILOG = Path(__file__).with_name("rectifier.v")


def uniform_linear(function: Truth, codes: QFormat) -> Dut:
    """The fewest pieces that are within a step, folded if they can be, with the fewest bits that allows."""
    x = np.arange(codes.max + 1)
    right, left = (function(side * codes.step) / codes.step for side in (x, -1 - x))
    fold = np.allclose(right - x, function(-x * codes.step) / codes.step, atol=1e-6)
    if fold:
        low, high = np.ceil(np.maximum(right - x, left) - 1), np.floor(np.minimum(right - x, left) + 1)
        width = int(np.flatnonzero((low > 0) | (high < 0))[-1]).bit_length()
        true, low, high = (each[: 1 << width] for each in (right - x, low, high))
    else:
        true, width = np.concatenate([right, left[::-1]]), codes.width
        low, high = np.ceil(true - 1), np.minimum(np.floor(true + 1), codes.max)
    parameters = {
        "IN_W": codes.width,
        "FOLD": int(fold),
        "WIDTH": width,
        "SATURATE": int(right[-1] > codes.max + 1 / 2),
    }
    sources = [_VERILOG, *rtl.sources(used_by=[_VERILOG.read_text()])]
    return Dut(_VERILOG.stem, {**parameters, **next(_tables(true, low, high, width))}, sources)


def _tables(true: np.ndarray, low: np.ndarray, high: np.ndarray, width: int) -> Iterator[rtl.Parameters]:
    for piece_w, more, guard in itertools.product(range(2, width), range(-1, 3), range(1, 4)):
        place, fine = np.arange(1 << width - piece_w), max(width - piece_w + more, guard)
        ends, lowest, highest = (each.reshape(-1, 1, len(place)) for each in (true, low, high))
        slopes = np.rint((ends[..., -1] - ends[..., 0]) / place[-1] * 2**fine) + np.array([0, -1, 1, -2, 2])
        rise = slopes[..., None] * place / 2**fine
        least = np.ceil((lowest - rise).max(2) * 2**guard)
        fits = least < (highest + 1 - rise).min(2) * 2**guard
        if fits.any(1).all():
            value, slope = (
                each[np.arange(len(fits)), fits.argmax(1)].astype(np.int64) for each in (least, slopes)
            )
            value_w, slope_w = (
                Format.holding(each.min(), each.max(), signed=True).width for each in (value, slope)
            )
            contents = rtl.Bits.pack(value << slope_w | slope & (1 << slope_w) - 1, value_w + slope_w)
            sizes = {"PIECE_W": piece_w, "GUARD": guard, "FINE": fine, "VALUE_W": value_w, "SLOPE_W": slope_w}
            yield {**sizes, "CONTENTS": contents}


def max_error(dut: Dut, function: Truth, codes: QFormat) -> float:
    """Of its RTL, over every input code."""
    x = np.arange(codes.min, codes.max + 1)
    y = stream(dut, Bus(codes), Bus(codes), x, Options("icarus")).codes[:, 0]
    return float(np.abs(y * codes.step - codes.clip(function(x * codes.step))).max())
