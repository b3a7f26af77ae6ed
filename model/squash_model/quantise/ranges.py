"""The stretch of each channel's sums that its few activation codes should cover."""

import numpy as np

from .draft import Observed

_FACTORS = np.geomspace(1, 1 / 8, 19)
_BALANCE = 0.25  # 0 suits the activations alone, and 1 the next layer's weights alone


def choose_ranges(
    seen: Observed, bounds: np.ndarray, worth: np.ndarray, influence: np.ndarray | None, bits: int
) -> np.ndarray:
    """The ends [2, channels] of each range, in the units of what was `seen`.

    `bounds` is where the model itself clips, and `worth` the real value of one unit. `influence` is the size of
    the weights that will multiply each channel, [outputs, channels]; without it all ranges are worth the same.
    """
    values, ends = np.clip(seen.values, *bounds), np.clip(seen.ends, *bounds)
    # A nearby bound, such as a ReLU's zero, must be an end of the range, for the saturation to do the clipping.
    is_near = np.abs(bounds - ends) <= 2 * np.ptp(ends, axis=0) + 1
    pivot = np.where(is_near[0], bounds[0], np.where(is_near[1], bounds[1], values.mean(0)))
    ends = np.array([np.minimum(ends[0], pivot), np.maximum(ends[1], pivot)])
    span = np.ptp(ends, axis=0)
    below = np.where(span > 0, (pivot - ends[0]) / np.where(span > 0, span, 1), 0.5)
    below = np.where(is_near[0], 0, np.where(is_near[1], 1, below))
    if bits <= 8:
        span = span * _least_error_factor(values - pivot, span, below, bits, worth, shared=influence is None)
    size = span * worth
    size = np.full_like(size, size.max()) if influence is None else _balanced(size, influence, seen.count)
    headroom = 2 ** (max(0, bits - 6) / 6)  # for images beyond the sample; wide codes can spare it
    span = np.maximum(size * headroom / np.where(worth > 0, worth, np.inf), 1)
    return np.array([pivot - below * span, pivot + (1 - below) * span])


def _least_error_factor(
    values: np.ndarray, span: np.ndarray, below: np.ndarray, bits: int, worth: np.ndarray, shared: bool
) -> np.ndarray:
    """How far to shrink each span: clipping rare values makes the step finer for the rest."""
    top, errors = 2**bits - 1, []
    if shared:
        span = (span * worth).max() / np.where(worth > 0, worth, np.inf)
    values = (values / np.where(span > 0, span, 1)).astype(np.float32)
    below = below.astype(np.float32)
    for factor in _FACTORS.tolist():
        exact = (values / factor + below) * top
        errors.append(np.square(exact - np.rint(exact).clip(0, top)).sum(0) * factor**2)
    return _FACTORS[np.argmin(np.sum(errors, 1, keepdims=True) if shared else errors, axis=0)]


def _balanced(size: np.ndarray, influence: np.ndarray, count: int) -> np.ndarray:
    """Widen the ranges of the channels that matter least.

    A channel's step is folded into the next layer's weights, so a narrow range makes them small and coarse. A
    channel that was quiet in a small sample may not stay so.
    """
    peaks = (influence * size).max(1, keepdims=True)
    weight = np.sqrt(np.square(influence / np.where(peaks > 0, peaks, np.inf)).mean(0))
    # The range at which a channel would matter as much as the one that matters most.
    level = np.minimum((weight * size).max() / np.maximum(weight, 1e-300), size.max())
    level = np.where(weight > 0, level, size.max())
    return np.maximum(
        size ** (1 - _BALANCE) * level**_BALANCE, level * np.clip(np.sqrt(16 / count), 1 / 16, 1)
    )
