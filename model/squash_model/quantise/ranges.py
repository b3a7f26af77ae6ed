"""The stretch of each channel's sums that its few activation codes should cover.

Narrow codes gain by clipping rare values. Wide ones can spare room for images unlike the sample.
"""

import numpy as np

from .multipliers import round_down
from .observer import Observed

_FACTORS = np.geomspace(1, 1 / 8, 19)
_NARROW_BITS = 6


def choose_ranges(
    seen: Observed, bounds: np.ndarray, steps: np.ndarray, influence: np.ndarray | None, bits: int
) -> np.ndarray:
    """The ends [2, channels] of each range, in the units of what was `seen`.

    `bounds` is where the model itself clips, and `steps` the real value of one unit. `influence` is the size
    of the weights that will multiply each channel, [outputs, channels]; without it, all ranges are worth the
    same.
    """
    spare = max(0, bits - _NARROW_BITS)
    tails = seen.values.mean(0) + np.outer([-1, 1], seen.values.std(0)) * (2 + spare / 2) * (spare > 0)
    values, ends = np.clip(seen.values, *bounds), np.clip(_hull(seen.ends, tails), *bounds)
    # A nearby bound, such as a ReLU's zero, must end the range, so that saturating does the clipping.
    is_near = np.abs(bounds - ends) <= 2 * np.ptp(ends, axis=0) + 1
    pivot = np.select(list(is_near), list(bounds), values.mean(0))
    ends = _hull(ends, pivot)
    span = np.ptp(ends, axis=0)
    below = np.select([*is_near, span == 0], [0, 1, 0.5], _ratio(pivot - ends[0], span))
    size = span * steps
    if influence is None:
        size = np.full_like(size, size.max())
    if not spare:
        errors = _rounding_errors(_ratio(values - pivot, _ratio(size, steps)), below, bits)
        size = size * _FACTORS[np.argmin(errors.sum(1) if influence is None else errors, axis=0)]
    if influence is not None:
        # A channel's step is folded into the next layer's weights, so too narrow a range makes them coarse.
        # And a channel that was quiet in a small sample may not stay so.
        level, pull = _level(size, influence), 0.5 if spare else 0.125
        least = np.clip(np.sqrt(max(16, 2 ** (2 + spare)) / seen.count), 1 / 16, 1)
        size = np.maximum(size ** (1 - pull) * level**pull, level * least)
    span = np.maximum(_ratio(size, steps) * 2 ** (spare / 6), 1)
    return np.array([pivot - below * span, pivot + (1 - below) * span])


def place_codes(
    ends: np.ndarray,
    possible: np.ndarray,
    bounds: np.ndarray,
    wanted: np.ndarray,
    steps: np.ndarray,
    bits: int,
    one_step: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Where code 0 lies, and the codes to a unit, so that they cover the `ends` and stay within the `bounds`.

    No range is spent on what is not `possible`, and the `wanted` place, unless NaN, falls on a code if it
    can. Channels get steps that suit narrow multipliers, unless they need `one_step` in real terms.
    """
    top, ends, possible = 2**bits - 1, _hull(ends, wanted), _hull(possible, wanted)
    at_bound = np.abs(np.clip(ends, *bounds) - bounds) < 1e-6
    low, high = np.where(at_bound, bounds, np.clip(ends, *possible))
    span, room = np.maximum(high - low, 1e-3), bounds[1] - bounds[0]
    is_live = (steps > 0) & (high > low)
    span = np.where(is_live, span, np.median(span[is_live]) if is_live.any() else top)
    if one_step:
        span = np.where(
            steps > 0, _ratio((span * steps)[is_live].max(initial=0) or top * steps.max(), steps), span
        )
    else:
        span = top / round_down(top / np.maximum(span, 1), bits)
    span = np.where(room > 0, np.minimum(span, room), span)
    highest = bounds[1] - span
    low = np.minimum(low, highest)
    low = np.where(at_bound[1], highest, low).clip(min=bounds[0])
    aligned = wanted - np.rint((wanted - low) * top / span) * span / top
    may_move = (aligned >= bounds[0]) & (aligned + span <= bounds[1]) & ~at_bound.any(0)
    return np.where(may_move, aligned, low), top / span


def _hull(ends: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The ends [2, channels], widened to take in the other values, of which NaN means none."""
    both = np.vstack([ends, others])
    return np.array([np.fmin.reduce(both), np.fmax.reduce(both)])


def _ratio(values: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    positive = np.where(divisors > 0, divisors, np.inf)
    return values / positive


def _rounding_errors(values: np.ndarray, below: np.ndarray, bits: int) -> np.ndarray:
    """The squared error [factors, channels] of values that span 1, as their range shrinks."""
    top, errors = 2**bits - 1, []
    values, below = values.astype(np.float32), below.astype(np.float32)
    for factor in _FACTORS.tolist():
        exact = (values / factor + below) * top
        errors.append(np.square(exact - np.rint(exact).clip(0, top)).sum(0) * factor**2)
    return np.array(errors)


def _level(size: np.ndarray, influence: np.ndarray) -> np.ndarray:
    """The range at which each channel would matter as much to the next layer as the one that matters most."""
    weight = np.sqrt(np.square(_ratio(influence, (influence * size).max(1, keepdims=True))).mean(0))
    return np.where(weight > 0, np.minimum(_ratio((weight * size).max(), weight), size.max()), size.max())
