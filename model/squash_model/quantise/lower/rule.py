"""The function for which each operator registers its rule."""

from functools import singledispatch

from ...graph import Op
from ..context import Context
from ..tensor import Tensor


@singledispatch
def lower_op(op: Op, context: Context, *inputs: Tensor) -> Tensor:
    """The float operator's result, from its inputs, both as the integer network holds them."""
    raise NotImplementedError(f"no rule lowers {type(op).__name__}")
