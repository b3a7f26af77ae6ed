"""Scaling and clipping wait in the encoding, until a requantiser applies them."""

from ...ops.affine import Affine
from ...ops.clip import Clip
from ..context import Context
from ..tensor import Tensor
from .rule import lower_op


@lower_op.register
def _scale_or_clip(op: Affine | Clip, context: Context, x: Tensor) -> Tensor:
    return x.encoded(x.encoding.then(op))
