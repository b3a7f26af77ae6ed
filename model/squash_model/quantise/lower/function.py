"""Any function of one value: a table, or for codes too wide for one, straight pieces from two tables."""

from dataclasses import replace

import numpy as np

from ...ops.add import Add
from ...ops.clip import Clip
from ...ops.function import Function
from ...ops.lookup import Lookup
from ...ops.mul import Mul
from ...ops.requantise import Requantise
from ..context import Context
from ..encoding import Encoding
from ..rescale import narrow_alike, onto_steps, real_range
from ..tensor import Tensor
from .rule import lower_op

_ENTRIES = 1 << 11  # of a table, over all channels
_EXACT_ENTRIES = 1 << 16  # of one that gives a quantised model's own codes
_PIECE_ENTRIES = 1 << 14
_POINTS = 1 << 12  # at which a function is sampled, to find its range or its pieces
_NARROW_BITS = 6  # Codes this narrow gain by a range fitted to each channel, so a requantiser makes them.


@lower_op.register
def _function(op: Function, context: Context, x: Tensor) -> Tensor:
    width, bits = x.map.format.width, context.activation_bits
    most = _EXACT_ENTRIES if context.prequantised else _ENTRIES
    if not x.is_wide and 1 << width <= most and _values(op, x, _codes(x)).size <= most:
        return _table(op, context, x)
    low, high = _domain(op, context, x)
    tables = _sampled(op, x.map.channels, low, high).shape[1]
    if tables << (bits + 2) <= _ENTRIES:
        return _table(op, context, narrow_alike(context, x, low, high, bits + 2))
    # Many functions bend at zero, so that is where two pieces meet.
    centre, half = 0 if low < 0 < high else (low + high) / 2, 1 << (bits + 2)
    step = max(high - centre, centre - low) / (half - 1)
    x = onto_steps(context, x, step, centre, (-half, half - 1))
    return _table(op, context, x) if tables << x.map.format.width <= _ENTRIES else _pieces(op, context, x)


def _table(op: Function, context: Context, x: Tensor) -> Tensor:
    values, ones = _values(op, x, _codes(x)), np.ones(x.map.channels)
    rounded = Encoding.linear(ones).at_rounding(context.ahead)
    if rounded and rounded[0].scale.all():  # The table does the model's own rounding too.
        encoding, rounding = rounded
        table = _distinct(rounding.kernel(x.map)(encoding.value(values)))
        result, is_wide = Encoding.linear(1 / encoding.scale, -encoding.offset / encoding.scale), False
    else:
        is_wide = context.activation_bits <= _NARROW_BITS
        top = 2 ** (context.activation_bits + (2 if is_wide or not context.is_hidden else 0)) - 1
        low, high = _output_range(op, context, x, values)
        step = (high - low) / top or 1.0
        low = np.rint(low / step) * step if low < 0 < high else low  # Padding needs a code for zero.
        table, result = np.rint((values - low) / step).clip(0, top), Encoding.linear(ones * step, low)
    return replace(x.then(_lookup(op.name, table)), encoding=result, is_wide=is_wide)


