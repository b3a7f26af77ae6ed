"""Which unit stands for Tanh and Sigmoid, and in what formats."""

import math
from collections.abc import Sequence

import numpy as np

from .. import units
from ..errors import SquashError
from ..onnx_import.ops import Function, Op
from .meaning import Meaning, grid_ahead, is_whole, power_of_two

OFFERED = [name for name, unit in units.FUNCTIONS.items() if unit.flat]


def choose_units(ops: Sequence[Op], activation: str | None) -> dict[str, str]:
    """The unit for each of the model's functions: the precise one, unless the user names another."""
    chosen = {name: name for name in OFFERED}
    present = {op.function for op in ops if isinstance(op, Function)}
    for name in activation.split(",") if activation else []:
        unit = name.strip().removeprefix("sq_")
        if unit not in OFFERED:
            raise SquashError(f"activation must be one of {', '.join(OFFERED)}, not {name!r}")
        function = units.describe(unit).stands_for
        if not present & {function, unit}:
            raise SquashError(
                f"the unit {unit} stands for {function.title()}, but the model has no such node"
            )
        chosen[function] = unit
    return chosen


def stored_out_frac(unit: str, channels: int, later: Sequence[Op]) -> int | None:
    """The fraction bits that serve the rounding which the model does next, if it does any."""
    ahead = grid_ahead(Meaning.of(np.ones(channels)), later)
    if not ahead:
        return None
    meaning, codes = ahead
    most, exponent = units.describe(unit).max_out_frac, power_of_two(meaning.scale)
    if exponent is not None and 1 <= exponent <= most and is_whole(meaning.offset):
        top = np.rint(np.minimum(meaning.value(np.ones(channels)), codes.high) - meaning.offset)
        if (top < 2**exponent).all():  # the model stops short of 1, as the unit does
            return exponent
    finer = units.describe(unit).guard_bits
    return int(np.clip(np.ceil(np.log2(np.abs(meaning.scale).max() or 1)) + finer, finer, 16))


def input_frac(unit: str, out_frac: int) -> int:
    """Enough fraction bits that rounding the input moves the output by a quarter of a step at most."""
    return max(0, out_frac + 1 + math.ceil(math.log2(units.describe(unit).steepest)))


def input_limits(unit: str, in_frac: int, out_frac: int) -> tuple[int, int]:
    """Input codes beyond which the output no longer changes by half a step."""
    flat = units.describe(unit).flat
    assert flat, "the quantiser offers only units that flatten out"
    size = 1 << (in_frac + math.ceil(math.log2(flat(out_frac))))
    return -size, size - 1
