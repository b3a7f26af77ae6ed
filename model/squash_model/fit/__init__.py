"""Finds the shape and the tables with which sq_piecewise follows a function to within one step."""

import numpy as np

from ..errors import SquashError
from ..fixed import QFormat
from ..units.piecewise import Piecewise
from ..units.truth import Truth
from .corridor import corridors
from .search import MOST_TABLE_BITS, search
from .zones import MOST_PIECES, MOST_ZONES

MOST_BITS = 24  # in and out


def check_formats(source: QFormat, result: QFormat) -> None:
    for side, codes in (("input", source), ("output", result)):
        if codes.width > MOST_BITS or codes.frac > 64:
            raise SquashError(f"the {side} {codes} is too wide: the most is {MOST_BITS} bits, and n up to 64")


def fit(function: Truth, source: QFormat, result: QFormat, effort: float = 2) -> Piecewise:
    """The smallest unit that the search finds. An output beyond the result's range is held at its end."""
    check_formats(source, result)
    true = function.finite(np.arange(source.min, source.max + 1) * source.step) / result.step
    units = search(list(corridors(true, source, result)), source, result, effort)
    if not units:
        raise SquashError(
            f"{function.name} is too rough to follow from {source} to {result} within the limits of "
            f"{MOST_PIECES:,} pieces in {MOST_ZONES:,} zones, and {MOST_TABLE_BITS:,} bits a table: "
            "use fewer input or output bits"
        )
    return units[0]
