"""The largest network that squash plans."""

from ..errors import SquashError
from ..graph import Graph
from ..ops.conv import Conv
from .operators.conv import FoldedConv

MAX_SIDE = 8192
MAX_PIXELS = 1 << 23  # in one map: a 4K frame
MAX_WEIGHT_BITS = 1 << 25  # in one layer: twice the block RAM of the largest listed device
_FEWEST_BITS = 2  # that a float weight could take


def check_size(network: Graph) -> None:
    """It evaluates nothing, so it can refuse a float network before calibration."""
    _require(max(max(each.rows, each.columns) for each in network.maps), MAX_SIDE, "rows or columns in a map")
    _require(max(each.pixels for each in network.maps), MAX_PIXELS, "pixels in a map")
    for op in network.ops:
        if isinstance(op, Conv):
            bits = _FEWEST_BITS if network.input.is_real else FoldedConv.weight_bits(op)
            _require(op.weights.size * bits, MAX_WEIGHT_BITS, "bits of weights in a layer")


def _require(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise SquashError(f"the network is too large: {size:,} {what}, and the limit is {limit:,}")
