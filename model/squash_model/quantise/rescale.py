"""The requantisers that bring a tensor's codes into the form that an operator needs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..fixed import ARITHMETIC_BITS, Format
from ..graph import Op
from ..ops.affine import Affine
from ..ops.conv import Conv
from ..ops.depth_to_space import DepthToSpace
from ..ops.requantise import Requantise
from ..ops.reshape import Reshape
from ..ops.select import Select
from .context import WIDEST_CODES, Context
from .encoding import Encoding, is_whole
from .multipliers import fit_line
from .ranges import choose_ranges, place_codes
from .tensor import Tensor


def settle(context: Context, x: Tensor, ahead: Iterable[Op], covering: float | None = None) -> Tensor:
    """Codes of the activations' width, with any clipping done, for the operators `ahead`."""
    if x.is_wide:
        return narrow(context, x, context.activation_bits, influence(ahead, x.map.channels), covering)
    return clip(context, x)


def settle_for_any(context: Context, x: Tensor) -> Tensor:
    """The same for a fork or a join, where no one layer follows. Zero has a code, for any padding."""
    if not x.is_wide:
        return clip(context, x)
    one_step = any(isinstance(op, Conv) and op.steps is not None for op in context.graph.ops[context.value :])
    alike = None if one_step else np.ones((1, x.map.channels))
    return narrow(context, x, context.activation_bits, alike, covering=0.0)


def influence(ahead: Iterable[Op], channels: int) -> np.ndarray | None:
    """The size of the next layer's weights, [outputs, channels]; None if the channels need one step."""
    gain = np.ones(channels)
    for op in ahead:
        if isinstance(op, Conv):
            if op.steps is not None:
                return None
            return np.abs(op.weights).max((1, 2)) * gain if op.groups == 1 else gain[None]
        if isinstance(op, Affine):
            gain = gain * np.abs(op.scale)
        elif isinstance(op, Reshape | DepthToSpace | Select):
            break
    return None


def narrow(
    context: Context, x: Tensor, bits: int, influence: np.ndarray | None = None, covering: float | None = None
) -> Tensor:
    """Unsigned codes over the range that calibration finds, which also does any clipping.

    Given the next layer's `influence`, each channel has its own step. `covering` should be a code's value.
    """
    encoding, top, bounds = x.encoding, 2**bits - 1, x.encoding.bounds
    steps, seen = np.abs(encoding.scale), context.observe(x)
    ends = choose_ranges(seen, bounds, steps, influence, bits) if seen else x.clipped_range
    wanted = np.clip(encoding.code(np.nan if covering is None else covering), *bounds)
    low, slope = place_codes(ends, x.clipped_range, bounds, wanted, steps, bits, one_step=influence is None)
    if seen and x.layer:
        codes = (np.clip(seen.values, *bounds) - low) * slope
        x.layer.saturates(((codes < -0.5) | (codes > top + 0.5)) & (steps > 0))
    result = Encoding.linear(encoding.scale / slope, low * encoding.scale + encoding.offset)
    slope = slope * ((bounds[0] < bounds[1]) & (steps > 0))  # a constant channel needs no multiplier
    x, op = _line(x, context.name(x), slope, -low * slope, (0, top), context.tolerance)
    return replace(requantise(x, op, result), is_wide=False)


def real_range(context: Context, x: Tensor, headroom: float) -> np.ndarray:
    """Each channel's least and greatest value: those seen, widened by a share of their span."""
    possible = np.sort(x.encoding.value(x.range), axis=0)
    if not (seen := context.observe(x)) or context.prequantised:
        return possible
    low, high = np.sort(x.encoding.value(seen.ends), axis=0)
    # A channel that was quiet in a small sample may not stay so.
    room = headroom * np.maximum(high - low, np.median(high - low))
    return np.clip([low - room, high + room], *possible)


