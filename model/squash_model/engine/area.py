"""The area of `sq_dot`, from the weights' statistics alone."""

from typing import NamedTuple

import numpy as np

from ..network.stages import Conv, Map
from .digits import signed_digits
from .style import choose_style


class Estimate(NamedTuple):
    luts: int
    flip_flops: int


def estimate(conv: Conv, source: Map, beats: int, family: str) -> Estimate:
    style = choose_style(conv.weights[0].size, source.format.width, beats)
    bits = np.count_nonzero(signed_digits(conv.weights)) * style.digit_width / style.phases**0.5
    sums = len(conv.weights) * conv.output(source).format.width
    return Estimate(
        int(bits * (1.3 if family in ("ice40", "ecp5") else 0.75)) + sums, int(0.6 * bits) + 2 * sums
    )