def _pieces(op: Function, context: Context, x: Tensor) -> Tensor:
    """intercept[piece] + slope[piece] * x, in the fewest even pieces that are right to half a step."""
    codes = _codes(x, most=_POINTS * 4)
    values = _values(op, x, codes)
    low, high = _output_range(op, context, x, values)
    values, width = values.clip(2 * low - high, 2 * high - low), x.map.format.width
    tolerance = (high - low or 1) / 2 ** (context.activation_bits + 1)
    for bits in range(2, min(width, _POINTS.bit_length())):
        step = tolerance / 2 ** (width - bits + 1)  # fine enough that a slope's rounding does not tell
        across = codes.reshape(1 << bits, -1, 1)
        heights = values.reshape(1 << bits, -1, values.shape[1]) / step
        slopes = np.rint((heights[:, -1] - heights[:, 0]) / (across[:, -1] - across[:, 0]))
        rest = heights - slopes[:, None] * across
        if np.ptp(rest, axis=1).max() * step <= 2 * tolerance or 2 * slopes.size > _PIECE_ENTRIES:
            break
    intercepts = np.rint((rest.min(1) + rest.max(1)) / 2)
    ones, shift = np.ones(x.map.channels, np.int64), width - bits
    limits = x.map.format.min >> shift, x.map.format.max >> shift
    piece = x.then(Requantise(op.name, ones, 0 * ones, shift, *limits))
    product = x.then(Mul(op.name), piece.then(_lookup(op.name, slopes)))
    result = product.then(Add(op.name), piece.then(_lookup(op.name, intercepts)))
    # The clip tells later requantisers how little of the product's range is used.
    encoding = Encoding.linear(ones * step).then(Clip(op.name, low, high))
    return replace(result, encoding=encoding, is_wide=True)


def _domain(op: Function, context: Context, x: Tensor) -> tuple[float, float]:
    """The inputs that may come, less the ends where the output no longer changes."""
    lows, highs = real_range(context, x, headroom=1 / 8)
    low, high = float(lows.min()), float(highs.max())
    rounded = Encoding.linear(np.ones(x.map.channels)).at_rounding(context.ahead)
    for _ in range(2):  # The second round is finer, for a wide range of which little matters.
        values = _sampled(op, x.map.channels, low, high)
        if rounded:
            values = rounded[0].value(values).clip(rounded[1].low, rounded[1].high)
        tolerance = np.ptp(values) / 2 ** (context.activation_bits + 2)
        has_left, yet_to_arrive = (np.abs(values - values[end]).max(1) > tolerance for end in (0, -1))
        if not (has_left.any() and yet_to_arrive.any()):
            break
        first, last = np.flatnonzero(has_left)[0] - 1, np.flatnonzero(yet_to_arrive)[-1] + 1
        low, high = np.linspace(low, high, _POINTS)[[first, last]].tolist()
    return low, high if high > low else low + 1


def _output_range(op: Function, context: Context, x: Tensor, values: np.ndarray) -> tuple[float, float]:
    """That of the values, but not far beyond what the calibration images give."""
    low, high = float(values.min()), float(values.max())
    if seen := context.observe(x):
        given = op(x.encoding.value(np.vstack([seen.values, seen.ends])))
        if (given := given[np.isfinite(given)]).size:
            room = np.ptp(given) / 4
            return max(low, given.min() - room), min(high, given.max() + room)
    return low, high


def _codes(x: Tensor, most: int = _EXACT_ENTRIES) -> np.ndarray:
    """All codes of the format, or `most` evenly spaced ones."""
    codes = x.map.format
    return np.arange(codes.min, codes.max + 1, max(1, (1 << codes.width) // most))


def _values(op: Function, x: Tensor, codes: np.ndarray) -> np.ndarray:
    return _finite(_distinct(op(x.encoding.value(codes[:, None]))))


def _sampled(op: Function, channels: int, low: float, high: float) -> np.ndarray:
    return _finite(_distinct(op(np.linspace(np.full(channels, low), high, _POINTS))))


def _distinct(values: np.ndarray) -> np.ndarray:
    """Values [codes, channels], as one column if that serves every channel."""
    return values[:, :1] if np.allclose(values, values[:, :1], 1e-6, 0, equal_nan=True) else values


def _finite(values: np.ndarray) -> np.ndarray:
    """Beyond its domain, such as a root's below zero, a function keeps the nearest value that it has."""
    values, places = values.astype(np.float64), np.arange(len(values))
    for column in values.T:
        if not (good := np.isfinite(column)).all():
            column[:] = np.interp(places, places[good], column[good]) if good.any() else 0
    return values


def _lookup(name: str, table: np.ndarray) -> Lookup:
    return Lookup(name, (table[:, 0] if table.shape[1] == 1 else table.T).astype(np.int64))
