"""Which unit stands for Tanh and Sigmoid, and in what formats."""

import math
from dataclasses import replace

import numpy as np

from ... import units
from ...errors import SquashError
from ...graph import Graph
from ...ops import function as function_op
from ...ops.activation import Activation
from ...ops.requantise import Requantise
from ...units.record import Function
from ..context import WIDEST_CODES, Context
from ..encoding import Encoding, is_whole, power_of_two
from ..rescale import onto_grid, requantise
from ..tensor import Tensor
from .rule import lower_op

OFFERED = [name for name, unit in units.FUNCTIONS.items() if unit.flat]


def choose_units(graph: Graph, activation: str | None) -> dict[str, str]:
    """The unit for each of the model's functions: the precise one, unless the user names another."""
    chosen = {name: name for name in OFFERED}
    present = {op.function for op in graph.ops if isinstance(op, Activation)}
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


@lower_op.register
def _activation(op: Activation, context: Context, x: Tensor) -> Tensor:
    function, ones = context.units[op.function], np.ones(x.map.channels)
    unit = units.describe(function)
    is_own_unit = function == op.function == unit.stands_for
    if context.exact and is_own_unit and not x.is_wide:  # A table of narrow codes is correctly rounded.
        return lower_op(function_op.Function(op.name, unit.exact, unit.monotonic), context, x)
    out_frac, spare = _stored_out_frac(unit, context, ones), 0
    if out_frac is None:
        out_frac = context.bits - unit.signed
        spare = min(_unused_bits(unit, context, x), WIDEST_CODES - out_frac)
        out_frac += spare

    exponent = None if x.is_wide else power_of_two(x.encoding.scale)
    if exponent is not None and -24 <= exponent <= 0 and is_whole(x.encoding.code(0)):
        in_frac = -exponent
    else:  # Rounding the input moves the output by a quarter of a step at most.
        in_frac = max(0, out_frac + 1 + math.ceil(math.log2(unit.steepest))) + (
            2 if context.prequantised else 0
        )
    assert unit.flat, "the quantiser offers only units that flatten out"
    size = 1 << (in_frac + math.ceil(math.log2(unit.flat(out_frac))))

    x = _fixed_point(context, x, in_frac, (-size, size - 1))
    x = x.then(Activation(op.name, function, in_frac, out_frac))
    return replace(x, encoding=Encoding.linear(ones * 2.0**-out_frac), is_wide=spare > 0)


def _fixed_point(context: Context, x: Tensor, frac: int, limits: tuple[int, int]) -> Tensor:
    """Signed codes with `frac` fraction bits and no offset, as a unit takes them."""
    ones = np.ones(x.map.channels, np.int64)
    # A unit is flat at the ends of its input, where a narrow multiplier errs most.
    x, op = onto_grid(context, x, 2.0**-frac, limits, context.tolerance if context.prequantised else 1)
    x = requantise(x, op, Encoding.linear(ones))
    offset, codes = x.encoding.offset.astype(np.int64), x.map.format
    if offset.any() or not codes.signed or codes.width < 2:
        x = x.then(Requantise(op.name, ones, offset, 0, min(op.low, -2), max(op.high, 0)))
    return x


def _stored_out_frac(unit: Function, context: Context, ones: np.ndarray) -> int | None:
    """The fraction bits that serve the rounding which the model does next, if it does any."""
    rounded = Encoding.linear(ones).at_rounding(context.ahead)
    if not rounded:
        return None
    if context.exact:
        return min(unit.max_out_frac, WIDEST_CODES)
    encoding, codes = rounded
    exponent = power_of_two(encoding.scale)
    if exponent is not None and 1 <= exponent <= unit.max_out_frac and is_whole(encoding.offset):
        top = np.rint(np.minimum(encoding.value(ones), codes.high) - encoding.offset)
        if (top < 2**exponent).all():  # the model stops short of 1, as the unit does
            return exponent
    needed = np.ceil(np.log2(np.abs(encoding.scale).max() or 1))
    return int(np.clip(needed + unit.guard_bits, unit.guard_bits, WIDEST_CODES))


def _unused_bits(unit: Function, context: Context, x: Tensor) -> int:
    """The bits that a hidden unit would waste, if its values keep to a small part of its range."""
    if not context.is_hidden or not (seen := context.observe(x)):
        return 0
    spans = np.ptp(unit.exact(x.encoding.value(seen.ends)), axis=0)
    used = max(float(np.median(spans)), 1e-4) / (2 if unit.signed else 1)
    return math.ceil(-math.log2(used)) + 1 if used < 1 / 4 else 0