def narrow_alike(context: Context, x: Tensor, low: float, high: float, bits: int) -> Tensor:
    """Unsigned codes from `low` to `high`, with one encoding for all channels, and a code for zero."""
    top = 2**bits - 1
    step = (high - low) / top or 1.0
    return onto_steps(context, x, step, np.rint(low / step) * step if low < 0 < high else low, (0, top))


def onto_steps(
    context: Context, x: Tensor, steps: ArrayLike, origin: ArrayLike, limits: tuple[int, int]
) -> Tensor:
    """Codes within the limits that stand for code * steps + origin."""
    steps = np.full(x.map.channels, steps)
    in_steps = x.encoding.then(Affine(context.name(x), 1 / steps, -np.asarray(origin) / steps))
    x, op = onto_grid(context, x.encoded(in_steps), 1.0, limits, context.tolerance)
    return replace(requantise(x, op, Encoding.linear(steps, origin)), is_wide=False)


def clip(context: Context, x: Tensor) -> Tensor:
    """Do any clipping that is due, and keep the codes as they are if it falls on them."""
    if not x.needs_clipping:
        return x.encoded(x.encoding.unclipped)
    ones = np.ones(x.map.channels)
    limits = _common_limits(x, ones, 0 * ones, (-np.inf, np.inf))
    if limits and is_whole(x.clipped_range):
        op = fit_line(context.name(x), ones, 0 * ones, x.range, limits, context.tolerance)
        return requantise(x, op, x.encoding.unclipped)
    return narrow(context, x, min(WIDEST_CODES, max(x.map.format.width, context.activation_bits)))


def onto_grid(
    context: Context, x: Tensor, step: float, limits: tuple[int, int], tolerance: float
) -> tuple[Tensor, Requantise]:
    """A requantiser that gives the values as multiples of `step`, within the limits, and its input."""
    slope, intercept = x.encoding.scale / step, x.encoding.offset / step
    if tight := _common_limits(x, slope, intercept, limits):
        return _line(x, context.name(x), slope, intercept, tight, tolerance)
    # The channels clip at different values, so that needs a requantiser of its own.
    x = narrow(context, x, min(WIDEST_CODES, context.activation_bits + 4), np.ones((1, x.map.channels)))
    return onto_grid(context, x, step, limits, tolerance)


def increasing(x: Tensor, name: str) -> Tensor:
    """Make greater codes stand for greater values, as a max pool needs."""
    falling = x.encoding.scale < 0
    if not falling.any():
        return x
    signs, codes = np.where(falling, -1, 1), x.map.format
    if isinstance(conv := x.maker, Conv):
        x = x.remade_by(replace(conv, weights=conv.weights * signs[:, None, None, None]))
        return x.encoded(x.encoding.mirrored(falling))
    about = codes.min + codes.max
    x = x.then(Requantise(name, signs, falling * about, 0, codes.min, codes.max))
    return x.encoded(x.encoding.mirrored(falling, about))


def with_code_for(context: Context, x: Tensor, name: str, value: np.ndarray) -> tuple[Tensor, np.ndarray]:
    """The tensor, widened if no code is near enough to the value, and each channel's code for it."""
    encoding, codes = x.encoding, x.map.format

    def holds(candidate: Encoding) -> bool:
        place = np.where(candidate.offset == value, 0, candidate.code(value))
        miss = np.abs(place - np.rint(place).clip(codes.min, codes.max))
        return bool((miss <= 0.5 * 2.0 ** min(0, codes.width - context.activation_bits) + 1e-6).all())

    if context.prequantised and codes.width == 1 and not holds(encoding):
        # Zero lies half-way between the codes for -1 and 1.
        twos = np.full(x.map.channels, 2)
        x = x.then(Requantise(name, twos, 0 * twos, 0, 2 * codes.min, 2 * codes.max))
        x = x.encoded(Encoding.linear(encoding.scale / 2, encoding.offset))
        return with_code_for(context, x, name, value)
    if not holds(encoding):
        ends, steps = encoding.value(x.range), np.abs(encoding.scale)
        low, high = np.minimum(ends.min(0), value), np.maximum(ends.max(0), value)
        for width in range(min(codes.width + 1, WIDEST_CODES), WIDEST_CODES + 1):
            codes = Format(width, signed=False)
            step = np.where(high > low, high - low, steps.max() or 1) / codes.max
            parts = np.floor(steps / step + 1e-9)  # splitting each step evenly loses nothing
            step = np.where(parts >= 1, steps / np.maximum(parts, 1), step)
            if holds(Encoding.linear(step, low)):
                break
        slope, intercept = encoding.scale / step, (encoding.offset - low) / step
        x = x.then(fit_line(name, slope, intercept, x.range, (0, codes.max), context.tolerance))
        x = x.encoded(Encoding.linear(step, low))
    return x, np.rint(np.nan_to_num(x.encoding.code(value))).clip(codes.min, codes.max).astype(np.int64)


