"""A layer as the array and the requantiser see it: rows of weights, and an entry of constants for each lane.

A lane sums one byte of one source. The requantiser joins a channel's lanes, each with its own multiplier.
A result of several bytes has those lanes once for each byte. So lanes run by channel, result byte, source
and source byte.
"""

import numpy as np

from ..ops.requantise import Requantise
from .commands import Mode
from .entries import ENTRY_WORDS, MOST_SHIFT, MULTIPLIERS, NUDGE_W, SUM_W, TOTAL_W, Entries
from .layers import Layer, Unfit


def lane_shape(layer: Layer) -> tuple[int, int, int, int]:
    result, sources = layer.result.storage, layer.sums.sources
    return result.filled_channels, result.width, len(sources), sources[0].storage.width


def weight_rows(layer: Layer) -> np.ndarray:
    """int8 [groups, rows, lanes, bytes]: a row for each step, or one for all if the layer has no weights."""
    sums, source = layer.sums, layer.sums.sources[0].storage
    lanes = source.lanes
    channel, _, operand, byte = np.indices(lane_shape(layer)).reshape(4, -1)
    lane = np.arange(len(channel))
    weights = np.ones((sums.channels, 1, 1, 1), np.int8) if sums.weights is None else sums.weights
    flat = weights.reshape(len(weights), -1).astype(np.int64)
    cells = np.prod(sums.window.kernel) if sums.weights is None and not sums.maximum else 1
    if (largest := 255 * cells * max(flat.clip(min=0).sum(1).max(), -flat.clip(max=0).sum(1).min())) >> (
        SUM_W - 1
    ):
        raise Unfit(f"its sums need {int(largest).bit_length() + 1} bits, and the most is {SUM_W}")
    taps = np.zeros(
        (layer.result.storage.filled_channels, np.prod(weights.shape[1:3]), weights.shape[3]), np.int8
    )
    taps[: len(weights)] = weights.reshape(len(weights), *taps.shape[1:])

    if sums.depthwise:
        rows = np.zeros((len(lane), len(sums.sources), taps.shape[1], lanes), np.int8)
        rows[lane, operand, :, (channel * source.width + byte) % lanes] = taps[channel, :, 0]
    else:
        rows = np.zeros((len(lane), taps.shape[1], source.filled_channels, source.width), np.int8)
        rows[lane, :, : source.channels, byte] = taps[channel]
    return rows.reshape(len(lane) // lanes, lanes, -1, lanes).swapaxes(1, 2)


def mode(layer: Layer) -> Mode:
    sums = layer.sums
    flags = {
        Mode.SAME_WEIGHTS: sums.weights is None and len(sums.sources) == 1,
        Mode.MAXIMUM: sums.maximum,
        Mode.TIES_TO_EVEN: layer.parts[0].scaling.ties_to_even,
        Mode.WRAPS: layer.result.storage.width > 2,
        Mode.LOOKS_UP: layer.table is not None,
    }
    return Mode(sum(flag for flag, is_set in flags.items() if is_set))


def pivot(scaling: Requantise) -> int:
    """The code at which the requantiser's total is zero, so that the total's sign picks the nudge."""
    if scaling.nudge is None:
        return scaling.low + (scaling.low % 2 if scaling.ties_to_even else 0)
    if scaling.pivot - scaling.low > 255 or (scaling.ties_to_even and scaling.pivot % 2):
        raise Unfit(f"its rounding turns at code {scaling.pivot}, which must be within 255 of {scaling.low}")
    return scaling.pivot


def entries(layer: Layer, scaling: Requantise) -> np.ndarray:
    """Little-endian words [groups, lanes, ENTRY_WORDS]."""
    sums, shape = layer.sums, lane_shape(layer)
    channel, result_byte, operand, byte = np.indices(shape).reshape(4, -1)
    _check(layer, scaling)

    def by_lane(values: np.ndarray) -> np.ndarray:
        return np.append(values.astype(object), [0] * (shape[0] - len(values)))[channel]

    # The lanes sum codes less their `low`, so the offset gets what that leaves out.
    cells = 1 if sums.maximum else int(np.prod(sums.window.kernel))
    gain = np.full(sums.channels, cells) if sums.weights is None else sums.weights.sum((1, 2, 3), np.int64)
    lows = sum(factor * source.storage.low for factor, source in zip(sums.factors, sums.sources, strict=True))
    scale = by_lane(scaling.multiplier)
    offset = by_lane(scaling.offset) + scale * (by_lane(gain) * lows + sums.bias)
    offset -= int(pivot(scaling)) << int(scaling.shift)

    multiplier = scale * np.array(sums.factors, object)[operand] * 256**byte
    if multiplier.min() < MULTIPLIERS[0] or multiplier.max() > MULTIPLIERS[1]:
        worst = max(multiplier, key=abs)
        raise Unfit(
            f"it needs a multiplier of {worst:,}, and the range is {MULTIPLIERS[0]:,} to {MULTIPLIERS[1]:,}"
        )
    joins, gives = (operand > 0) | (byte > 0), (operand == shape[2] - 1) & (byte == shape[3] - 1)
    wraps = Mode.WRAPS in mode(layer)
    made = Entries(
        multiplier.astype(np.int64),
        (np.where(joins, 0, offset) % (1 << TOTAL_W)).astype(np.int64),
        by_lane(0 * scaling.offset if scaling.nudge is None else scaling.nudge).astype(np.int64),
        np.minimum(scaling.shift + 8 * result_byte * wraps, MOST_SHIFT),
        joins,
        gives,
        (result_byte == 1) & (not wraps),
    )
    return made.words().reshape(-1, layer.result.storage.lanes, ENTRY_WORDS)


def _check(layer: Layer, scaling: Requantise) -> None:
    nudge = 0 if scaling.nudge is None else int(scaling.nudge.max())
    if nudge >> NUDGE_W:
        raise Unfit(f"its rounding needs a nudge of {nudge.bit_length()} bits, and the most is {NUDGE_W}")
    totals = layer.sums.ends.astype(object) * scaling.multiplier.astype(object) + scaling.offset.astype(
        object
    )
    largest = int(abs(totals - (int(pivot(scaling)) << int(scaling.shift))).max()) + nudge
    if largest >> (TOTAL_W - 1):
        raise Unfit(f"its products need {largest.bit_length() + 1} bits, and the most is {TOTAL_W}")
    if Mode.WRAPS in mode(layer):
        bits = int(abs((totals >> int(scaling.shift)) - int(scaling.low)).max()).bit_length()
        if bits > 31:
            raise Unfit(f"it needs codes of {bits} bits, and the most is 31")
        if nudge or scaling.ties_to_even:
            raise Unfit(f"it rounds ties its own way in codes of {bits} bits, and the most is 16")
