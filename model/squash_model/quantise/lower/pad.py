"""Padding that no window supplies."""

from dataclasses import replace

from ...ops.pad import Pad
from ...ops.pool import Pool
from ..context import Context
from ..rescale import increasing, settle, with_code_for
from ..tensor import Tensor
from .rule import lower_op


@lower_op.register
def _pad(op: Pad, context: Context, x: Tensor) -> Tensor:
    if _never_wins(op, context, x):
        x = increasing(x, op.name)
        return x.then(replace(op, value=x.range[0]))
    x = settle(context, x, context.ahead, covering=op.value[0])
    x, codes = with_code_for(context, x, op.name, op.value)
    return x.then(replace(op, value=codes))


def _never_wins(op: Pad, context: Context, x: Tensor) -> bool:
    """Whether it is minus infinity in effect: far below all values, in windows that each hold a real cell."""
    pool = next(iter(context.ahead), None)
    if (
        not (isinstance(pool, Pool) and pool.kind == "max")
        or pool.window.with_more(op.pads).has_empty_positions
    ):
        return False
    seen = context.observe(x)
    ends = x.encoding.value(seen.ends if seen else x.range)
    return bool(op.value.max() < ends.min() - (ends.max() - ends.min()))