def requantise(x: Tensor, op: Requantise, result: Encoding) -> Tensor:
    """Apply `op`, whose codes have the encoding `result`.

    One that only adds a constant and clips is merged into the requantiser before it, or into the encoding.
    """
    varying = x.range[0] < x.range[1]
    if not op.shift and varying.any() and (op.multiplier[varying] == 1).all():
        added = int(op.offset[varying][0])
        if (x.range[0] * op.multiplier + op.offset == x.range[0] + added).all():
            last = x.maker
            if isinstance(last, Requantise) and last.shift < 40 and not (last.ties_to_even and added % 2):
                low, high = np.clip([last.low + added, last.high + added], op.low, op.high).tolist()
                merged = replace(last, offset=last.offset + (added << last.shift), low=low, high=high)
                return x.remade_by(merged).encoded(result)
            if op.low <= x.range.min() + added and x.range.max() + added <= op.high:
                return x.encoded(Encoding.linear(result.scale, result.offset + added * result.scale))
    return x.then(op).encoded(result)


def _line(
    x: Tensor, name: str, slope: np.ndarray, intercept: np.ndarray, limits: tuple[int, int], tolerance: float
) -> tuple[Tensor, Requantise]:
    """The requantiser for a line, and its input.

    Channels share a shift, so on wide sums a steep channel can leave a gentle one no bits for its multiplier.
    Then each channel is first centred and scaled by a power of two, which makes the slopes alike.
    """
    op = fit_line(name, slope, intercept, x.range, limits, tolerance)
    room = ARITHMETIC_BITS - 4 - x.map.format.width
    if np.abs(op.multiplier).max() < 2 ** (room - 2):
        return x, op
    live = np.ptp(np.clip(x.range * slope + intercept, *limits), axis=0) >= 1
    slope_or_one, guard = np.where(live, slope, 1), 4 / tolerance
    centre = np.rint(np.clip((sum(limits) / 2 - intercept) / slope_or_one, *x.range)).astype(np.int64)
    powers = np.ceil(np.log2(np.abs(slope_or_one) * guard)).astype(np.int64)
    shift = max(0, -int(powers.min()))
    multiplier = 1 << np.minimum(powers + shift, room)
    gain, most = multiplier / 2.0**shift, int((limits[1] - limits[0] + 2) * guard)
    encoding = Encoding.linear(x.encoding.scale / gain, x.encoding.offset + centre * x.encoding.scale)
    x = x.then(Requantise(name, multiplier, (1 << shift) // 2 - centre * multiplier, shift, -most, most))
    op = fit_line(name, slope / gain, intercept + centre * slope, x.range, limits, tolerance)
    return x.encoded(encoding), op


def _common_limits(
    x: Tensor, slope: np.ndarray, intercept: np.ndarray, limits: tuple[float, float]
) -> tuple[int, int] | None:
    """The tightest limits on a line's codes, if one pair does every channel's clipping."""
    free, clipped = (
        np.floor(ends * slope + intercept + 0.5).clip(*limits) for ends in (x.range, x.clipped_range)
    )
    low, high = int(clipped.min()), int(clipped.max())
    return (low, high) if (free.clip(low, high) == clipped).all() else None
