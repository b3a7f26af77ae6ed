"""The area of `sq_dot`, from the number of non-zero binary digits in its weights, without the search."""

from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from .. import targets
from ..fixed import Format
from ..graph import Map
from ..ops.conv import Conv
from .constant import DEFAULT_TARGET, adder_slots, sum_format
from .digits import signed_digits
from .style import Style, choose_style

# The logarithm of the graph's 6-input LUTs, then flip-flops, for each digit: coefficients of `features`,
# by whether the engine counts bits. `squash bench fit` fits them, and the families' rates.
FITS = {
    False: (
        (0.542, 0.089, -0.14, 0.095, -0.011, 0.0, 0.01, 0.488, 0.069, 0.0),
        (1.364, -0.056, -0.049, 0.134, 0.002, -0.027, 0.01, 0.16, 0.128, 0.0),
    ),
    True: (
        (0.444, -0.102, 0.005, 0.174, 0.0, -0.013, 0.009, 0.936, 0.005, -0.351),
        (1.104, -0.393, 0.095, 0.241, 0.024, -0.032, 0.013, 1.026, -0.116, -0.207),
    ),
}
_IN_ADDERS_COUNTED, _IN_ADDERS_PHASED = 0.55, 0.25  # the share of those that is not counters
_FOUR_SLOTS_SAVE = 0.13  # of the adders' flip-flops


class Estimate(NamedTuple):
    luts: int
    flip_flops: int


def estimate(
    conv: Conv, source: Map, beats: int, family: str, target: str | None = DEFAULT_TARGET
) -> Estimate:
    """What the portable `sq_dot` that `constant_engine` makes for `target` takes of an FPGA family."""
    rates = targets.family(family).engine
    outputs, inputs = len(conv.weights), conv.weights[0].size
    style = choose_style(inputs, source.format.width, beats)
    terms, sum_width = _sizes(conv, source.format)
    one_group = features(max(terms // conv.groups, 1), outputs // conv.groups, inputs, style)
    luts, flip_flops = terms * np.exp(np.dot(FITS[style.counted], one_group))

    if not style.counted:
        rate, in_adders = rates.direct, 1.0
    elif style.phases > 1:
        rate, in_adders = rates.phased, _IN_ADDERS_PHASED
    else:
        rate, in_adders = rates.counted, _IN_ADDERS_COUNTED
        flip_flops += conv.groups * inputs * style.digit_width if rates.merges_registers else 0.8 * luts
    if adder_slots(target) == 4:
        rate += in_adders * rates.direct * (rates.four_slots - 1)
        flip_flops *= 1 - in_adders * _FOUR_SLOTS_SAVE
    result_bits, sliced = outputs * sum_width, style.beats == 1
    luts = luts * rate + result_bits * (rates.slice_bit if sliced else rates.result_bit)
    return Estimate(round(luts) + 10, round(flip_flops + result_bits * (2 if sliced else 2.3)) + 10)


@lru_cache(maxsize=256)
def _sizes(conv: Conv, codes: Format) -> tuple[int, int]:
    """The number of non-zero digits, and the width of the sums."""
    weights = conv.weights.reshape(len(conv.weights), -1)
    return int(np.count_nonzero(signed_digits(weights))), sum_format(weights, codes).width


def features(terms: int, outputs: int, inputs: int, style: Style) -> tuple[float, ...]:
    def bounded_log(value: float, low: float, high: float) -> float:
        return log(min(max(value, low), high))  # A fit means nothing outside its data.

    length = bounded_log(terms / outputs, 2, 4000)
    fanout = bounded_log(terms / inputs, 0.5, 300)
    density = bounded_log(terms / outputs / inputs, 0.2, 5)
    width = log(style.digit_width)
    shape = (length, fanout, density, length**2, length * fanout, fanout**2)
    return 1, *shape, width, width**2, log(style.phases)
